import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { deadEnd, harnesses, harnessNames, hasHarnesses, modelServer } from "../runtimes/support.ts";
import { project, reins } from "../support/cli.ts";
import { testHost } from "../support/host.ts";

const call = ({ tools }) => ({ calls: [{ name: tools[0], input: { title: "Emma" } }] });
const obliging = (request) =>
  request.results.length === 0 ? call(request) : { text: JSON.stringify(request.results[0].output) };

afterEach(() => vi.unstubAllEnvs());

/** Runs with nothing of this machine's: an empty environment, a fresh home, and a proxy that leads nowhere. */
async function doctor(config, args = ["--live", "--json"], env = {}) {
  const cwd = project({ "reins.config.yaml": config, "AGENTS.md": "The plans are secret." });
  const cleared = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const clean = { ...cleared, PATH: dirname(process.execPath), HOME: project(), ...(await deadEnd()).env };
  const result = await reins(["doctor", ...args], { cwd, env: { ...clean, KEY: "key-of-the-test", ...env } });
  const diagnoses = args.includes("--json") ? JSON.parse(result.stdout) : [];
  return { ...result, cwd, live: diagnoses.filter(({ live }) => live) };
}

const providerAt = ({ url }, type = "openai-compatible") => ({ type, baseUrl: url, apiKeyEnv: "KEY" });

test("each profile makes one call with a tool and sends its result back, and nothing is left behind", async () => {
  const types = ["anthropic", "openai", "google", "openai-compatible"];
  // No model is answered until all have asked, so they must run at once.
  const allAsked = Promise.withResolvers();
  const server = await modelServer((request) => {
    if (server.requests.length === types.length) allAsked.resolve();
    return allAsked.promise.then(() => ({ ...obliging(request), usage: { inputTokens: 20, outputTokens: 10 } }));
  });
  const config = {
    providers: Object.fromEntries(types.map((type) => [`my-${type}`, providerAt(server, type)])),
    models: {
      ...Object.fromEntries(types.map((type) => [type, `my-${type}/test`])),
      default: "openai",
      fast: "my-google/test",
    },
  };

  const { code, live, cwd } = await doctor(config);

  expect(live).toMatchObject(
    types.map((type) => ({ name: `live model ${type}`, status: "ok", live: { usage: { totalTokens: 60 } } })),
  );
  expect(code).toBe(0);
  expect(server.requests).toHaveLength(8);
  expect(JSON.stringify(server.requests)).not.toContain("secret");
  expect(readdirSync(cwd).sort()).toEqual(["AGENTS.md", "reins.config.yaml"]);
});

test("without --live no model is called", async () => {
  const server = await modelServer(obliging);
  const config = { providers: { local: providerAt(server) }, models: { default: "local/test" } };

  expect(await doctor(config, ["--json"])).toMatchObject({ code: 0, live: [] });
  expect(await doctor(config, ["--timeout", "5s"])).toMatchObject({ code: 2 });
  expect(server.requests).toEqual([]);
});

test("a key alone gives a model to try, and the text has its time and tokens", async () => {
  const providers = { anthropic: { type: "anthropic", baseUrl: (await modelServer(obliging)).url } };

  const { code, stdout } = await doctor({ providers }, ["--live"], { ANTHROPIC_API_KEY: "key-of-the-test" });

  expect(stdout).toMatch(/^ok +live model default +anthropic\/claude.* used its result\. \([\d.]+m?s, \d+ tokens\)$/m);
  expect(code).toBe(0);
});

test("each failure has its cause and its fix, and costs no other check", async () => {
  const scripts = {
    good: obliging,
    key: () => ({ status: 401, text: "Bad key key-of-the-test." }),
    second: (request) => (request.turn === 1 ? call(request) : { status: 400, text: "No results, please." }),
    toolless: () => "Shelf one.",
    deaf: (request) => (request.turn === 1 ? call(request) : "I was told nothing."),
    endless: call,
    limited: () => ({ status: 429, headers: { "retry-after": "600" } }),
  };
  const server = await modelServer((request) => scripts[request.model](request));
  const models = Object.fromEntries(Object.keys(scripts).map((name) => [name, `local/${name}`]));
  const providers = { local: providerAt(server), unset: { ...providerAt(server), apiKeyEnv: "UNSET_KEY" } };

  const { code, live, stdout } = await doctor({
    providers,
    models: { ...models, keyless: "unset/test", priced: { id: "unset/other", price: { input: 1, output: 1 } } },
    runtimes: { codex: { command: "./missing" } },
  });

  expect(live.map(({ status, detail, fix }) => `${status} ${detail} ${fix}`)).toEqual(
    [
      /^ok /,
      /^failed MODEL_AUTH.* Check the key in KEY/,
      /^failed MODEL_REJECTED.*No results, please/,
      /^failed It answered without calling the tool/,
      /^failed It called the tool, but/,
      /^failed It kept calling the tool/,
      /^failed RATE_LIMITED.* Try again/,
      /^failed .*export UNSET_KEY=/,
      /^warning Not tried/,
      /^failed Codex is not installed.*npm install/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(code).toBe(1);
  expect(stdout).not.toContain("key-of-the-test");
});

test("a service that never answers is given up on", async () => {
  const server = await modelServer(() => new Promise(() => {}));
  const config = { providers: { local: providerAt(server) }, models: { default: "local/test" } };

  expect(await doctor(config, ["--live", "--json", "--timeout", "200ms"])).toMatchObject({
    code: 1,
    live: [{ status: "failed", detail: "It did not finish within 0.2 s." }],
  });
});

test("with nothing to try, it fails", async () => {
  expect(await doctor({})).toMatchObject({ code: 1, live: [{ name: "live", status: "failed" }] });
});

test.runIf(hasHarnesses)("the real harnesses are tried", async () => {
  const providers = { local: providerAt(await modelServer(obliging)) };
  const runtimes = Object.fromEntries(
    harnessNames.map((name) => [name, { command: harnesses[name].command, provider: "local" }]),
  );

  expect(await doctor({ providers, runtimes })).toMatchObject({
    code: 0,
    live: harnessNames.map((name) => ({ name: `live runtime ${name}`, status: "ok" })),
  });
});

test("an application's model is tried, unseen by its store, listener and authorizer", async () => {
  // No harness or key of this machine may be found.
  for (const name of Object.keys(process.env)) if (/_(KEY|TOKEN)$/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", project());
  vi.stubEnv("PATH", project());
  const seen = [];
  const note = (thing) => void seen.push(thing);
  const { host } = await testHost(obliging, { onEvent: note, authorize: note });

  const diagnoses = await host.doctor({ live: true });

  expect(diagnoses.filter(({ live }) => live)).toMatchObject([{ name: "live model default", status: "ok" }]);
  expect([seen, await host.runs()]).toEqual([[], []]);
  await expect(host.doctor({ live: "no" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});
