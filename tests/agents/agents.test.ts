import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { defineAgent } from "@reins/host";
import { createHandler } from "@reins/server";
import { scriptedModel } from "@reins/testkit";
import { jsonSchema, tool, zodSchema } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { project, reins } from "../support/cli.ts";
import { fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";
import { withAiSdk, withReins } from "./first-agent.ts";

const input = z.object({ cents: z.int() });
const call = (name, given = { cents: 5 }) => ({ calls: [{ name, input: given }] });
/** Calls `refund`, then answers with all that it was shown. */
const refunds = ({ turn, messages }) => (turn === 1 ? call("refund") : JSON.stringify(messages.at(-1)));
const refunder = (run, rest = {}) =>
  defineAgent({ instruction: "Help.", tools: { refund: { kind: "write", input, run } }, ...rest });
const sdkAgent = (fields) =>
  defineAgent({
    instruction: "Help.",
    tools: { refund: tool({ inputSchema: input, execute: () => "paid", ...fields }) },
  });
const finish = async (started) => (await started).result();

function workIn(folder) {
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(folder);
  onTestFinished(() => cwd.mockRestore());
}

test("a first agent has no more lines than with the AI SDK, and does the same", async () => {
  workIn(project());
  const script = [call("getOrder", { id: "a1" }), '{"cents":4200}'];
  expect(await withReins(scriptedModel(script))).toBe(4200);
  expect(await withAiSdk(scriptedModel(script))).toBe(4200);

  const source = readFileSync(join(import.meta.dirname, "first-agent.ts"), "utf8");
  const [ours, theirs] = [...source.matchAll(/^export [^\n]*\n(.+?)^}/gms)].map(([, body]) => body);
  expect(ours.split("\n").length).toBeLessThanOrEqual(theirs.split("\n").length);
  // The lines must not be made fewer by making them longer.
  expect(ours.length / theirs.length).toBeLessThan(1.05);
});

test("steps whose agent has tools of its own run one after another", async () => {
  const log = [];
  const refund = async () => {
    log.push("began");
    await delay(20);
    log.push("ended");
  };
  const { run } = await testHost(refunds, { policy: fullAuto, experts: [refunder(refund, { key: "refunder" })] });
  await run(manifest(["a", "b"].map((id) => prompt(id, "Refund it.", { expert: "refunder" }))));
  expect(log).toEqual(["began", "ended", "began", "ended"]);
});

describe("the output", () => {
  const output = z.object({ stars: z.int().refine((stars) => stars <= 5, "At most 5."), at: z.coerce.date() });

  test("is corrected until it passes refinements, is parsed, and replays with no agent", async () => {
    const store = `sqlite:${join(project(), "runs.db")}`;
    const script = [call("refund"), '{"stars":9,"at":"2030-01-01"}', '{"stars":4,"at":"2030-01-01"}'];
    const { host, model } = await testHost(script, { store, policy: fullAuto });
    const agent = refunder(() => "paid", { output });
    expect(await host.generate(agent, "Rate it.")).toEqual({ stars: 4, at: new Date("2030-01-01") });
    expect(JSON.stringify(model.requests[2].messages)).toContain("stars: At most 5.");

    const other = await testHost([], { store, policy: fullAuto });
    expect(await other.host.replay("last")).toMatchObject({ matches: true, decisions: [] });
  });

  test("of a step may be a Standard Schema", async () => {
    const { run } = await testHost(['{"cents":"five"}', '{"cents":5}']);
    const inner = manifest([prompt("a", "How much?", { outputSchema: input })]);
    expect(await run(manifest([{ id: "sub", type: "sub-run", manifest: inner }]))).toMatchObject({
      output: { cents: 5 },
    });
  });

  test("is refused if the model could not be told of it", () => {
    const opaque = { "~standard": { version: 1, vendor: "other", validate: (value) => ({ value }) } };
    expect(() => defineAgent({ instruction: "Help.", output: opaque })).toThrow("cannot convert itself to JSON Schema");
  });
});

test("an AI SDK model as an agent's `model` is refused, with where it goes", () => {
  const refusal = expect.objectContaining({ hint: expect.stringContaining("createHost({ models") });
  expect(() => defineAgent({ instruction: "Help.", model: scriptedModel([]) })).toThrow(refusal);
});

describe("the host decides", () => {
  test("a write waits, and generate says so", async () => {
    const run = vi.fn();
    const { host } = await testHost(refunds);
    const refusal = { code: "RUN_INCOMPLETE", cause: { status: "suspended", approvals: [{ tool: "refund" }] } };
    await expect(host.generate(refunder(run), "Hi")).rejects.toMatchObject(refusal);
    expect(run).not.toHaveBeenCalled();
  });

  test.each([
    ["a rule", { rules: [{ tool: "refund", when: "input.cents > 1", decision: "deny" }] }],
    ["an envelope", { envelope: { realms: ["other"] } }],
    ["authorize", { authorize: () => false }],
  ])("%s stops the call", async (_name, options) => {
    const run = vi.fn();
    const { host } = await testHost(refunds, { policy: fullAuto, ...options });
    expect(await host.generate(refunder(run), "Hi")).toMatch(/DENIED|UNKNOWN_TOOL/);
    expect(run).not.toHaveBeenCalled();
  });

  test("an agent's tools are its own", async () => {
    const agent = refunder(() => "own", { key: "support", hostTools: ["refund"] });
    const actions = [{ name: "refund", kind: "read", run: () => "the host's" }];
    const { host, run } = await testHost(refunds, { policy: fullAuto, experts: [agent], actions });
    expect(await host.generate(agent, "Hi")).toContain("own");
    expect((await run(manifest([prompt("a", "Hi", { expert: "support" })]))).output).toContain("own");
    expect((await run(manifest([prompt("a", "Hi", { tools: ["refund"] })]))).output).toContain("the host's");
  });

  test("a mistake in a tool is found before a run exists", async () => {
    const { host } = await testHost();
    const agent = defineAgent({ instruction: "Help.", tools: { shell: { kind: "read", run: () => 1 } } });
    await expect(host.runExpert(agent, "Hi")).rejects.toThrow('"shell" is already taken');
    expect(await host.runs()).toEqual([]);
  });
});

describe("a resumed run finds its tools", () => {
  async function suspend(host, agent) {
    const { runId, approvals } = await finish(host.runExpert(agent, "Hi"));
    await host.approve(approvals[0].id);
    return runId;
  }

  test("in the object that it started with, though another looks the same", async () => {
    const { host, resume } = await testHost(refunds);
    const [first, second] = [
      await suspend(
        host,
        refunder(() => "for Ada"),
      ),
      await suspend(
        host,
        refunder(() => "for Bo"),
      ),
    ];
    expect((await resume(first)).output).toContain("for Ada");
    expect((await resume(second)).output).toContain("for Bo");
  });

  test("on another host, which leaves it waiting until it has the agent", async () => {
    const store = `sqlite:${join(project(), "runs.db")}`;
    const open = (options) => testHost(refunds, { store, ...options });
    const { host } = await open();
    const agent = (result) => refunder(() => result, { key: "support" });
    const [first, second] = [await suspend(host, agent("old")), await suspend(host, agent("old"))];

    const lacking = await open();
    await expect(lacking.resume(first)).rejects.toMatchObject({ code: "AGENT_NOT_FOUND" });
    const changed = await open({ experts: [defineAgent({ key: "support", instruction: "Help." })] });
    await expect(changed.resume(first)).rejects.toThrow("no longer has the tool refund");
    await expect(lacking.resume(first, { agent: refunder(() => 1) })).rejects.toThrow("is not a run of the agent");
    expect((await host.get(first)).status).toBe("suspended");

    expect((await lacking.resume(first, { agent: agent("given") })).output).toContain("given");
    expect((await (await open({ experts: [agent("listed")] })).resume(second)).output).toContain("listed");
  });

  test("but needs none to be cancelled", async () => {
    const store = `sqlite:${join(project(), "runs.db")}`;
    const [first, lacking] = [await testHost(refunds, { store }), await testHost(refunds, { store })];
    const runId = await suspend(first.host, refunder(vi.fn()));
    await lacking.host.cancel(runId);
    expect((await lacking.host.get(runId)).status).toBe("cancelled");
  });

  test("behind a handler, after a restart", async () => {
    const store = `sqlite:${join(project(), "runs.db")}`;
    async function serve(result) {
      const { host } = await testHost(refunds, { store });
      const agents = { support: refunder(() => result) };
      const handle = createHandler(host, { agents, authenticate: () => ({ principal: { id: "ada" } }) });
      return { host, handle };
    }
    const before = await serve("before");
    const body = JSON.stringify({
      id: "chat",
      messages: [{ id: "1", role: "user", parts: [{ type: "text", text: "Hi" }] }],
    });
    const request = { method: "POST", headers: { "content-type": "application/json" }, body };
    const reply = await before.handle(new Request("http://localhost/api/chat/support", request));
    expect(await reply.text()).toContain('"toolName":"refund"');
    await before.host.close();

    const { host } = await serve("after");
    const [approval] = await host.approvals();
    await host.approve(approval.id);
    expect((await finish(host.resume(approval.runId))).output).toContain("after");
  });

  test("never in a second agent of its key", async () => {
    const { host } = await testHost(refunds, { experts: [refunder(() => 1)] });
    await expect(
      host.runExpert(
        refunder(() => 2),
        "Hi",
      ),
    ).rejects.toThrow("Two agents have the key");
    expect(() => host.addAgent(refunder(() => 2))).toThrow("Two agents have the key");
  });

  test("on a worker, in the configuration", async () => {
    const cwd = project({
      "reins.config.ts": `import { defineAgent } from "@reins/host";
        import { scriptedModel } from "@reins/testkit";
        import { z } from "zod";
        const refund = { kind: "read", input: z.object({ cents: z.int() }), run: () => "paid by " + process.argv };
        const script = ({ turn, messages }) =>
          turn === 1 ? { calls: [{ name: "refund", input: { cents: 5 } }] } : JSON.stringify(messages.at(-1));
        export default {
          models: { default: scriptedModel(script) },
          experts: [defineAgent({ key: "support", instruction: "Help.", tools: { refund } })],
        };`,
    });
    const result = await reins(["run", "support", "Hi", "--compute", "process"], { cwd });
    expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/paid by .*work/) });

    const { host } = await testHost(refunds, {
      store: `sqlite:${join(cwd, "runs.db")}`,
      compute: { type: "process", command: ["false"] },
    });
    await expect(
      host.runExpert(
        refunder(() => 1),
        "Hi",
      ),
    ).rejects.toThrow("A worker would lack the agent");
  });
});

describe("an AI SDK tool", () => {
  test("is a write, unless it says otherwise", async () => {
    const { host } = await testHost(refunds);
    expect((await finish(host.runExpert(sdkAgent({ needsApproval: false }), "Hi"))).status).toBe("suspended");
    expect(await host.generate(sdkAgent({ kind: "read" }), "Hi")).toContain("paid");
  });

  test("may be one of the host's Actions, and gives the last value that it streams", async () => {
    const refund = tool({
      inputSchema: () => zodSchema(input),
      async *execute({ cents }, { context, abortSignal }) {
        yield "paying";
        yield [cents, context.principal.id, abortSignal.aborted];
      },
    });
    const { run } = await testHost([], { policy: fullAuto, actions: [{ name: "refund", ...refund }] });
    const step = (cents) => manifest([{ id: "a", type: "tool", tool: "refund", input: { cents } }]);
    expect((await run(step(5))).output).toEqual([5, "local", false]);
    expect((await run(step("five"))).error.code).toBe("INVALID_ARGUMENTS");
  });

  test("tells the model its schema and examples", async () => {
    const model = scriptedModel(["Hello."]);
    const asked = vi.spyOn(model, "doStream");
    const { host } = await testHost([], { models: { default: model } });
    const schema = { type: "object", properties: { cents: { type: "integer" } } };
    const fields = { description: "Pay.", inputSchema: jsonSchema(schema), inputExamples: [{ input: { cents: 1 } }] };
    await host.generate(sdkAgent(fields), "Hi");
    expect(JSON.stringify(asked.mock.calls[0][0].tools)).toMatch(/Pay\..*Example.*"type":"integer"/);
  });

  test("that needs approval asks, whatever a rule or a grant allows", async () => {
    vi.stubEnv("XDG_STATE_HOME", project());
    onTestFinished(() => void vi.unstubAllEnvs());
    const { host } = await testHost(refunds, { policy: fullAuto, rules: [{ tool: "refund", decision: "allow" }] });
    expect(await host.generate(sdkAgent({ needsApproval: async ({ cents }) => cents > 5 }), "Hi")).toContain("paid");

    const run = await host.runExpert(sdkAgent({ needsApproval: ({ cents }) => cents > 4 }), "Hi");
    expect(ofType(await Array.fromAsync(run.events()), "authority.decided")).toMatchObject([
      { rule: "action.needsApproval" },
    ]);
    expect(run.warnings).toEqual([]);
    expect((await host.approve((await run.result()).approvals[0].id, { always: true })).grant).toBeUndefined();
    expect((await finish(host.resume(run.id))).output).toContain("paid");
    expect(await host.replay(run.id)).toMatchObject({ matches: true, decisions: [] });

    const manual = await testHost(refunds);
    const { approvals } = await finish(manual.host.runExpert(sdkAgent({}), "Hi"));
    expect((await manual.host.approve(approvals[0].id, { always: true })).grant).toBeDefined();
    expect((await finish(manual.host.runExpert(sdkAgent({ needsApproval: true }), "Hi"))).status).toBe("suspended");
  });

  test("that reads the messages fails, and does not take them for empty", async () => {
    const { host } = await testHost(refunds, { policy: fullAuto });
    const agent = sdkAgent({ execute: (_input, { messages }) => messages.length });
    expect(await host.generate(agent, "Hi")).toContain("read `messages`");
  });

  const callbacks = ["toModelOutput", "onInputStart", "onInputDelta", "onInputAvailable", "description"];
  test.each([
    ...callbacks.map((field) => [field, { [field]: () => "" }]),
    ...["contextSchema", "providerOptions", "metadata"].map((field) => [field, { [field]: {} }]),
    ...["strict", "deferLoading"].map((field) => [field, { [field]: true }]),
    ["execute", { execute: undefined }],
    ["inputSchema", { inputSchema: jsonSchema(Promise.resolve({})) }],
    ["provider", { type: "provider" }],
  ])("is refused by name: %s", (name, fields) => {
    expect(() => sdkAgent(fields)).toThrow(name);
  });
});

test("the server's own folder is read, unless that is turned off", async () => {
  workIn(
    project({
      "AGENTS.md": "PRIVATE notes.",
      "reins.config.yaml": "instructions: CONFIGURED",
      ".claude/agents/helper.md": "---\nname: helper\ndescription: Helps.\n---\nPRIVATE helper.",
    }),
  );
  async function seenWith(options) {
    const { host, model } = await testHost(() => "Hello.", options);
    await host.generate(defineAgent({ instruction: "Help.", hostTools: ["read"] }), "Hi");
    return { sent: JSON.stringify(model.requests), found: JSON.stringify(await host.experts()) };
  }

  const usual = await seenWith({});
  expect(usual).toEqual({ sent: expect.stringContaining("PRIVATE"), found: expect.stringContaining("PRIVATE") });
  expect(usual.sent).not.toContain("CONFIGURED");
  expect(JSON.stringify(await seenWith({ conventions: false, discoverExperts: false }))).not.toContain("PRIVATE");
});
