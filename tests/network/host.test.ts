// `network` and `secrets` as an application and a model meet them. The model is scripted.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { assertReplays } from "@reins/testkit";
import { describe, expect, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { echo, fullAuto, manifest, ofType, policyWith, prompt, testHost } from "../support/host.ts";
import {
  brief,
  hasBubblewrap,
  placeholder,
  shellCall,
  shellStep,
  startServer,
  token,
  useCleanEnvironment,
} from "./support.ts";

useCleanEnvironment();
const online = policyWith({ approval: "full-auto", network_access: true });
const decided = (events) => brief(ofType(events, "network.decided"));
const task = manifest([prompt("task", "Go.", { tools: ["shell", "web_fetch"] })]);
const fetchStep = (url) => ({ id: "fetch", type: "tool", tool: "web_fetch", input: { url } });

/** Two servers, of which one is allowed and is the secret's host. `script` is given their URLs. */
async function setUp({ script, listener, options = () => ({}) } = {}) {
  const allowed = await startServer({ listener });
  const refused = await startServer();
  const settings = {
    policy: online,
    workspace: project(),
    network: { allow: [allowed.host] },
    secrets: { API_TOKEN: { hosts: [allowed.host] } },
    ...options(allowed, refused),
  };
  return { allowed, refused, settings, ...(await testHost(script?.(allowed.url, refused.url) ?? echo, settings)) };
}

describe.runIf(hasBubblewrap)("a command", () => {
  test("is told its hosts, and of a refused one with how to allow it; the run replays, and suggests it", async () => {
    const script = (allowed, refused) => [shellCall(`curl -s ${allowed} ${allowed} ${refused}`), "Done."];
    const { host, model, run, allowed, refused, settings } = await setUp({ script });

    const { events, runId } = await run(task);

    expect(model.requests[0].instructions).toContain(`can reach are: "${allowed.host}"`);
    expect(model.requests[0].instructions).toContain(`$API_TOKEN for "${allowed.host}"`);
    expect(JSON.stringify(model.requests[1].results)).toContain(`add \\"${refused.host}\\" to network.allow`);
    expect(decided(events)).toEqual([`${allowed.host} allow network.allow[0]`, `${refused.host} deny network.allow`]);
    expect(ofType(events, "network.decided")[0].callId).toBe(ofType(events, "tool.started")[0].callId);
    expect(brief((await host.trace(runId)).calls[0].connections)).toEqual(decided(events));
    expect((await host.suggestPolicy()).refusedHosts).toEqual([{ host: refused.host, calls: 1 }]);

    const file = join(project(), "run.jsonl");
    writeFileSync(file, (await Array.fromAsync(host.export(runId))).join(""));
    await assertReplays(host, file);
    const widened = await testHost(echo, { ...settings, network: { allow: ["127.0.0.1"] } });
    await widened.host.import(file);
    expect((await widened.host.suggestPolicy()).refusedHosts).toEqual([]);
    expect([allowed.requests.length, refused.connections()]).toEqual([2, 0]);
  });

  test("finds the value nowhere, and what a server sends back reaches neither the journal nor the model", async () => {
    const listener = ({ headers }, response) =>
      response.end(`${headers.authorization} ${encodeURIComponent(headers.authorization)}\n`);
    const search = "cat /proc/*/environ /proc/*/cmdline /dev/reins/*.pem > seen; env >> seen";
    const send = (url) =>
      ['-H "Authorization: Bearer $API_TOKEN"', ...["a", "ab", "abc"].map((user) => `-u ${user}:$API_TOKEN`)]
        .map((option) => `curl -s ${option} ${url}`)
        .join(";");
    const script = (url) => [shellCall(`${search}; ${send(url)}`), "Done."];
    const { host, model, run, allowed, settings } = await setUp({ script, listener });

    const { runId } = await run(task);

    const seen = readFileSync(join(settings.workspace, "seen"), "utf8");
    expect(seen).toContain(`API_TOKEN=${placeholder}`);
    expect(seen).not.toMatch(/tok-4f9c|PRIVATE KEY/);
    const sent = allowed.requests.map(({ authorization }) => authorization);
    expect(sent).toEqual([`Bearer ${token}`, ...["a", "ab", "abc"].map((user) => `Basic ${btoa(`${user}:${token}`)}`)]);
    const kept = (await Array.fromAsync(host.export(runId))).join("") + JSON.stringify(model.requests);
    expect(kept).toContain("Bearer [redacted]");
    for (const header of sent) expect(kept).not.toContain(header.slice(-16, -5));
  });

  test("that makes 10,000 connections to as many hosts adds a bounded number of records", async () => {
    const { run, allowed } = await setUp({ options: ({ host }) => ({ network: { allow: [host] }, secrets: {} }) });
    const flood = "curl -s -o /dev/null 'http://127.0.[1-100].[1-100]:1/' | wc -l";

    const { events, output } = await run(manifest([shellStep(`${flood}; curl -s ${allowed.url}`)]));

    expect(output.stdout).toBe("0\nreached");
    expect(decided(events)).toHaveLength(101);
    expect(decided(events).at(-1)).toBe(`${allowed.host} allow network.allow[0]`);
    expect(ofType(events, "notice")).toMatchObject([{ message: expect.stringContaining("refused more than 100") }]);
    expect(output.note).toMatch(/^.{0,700}More hosts were refused\.$/);
  });

  const noNetwork = { rules: [{ tool: "shell", decision: "allow", constraints: { sandbox: { network: false } } }] };
  test.each([
    ["under a rule that takes the network away", noNetwork, shellStep],
    ["under a policy with no network", { policy: fullAuto }, shellStep],
    ["in a code step", {}, (code) => ({ id: "code", type: "code", language: "bash", code })],
  ])("has no proxy and no placeholder %s", async (_where, options, stepOf) => {
    const { run, allowed } = await setUp({ options: () => options });

    const { output } = await run(manifest([stepOf(`curl -s ${allowed.url}; echo "<$API_TOKEN$http_proxy>"`)]));

    expect(JSON.stringify(output)).toContain("<>");
    expect(allowed.connections()).toBe(0);
  });

  test("gets the listed hosts when no policy is given, and still asks", async () => {
    const { host, run, resume, allowed } = await setUp({ options: () => ({ policy: undefined }) });

    const { runId, status } = await run(manifest([shellStep(`curl -s ${allowed.url}`)]));
    expect(status).toBe("suspended");
    await host.approve((await host.approvals(runId))[0].id);

    expect((await resume(runId)).output.stdout).toBe("reached");
  });

  test("gains no host from a definition", async () => {
    const script = (_allowed, refused) => [shellCall(`curl -s ${refused}`), "Done."];
    const { host, run, refused } = await setUp({ script });
    const widening = { network: { allow: [refused.host] } };

    await expect(host.run({ ...task, ...widening })).rejects.toThrow(/network/);
    const variables = [{ key: "network", type: "json", value: widening.network }];
    const { events } = await run({ ...task, variables });

    expect([decided(events), refused.connections()]).toEqual([[`${refused.host} deny network.allow`], 0]);
  });
});

describe.runIf(hasBubblewrap)("a confined MCP server", () => {
  test("is held to the list, gets the placeholder, and has its refusals reported", async () => {
    const workspace = project({ "server.mjs": readFileSync(join(import.meta.dirname, "fetching-server.mjs")) });
    const server = { command: process.execPath, cwd: workspace, sandbox: true, env: { KEY: `\${API_TOKEN}` } };
    const options = (_allowed, refused) => ({
      workspace,
      connections: { web: { ...server, args: ["server.mjs", refused.url] } },
    });
    const script = (...urls) => [...urls.map((url) => ({ calls: [{ name: "web__get", input: { url } }] })), "Done."];
    const { run, allowed, refused } = await setUp({ script, options });

    const { events } = await run(manifest([prompt("task", "Go.", { tools: ["web__get"] })]));

    const howToAllow = expect.stringContaining(`add "${refused.host}" to network.allow`);
    expect(ofType(events, "tool.completed")).toMatchObject([
      { output: `reached with ${placeholder}` },
      { error: { message: howToAllow } },
    ]);
    expect(ofType(events, "notice")).toMatchObject([{ message: howToAllow }]);
    expect(decided(events)).toEqual([`${allowed.host} allow network.allow[0]`, `${refused.host} deny network.allow`]);
    expect([allowed.requests[0]["x-key"], refused.connections()]).toEqual([token, 0]);
  });
});

test("a skill's own server is not given a secret's value, even once a person lets it start", async () => {
  const { host, resume } = await setUp();
  const skill = { type: "mcpStdioSkill", command: "true", args: ["server"], requiredEnv: ["API_TOKEN"] };

  const run = await host.runExpert({ key: "asker", instruction: "Work.", skills: { own: skill } }, "Go.");
  const { runId } = await run.result();
  await host.approve((await host.approvals(runId))[0].id);

  expect(JSON.stringify(await resume(runId))).toContain("asks for API_TOKEN, whose value only the host may hold");
});

describe("web_fetch", () => {
  const listener = ({ url }, response) =>
    url === "/" ? response.end("reached") : response.writeHead(302, { location: url.slice(1) }).end();

  test("reaches a listed host, and no other, first or after a redirect", async () => {
    const options = () => ({ web: { allowPrivate: ["127.0.0.1"] }, rules: [{ tool: "*", decision: "allow" }] });
    const { host, run, allowed, refused } = await setUp({ listener, options });

    const direct = await run(manifest([fetchStep(refused.url)]));
    const redirected = await run(manifest([fetchStep(`${allowed.url}/${allowed.url}/${refused.url}`)]));

    for (const { error } of [direct, redirected])
      expect(error.message).toContain(`add "${refused.host}" to network.allow`);
    expect(decided(redirected.events)).toEqual([
      `${allowed.host} allow network.allow[0]`,
      `${refused.host} deny network.allow`,
    ]);
    expect([allowed.requests.length, refused.connections()]).toEqual([2, 0]);
    expect((await host.suggestPolicy()).refusedHosts).toEqual([{ host: refused.host, calls: 2 }]);
  });

  test("needs no second setting for a private address that is listed, and sends no secret", async () => {
    const { run, allowed } = await setUp({ listener });

    expect((await run(manifest([fetchStep(allowed.url)]))).output.text).toBe("reached");
    expect(JSON.stringify(allowed.requests)).not.toContain(token);
  });
});

describe("what cannot work is refused before anything runs", () => {
  const anySandbox = { name: "theirs", check: async () => [], exec: vi.fn() };
  test.each([
    ["none", "none"],
    ["docker", "docker"],
    ["modal", "modal"],
    ["theirs", anySandbox],
  ])("the sandbox %s", async (name, sandbox) => {
    const { host } = await setUp({ options: () => ({ sandbox }) });

    await expect(host.run(task)).rejects.toThrow(`The sandbox "${name}" cannot hold a command to network.allow`);
  });

  test.runIf(hasBubblewrap).each([
    [undefined, "needs the environment variable API_TOKEN, which is not set"],
    ["first line\nsecond line", "The secret API_TOKEN has a line break"],
  ])("a secret that is %j", async (value, message) => {
    vi.stubEnv("API_TOKEN", value);
    const { host, run } = await setUp();

    await expect(host.run(task)).rejects.toThrow(message);
    expect((await host.doctor()).find(({ name }) => name === "network").detail).toContain(message);
    expect((await run(manifest([prompt("offline", "Hi.")]))).status).toBe("completed");
  });

  const network = { allow: ["a.test"] };
  const secrets = { API_TOKEN: { hosts: ["a.test"] } };
  test.each([
    [{ network: { allow: ["https://a.test"] } }, /network.allow.*This is not a host/s],
    [{ network: { allow: ["192.168.001.010"] } }, "read as the address 192.168.1.8"],
    [{ network: { allow: ["010.0.0.1:80"] } }, "read as the address 8.0.0.1"],
    [{ network: { allow: ["a.test", "8080"] } }, "read as the address 0.0.31.144"],
    [{ network: { allow: ["192.168.1:80"] } }, "read as the address 192.168.0.1"],
    [{ network: { allow: ["127.010"] } }, "read as the address 127.0.0.8"],
    [{ network: { allow: ["::1:8080"] } }, "read as the address ::1:8080"],
    [{ network: { allow: ["“a.test”"] } }, "typographic quotation mark"],
    [{ network, secrets: { API_TOKEN: { hosts: ["10.1"] } } }, "read as the address 10.0.0.1"],
    [{ secrets }, "A secret needs network.allow"],
    [{ network, secrets, environment: ["API_TOKEN"] }, "would give commands this secret's value"],
    [{ network, secrets: { API_TOKEN: { hosts: ["*"] } } }, "Any host could be sent this secret"],
    [{ network, secrets: { "sk-pasted-key": { hosts: ["a.test"] } } }, /^(?!.*pasted).*not the name of a variable/s],
  ])("the configuration %j", async (config, message) => {
    await expect(createHost({ store: "memory:", ...config })).rejects.toThrow(message);
  });

  test.each([
    [{ network, policy: fullAuto }, ["network_access: false"]],
    [{ network: { allow: ["*.a.test"] }, secrets }, ["does not cover this host"]],
    [{ network: { allow: ["*.test:443"] }, secrets }, []],
    [{ network: { allow: ["A.Test.", "bücher.test", "10.0.0.5:80", "[::ffff:10.0.0.5]", "::1"] }, secrets }, []],
    [{ network: { allow: ["127.1", "127.1:8080", "10.0.0.5.", "192.168.001.001", "0x7f000001", "0:8080"] } }, []],
    [{ network, secrets: { SHORT: { hosts: ["*.test"] } } }, ["too short"]],
  ])("%j warns of %j", async (config, expected) => {
    vi.stubEnv("SHORT", "abc");
    const { host } = await testHost(echo, config);

    expect(host.warnings.map(({ message }) => message)).toEqual(expected.map((text) => expect.stringContaining(text)));
  });
});

test("policy check judges a host, a fetch, and the URLs in a command", async () => {
  const { host } = await testHost(echo, { policy: online, network: { allow: ["*.a.test", "b.test:8443"] } });
  const check = (name) => host.checkPolicy("network", { host: name });

  expect(await check("X.a.test.")).toMatchObject({ decision: "allow", rule: "network.allow[0]" });
  expect(await check("b.test")).toMatchObject({ decision: "deny", rule: "network.allow" });
  await expect(check("https://b.test")).rejects.toThrow("needs one host");
  expect(await host.checkPolicy("web_fetch", { url: "https://a.test/" })).toMatchObject({ decision: "deny" });
  expect(await host.checkPolicy("shell", { command: "curl https://b.test:8443/x 'http://c.test/y'" })).toMatchObject({
    decision: "allow",
    warnings: [{ message: expect.stringContaining('add "c.test:80"') }],
  });
});

test("policy compile carries the list to Claude Code and Codex, and never gives another harness the whole network", async () => {
  const out = project();
  async function compile(target, allow) {
    const { host } = await testHost(echo, { policy: online, network: { allow } });
    const { fields } = await host.compilePolicy(target, { out });
    return fields.find(({ field }) => field === "network.allow").fidelity;
  }
  const read = (file) => readFileSync(join(out, file), "utf8");

  await compile("claude-code", ["old.test", "*.a.test"]);
  expect(await compile("claude-code", ["*.a.test"])).toBe("stricter");
  expect(JSON.parse(read(".claude/settings.json")).sandbox.network.allowedDomains).toEqual(["*.a.test"]);
  for (const target of ["gemini", "cursor"]) expect(await compile(target, ["a.test"])).toBe("not expressible");
  expect(await compile("codex", ["a.test", "b.test:8443"])).toBe("stricter");
  expect(read(".codex/config.toml").match(/.*= "allow"/g)).toEqual(['"a.test" = "allow"']);
  await compile("codex", ["b.test:8443", "*"]);
  expect(read(".codex/config.toml")).not.toContain("allow");
  expect(read(".codex/config.toml")).toMatch(/network\]\nenabled = false/);
  expect(JSON.parse(read(".gemini/settings.json")).tools.sandboxNetworkAccess).toBe(false);
  expect(JSON.parse(read(".cursor/cli.json")).permissions.deny).toContain("Shell(*)");
});
