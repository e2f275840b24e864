// Every ordered pair of the five runtimes. The harnesses are real, and each vendor is its strict stand-in.
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { builtInRuntimes } from "@reins/core";
import { openHost } from "@reins/host";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { anthropic } from "../providers/stand-ins/anthropic.ts";
import { apiKey, startStandIn } from "../providers/stand-ins/server.ts";
import { hasNamespaces } from "../runtimes/cursor/namespace.ts";
import { startStandIn as startCursor } from "../runtimes/cursor/stand-in.ts";
import { answer, installSdk, namespace } from "../runtimes/cursor/support.ts";
import { deadEnd, harnesses, hasHarnesses } from "../runtimes/support.ts";
import { command, project, reins } from "../support/cli.ts";
import { fullAuto, ofType } from "../support/host.ts";
import { paying } from "./support.ts";
import { anthropicForClaudeCode, googleForGemini, openaiForCodex, outOfCreditAfter } from "./vendors.ts";

const vendors = {
  native: { type: "anthropic", model: "claude-haiku-4-5", api: anthropic },
  "claude-code": { type: "anthropic", model: "claude-sonnet-5-5", api: anthropicForClaudeCode },
  codex: { type: "openai", model: "gpt-6.2-sol", api: openaiForCodex },
  gemini: { type: "google", model: "gemini-3.8-flash", api: googleForGemini },
};

const actions = `import { appendFileSync } from "node:fs";
export default [{
  name: "pay",
  description: "Pays.",
  kind: "write",
  run({ to, padding = 0 }) {
    appendFileSync(new URL("paid.txt", import.meta.url), to + "\\n");
    return "receipt-of-" + to + " word".repeat(padding);
  },
}];`;

/** The scripted model knows only what the request shows, so a call that is lost on the way is made again. */
function payer({ tools, results }) {
  const name = tools.find((offered) => offered.endsWith("pay"));
  const to = ["ann", "bob"].find((person) => !results.join().includes(`receipt-of-${person}`));
  return to ? { text: `Paying ${to}.`, calls: [{ name, input: { to } }] } : "Both are paid.";
}

/** Points a project at the stand-in of one runtime's vendor, and gives a way to run or resume there. */
async function openOn(runtime, cwd, { isSource = false, script = payer, window, results = 1 } = {}) {
  const base = { policy: fullAuto, actions: "./actions.mjs", snapshots: false, limits: { modelRetries: 0 } };
  if (runtime === "cursor") return openOnCursor(cwd, base, isSource);

  const { type, model, api: create } = vendors[runtime];
  const api = create(window && { window });
  const server = await startStandIn(isSource ? outOfCreditAfter(api, results) : api, script);
  const { env } = await deadEnd();
  const harness = harnesses[runtime] && { command: harnesses[runtime].command, provider: "vendor", model, env };
  const config = {
    ...base,
    providers: { vendor: { type, baseUrl: server.url, apiKeyEnv: "STAND_IN_KEY" } },
    models: { default: `vendor/${model}` },
    runtimes: harness && { [runtime]: harness },
  };
  writeFileSync(join(cwd, "reins.config.yaml"), JSON.stringify(config));
  vi.stubEnv("STAND_IN_KEY", apiKey);
  onTestFinished(() => void vi.unstubAllEnvs());
  const finish = (start) => withHost(cwd, async (host) => (await start(host)).result());
  return {
    run: () => finish((host) => host.run("agent.yaml", { runId: "case", runtime })),
    resume: () => finish((host) => host.resume("case", { runtime })),
    refusals: server.refusals,
  };
}

/** Cursor's SDK runs only in a network of its own, and so in a process of its own. */
async function openOnCursor(cwd, config, isSource) {
  const service = await startCursor(namespace, async (turn) => {
    if (!turn.text.includes("receipt-of-ann")) {
      turn.say("Paying ann.");
      // Cursor's ids join two of the model's, with a line break between them.
      await turn.call("pay", { to: "ann" }, `call_${"a".repeat(24)}\nfc_${"b".repeat(50)}`);
      turn.replied({ input: 100, output: 10 });
    }
    if (isSource) return turn.refuse({ code: "unavailable", title: "The service is down." });
    await turn.call("pay", { to: "bob" });
    answer(turn, "Both are paid.");
  });
  onTestFinished(service.close);
  writeFileSync(join(cwd, "reins.config.yaml"), JSON.stringify(config));
  const env = { HOME: project(), NODE_PATH: undefined, ...service.env };
  async function cli(...args) {
    const options = { cwd, env, command: namespace.inside(command) };
    const ending = (await reins([...args, "--runtime", "cursor", "--json"], options)).events.at(-1);
    return { ...ending, status: ending?.type.replace("run.", "") };
  }
  return {
    run: () => cli("run", "agent.yaml", "--run-id", "case"),
    resume: () => cli("resume", "case"),
    refusals: () => [],
  };
}

async function withHost(cwd, work) {
  const host = await openHost({ cwd });
  try {
    return await work(host);
  } finally {
    await host.close();
  }
}

const stopped = new Map<string, Promise<string>>();
const folder = realpathSync(mkdtempSync(join(tmpdir(), "reins-test-")));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** A copy of a project whose run has made its writes and stopped. Each source is run only once. */
async function stoppedOn(runtime, name = runtime, options = {}) {
  async function stop() {
    const cwd = join(folder, name);
    cpSync(project({ "agent.yaml": paying(), "actions.mjs": actions }), cwd, { recursive: true });
    installSdk(cwd);
    const source = await openOn(runtime, cwd, { isSource: true, ...options });
    const { error } = await source.run();
    expect(error).toMatchObject({ code: runtime === "cursor" ? "MODEL_UNAVAILABLE" : "MODEL_CREDIT" });
    return cwd;
  }
  if (!stopped.has(name)) stopped.set(name, stop());
  const copy = project();
  cpSync(await stopped.get(name), copy, { recursive: true });
  return copy;
}

const paidIn = (cwd) => readFileSync(join(cwd, "paid.txt"), "utf8").trim().split("\n");
const recordOf = (cwd) =>
  withHost(cwd, async (host) => ({
    events: await Array.fromAsync(host.events("case")),
    ...(await host.replay("case")),
  }));

const runtimes = builtInRuntimes.filter((name) => name !== "cursor" || hasNamespaces);
const pairs = runtimes.flatMap((from) => runtimes.filter((to) => to !== from).map((to) => [from, to]));

describe.runIf(hasHarnesses)("in mid-task, after a write", () => {
  test.each(pairs)("%s hands over to %s", async (from, to) => {
    const cwd = await stoppedOn(from);
    expect(paidIn(cwd)).toEqual(["ann"]);
    const target = await openOn(to, cwd);

    const { error, output } = await target.resume();

    expect([error, target.refusals(), output]).toEqual([undefined, [], "Both are paid."]);
    expect(paidIn(cwd)).toEqual(["ann", "bob"]);
    const { events, difference } = await recordOf(cwd);
    expect(ofType(events, "task.moved")).toMatchObject([{ from, to, reason: "requested" }]);
    expect(difference).toBeUndefined();
  });

  test.each(["claude-code", "codex", "gemini"])("%s takes over more than its window holds", async (to) => {
    const long = ({ results }) => ({ calls: [{ name: "pay", input: { to: results.length, padding: 5000 } }] });
    const cwd = await stoppedOn("native", "long", { script: long, results: 4 });
    const script = ({ results }) => (results.at(-1)?.includes("receipt-of-3") ? "All are paid." : "Some are paid.");
    const target = await openOn(to, cwd, { script, window: 22_000 });

    const { error, output } = await target.resume();

    expect([error, output, paidIn(cwd).length]).toEqual([undefined, "All are paid.", 4]);
    expect(target.refusals().length).toBeGreaterThan(0);
    expect((await recordOf(cwd)).difference).toBeUndefined();
  });
});
