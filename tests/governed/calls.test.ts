import { memoryStore } from "@reins/store-memory";
import { describe, expect, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { echo, fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const call = (name, input = {}) => ({ name, input });
const using = (...tools) => manifest([prompt("a", "go", { tools })]);
const target = { type: "object", properties: { to: { type: "string" } }, required: ["to"] };
const deploy = (run, rest = {}) => ({ name: "deploy", kind: "write", input: target, run, ...rest });
const lastResults = (model) => model.requests.at(-1).results;

test("each bad call goes back to the model as a result", async () => {
  const actions = [
    deploy(() => "ok"),
    { name: "hidden", kind: "read", run: () => "leaked" },
    { name: "slow", kind: "read", timeoutMs: 20, run: () => new Promise(() => {}) },
    { name: "throws", kind: "read", run: () => Promise.reject(new Error("out of stock")) },
  ];
  const calls = [
    call("nope"),
    call("hidden"),
    call("deploy", { to: 1 }),
    call("deploy", '{"to":'),
    call("deploy", { to: "moon" }),
    call("slow"),
    call("throws"),
  ];
  const rules = [{ tool: "deploy", when: "input.to == 'moon'", decision: "deny" }];
  const { run, model } = await testHost([{ calls }, "done"], { actions, rules });
  expect((await run(using("deploy", "slow", "throws"))).output).toBe("done");
  const expected = [
    /No tool named/,
    /No tool named/,
    /to: .*string/,
    /not valid JSON/,
    /rules\[0\]/,
    /20 ms/,
    /out of stock/,
  ];
  expect(lastResults(model).map((result) => JSON.stringify(result))).toEqual(
    expected.map((text) => expect.stringMatching(text)),
  );
});

test("two calls of one tool have their own approvals, answered in any order", async () => {
  const done = vi.fn(({ to }) => `deployed to ${to}`);
  const script = [{ calls: [call("deploy", { to: "staging" }), call("deploy", { to: "production" })] }, "done"];
  const { run, resume, host, model } = await testHost(script, { actions: [deploy(done)] });
  const { runId, approvals } = await run(using("deploy"));
  expect(approvals.map(({ input }) => input.to)).toEqual(["staging", "production"]);
  await host.deny(approvals[1].id, { note: "not today" });
  expect((await resume(runId)).approvals).toEqual([approvals[0]]);
  await host.approve(approvals[0].id);
  await resume(runId);
  expect(done.mock.calls.map(([input]) => input)).toEqual([{ to: "staging" }]);
  expect(JSON.stringify(lastResults(model))).toMatch(/deployed to staging.*not today/);
});

test("an approval is used once, and is checked against the policy of the day", async () => {
  const store = memoryStore();
  const done = vi.fn();
  const once = { calls: [call("deploy", { to: "x" })] };
  const before = await testHost([once, once, "done"], { store, actions: [deploy(done)] });
  const first = await before.run(using("deploy"));
  await before.host.approve(first.approvals[0].id);
  const second = await before.resume(first.runId);
  await before.host.approve(second.approvals[0].id);
  const after = await testHost([once, once, "done"], {
    store,
    actions: [deploy(done)],
    rules: [{ tool: "*", decision: "deny" }],
  });
  expect(await after.resume(first.runId)).toMatchObject({ status: "completed" });
  expect(done).toHaveBeenCalledOnce();
});

test("a refusal stands, even if the policy of the day would no longer ask", async () => {
  const store = memoryStore();
  const done = vi.fn();
  const script = [{ calls: [call("deploy", { to: "x" })] }, "done"];
  const before = await testHost(script, { store, actions: [deploy(done)] });
  const { runId, approvals } = await before.run(using("deploy"));
  await before.host.deny(approvals[0].id, { note: "not this one" });
  const after = await testHost(script, { store, actions: [deploy(done)], policy: fullAuto });
  expect(await after.resume(runId)).toMatchObject({ status: "completed" });
  expect(done).not.toHaveBeenCalled();
  expect(JSON.stringify(lastResults(after.model))).toContain("not this one");
});

test("reads of one turn run together, and writes keep their place", async () => {
  const log = [];
  const timed = (name, kind) => ({
    name,
    kind,
    async run({ n }) {
      log.push(`+${n}`);
      await new Promise((resolve) => setTimeout(resolve, 30));
      log.push(`-${n}`);
    },
  });
  const calls = ["look", "look", "put", "put", "look"].map((name, n) => call(name, { n }));
  const { run } = await testHost([{ calls }, "done"], {
    policy: fullAuto,
    actions: [timed("look", "read"), timed("put", "write")],
  });
  await run(using("look", "put"));
  expect(log.join(" ")).toBe("+0 +1 -0 -1 +2 -2 +3 -3 +4 -4");
});

test("a runtime that proposes another call on resume stops the run", async () => {
  const store = memoryStore();
  const proposing = (to) => ({
    durability: "replayed",
    run: (_task, context) =>
      context.callTools(1, [{ id: "c", ...call("deploy", { to }) }]).catch(() => ({ text: "swallowed" })),
  });
  const hostWith = (to) => testHost(echo, { store, actions: [deploy(() => {})], runtimes: { native: proposing(to) } });
  const { runId, reason } = await (await hostWith("staging")).run(using("deploy"));
  expect(reason).toBe("approval");
  expect((await (await hostWith("production")).resume(runId)).error.code).toBe("DIVERGED");
});

describe("an embedder", () => {
  const script = [{ calls: [call("deploy", { to: "x" })] }, "done"];
  test.each([
    ["can veto a call", fullAuto, () => false, "deny"],
    ["can make it ask", fullAuto, () => ({ decision: "ask", reason: "Fridays" }), "ask"],
    ["cannot widen", undefined, () => "allow", "ask"],
    ["denies by throwing", fullAuto, () => Promise.reject(new Error("down")), "deny"],
    ["denies by answering nonsense", fullAuto, () => "yes", "deny"],
  ])("%s", async (_name, policy, authorize, decision) => {
    const done = vi.fn();
    const { events } = await (await testHost(script, { policy, authorize, actions: [deploy(done)] })).run(
      using("deploy"),
    );
    expect(ofType(events, "authority.decided")).toMatchObject([{ decision }]);
    expect(done).not.toHaveBeenCalled();
  });

  test("can redact a result and bound it, and a failing listener fails nothing", async () => {
    const { run, model } = await testHost(script, {
      policy: fullAuto,
      actions: [deploy(() => `card 4111 ${"x".repeat(500)}`)],
      authorize: () => ({ decision: "allow", constraints: { maxOutputBytes: 100 } }),
      redactResult: (output) => output.replace("4111", "****"),
      onEvent: () => Promise.reject(new Error("listener")),
    });
    expect(JSON.stringify(await run(using("deploy")))).not.toContain("card 4111");
    expect(lastResults(model)[0].output).toMatch(/^card \*{4} x+\n\[… \d+ bytes cut …\]\nx+$/);
  });

  test("can redact what a failing tool says", async () => {
    const { run, model } = await testHost(script, {
      policy: fullAuto,
      actions: [deploy(() => Promise.reject(new Error("card 4111 was declined")))],
      redactResult: (output) => output.replace("4111", "****"),
    });
    expect(JSON.stringify(await run(using("deploy")))).not.toContain("card 4111");
    expect(lastResults(model)[0].error).toEqual({ code: "TOOL_FAILED", message: "card **** was declined" });
  });

  test("has its instructions come first, then the project's, the Expert's and the step's", async () => {
    const workspace = project({ "AGENTS.md": "PROJECT", "CLAUDE.md": "UNUSED" });
    const skills = { ask: { type: "interactiveSkill", rule: "SKILL", tools: {} } };
    const experts = [{ key: "e", instruction: "EXPERT", skills }];
    const { run, model } = await testHost(echo, {
      workspace,
      experts,
      instructions: ({ principal }) => `HOST ${principal.id}`,
    });
    await run(manifest([prompt("a", "x", { expert: "e", systemPrompt: "STEP" })]), { principal: { id: "u1" } });
    expect(model.requests[0].instructions).toMatch(/^HOST u1.*PROJECT.*EXPERT.*SKILL.*STEP$/s);
    expect(model.requests[0].instructions).not.toContain("UNUSED");
  });
});

describe("a long task", () => {
  const look = { name: "look", kind: "read", run: ({ n }) => `${n} ${"lorem ipsum ".repeat(40)}` };

  test("of 500 turns, with a cut reply and a suspension, stays in a small window with every call paired", async () => {
    let n = 0;
    let cut = false;
    const { model } = await testHost(({ tools }) => {
      if (tools.length === 0) return "So far: looked at many things.";
      if (n === 20 && !cut) {
        cut = true;
        return { calls: [call("deploy", '{"to":"prod')], cut: true };
      }
      return ++n < 500 ? { calls: [n === 250 ? call("deploy", { to: "x" }) : call("look", { n })] } : "done";
    });
    const done = vi.fn();
    const options = {
      models: { default: { model, contextWindow: 4000 } },
      actions: [look, deploy(done)],
      limits: { maxTurns: 500 },
    };
    const { run, resume, host } = await testHost(echo, options);
    const { runId, approvals } = await run(using("look", "deploy"));
    await host.approve(approvals[0].id);
    const { output, events } = await resume(runId);
    expect([output, n, done.mock.calls.length]).toEqual(["done", 500, 1]);
    expect(ofType(events, "context.compacted").length).toBeGreaterThan(5);
    for (const { messages, instructions } of model.requests) {
      const parts = messages.flatMap(({ content }) => content);
      expect(parts.flatMap((part) => part.result?.callId ?? [])).toEqual(parts.flatMap((part) => part.call?.id ?? []));
      expect(JSON.stringify([instructions, messages]).length / 4).toBeLessThan(4000);
    }
  });

  test("ends at the turn limit", async () => {
    const { run, model } = await testHost([{ calls: [call("look", { n: 1 })] }], {
      actions: [look],
      limits: { maxTurns: 3 },
    });
    expect((await run(using("look"))).error.code).toBe("TURN_LIMIT");
    expect(model.requests).toHaveLength(3);
  });

  test("without `read` can page a cut result, and nothing else", async () => {
    const big = {
      name: "big",
      kind: "read",
      run: () => Array.from({ length: 9000 }, (_, line) => `line ${line}`).join("\n"),
    };
    const script = ({ turn, results }) => {
      const reads = [
        call("read", { path: /artifact:\w+/.exec(results[0]?.output)?.[0], offset: 5000, limit: 2 }),
        call("read", { path: "notes.txt" }),
      ];
      return [{ calls: [call("big")] }, { calls: reads }, "done"][turn - 1];
    };
    const { run, model } = await testHost(script, { actions: [big], workspace: project({ "notes.txt": "private" }) });
    await run(using("big"));
    expect(model.requests.map(({ tools }) => tools)).toEqual([["big"], ["big", "read"], ["big", "read"]]);
    expect(JSON.stringify(lastResults(model).slice(1))).toMatch(/line 5000.*invalid/);
  });
});
