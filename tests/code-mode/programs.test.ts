import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { manifest, ofType, prompt, testHost } from "../support/host.ts";
import { attempt, guarded, script } from "./shop.ts";

const runCode = (code) => ({ calls: [{ name: "run_code", input: { code } }] });
const lastResult = ({ results }) => JSON.stringify(results.at(-1).error ?? results.at(-1).output);
/** A scripted model that runs each program in turn, and answers with the last one's result. */
const writes =
  (...programs) =>
  (request) =>
    request.turn <= programs.length ? runCode(programs[request.turn - 1]) : lastResult(request);
const inCodeMode = manifest([prompt("work", "Go.", { mode: "code", tools: ["orders.*"] })]);

async function setUp(model = undefined, options = {}, more = []) {
  const ran = [];
  const input = z.object({ id: z.int() });
  const action = (name, rest) => ({ name, input, run: ({ id }) => ran.push(`${name} ${id}`) && { id }, ...rest });
  const actions = [
    action("orders.get", { kind: "read" }),
    action("orders.tag", { kind: "write" }),
    action("orders.refund", { kind: "write", risk: "high" }),
    action("admin.wipe", { kind: "write", realm: "admin" }),
    ...more,
  ];
  return { ran, ...(await testHost(model, { policy: guarded, actions, ...options })) };
}

describe("requests", () => {
  test("one tool reads at once and writes after approval, judged on its real arguments", async () => {
    const query = vi.fn(({ sql }) => sql.length);
    const { host, run, resume, model } = await setUp(
      writes(
        `${attempt} return [await sdk.orders.sql({ sql: "select" }), await attempt(sdk.orders.sql({ sql: "delete it" }))]`,
      ),
      { rules: [{ tool: "orders.sql", when: "input.sql != 'select'", decision: "ask" }] },
      [{ name: "orders.sql", kind: "write", input: z.object({ sql: z.string() }), run: query }],
    );
    const first = await run(inCodeMode);
    expect(first).toMatchObject({ status: "suspended", approvals: [{ input: { sql: "delete it" } }] });
    expect(model.requests[0].tools).toEqual(["run_code"]);
    expect(query).toHaveBeenCalledTimes(1);
    await host.approve(first.approvals[0].id);
    expect(await resume(first.runId)).toMatchObject({ output: "[6,9]" });
    expect(query.mock.calls.map(([{ sql }]) => sql)).toEqual(["select", "delete it"]);
    expect(model.requests).toHaveLength(2);
  });

  test("an uncaught ask goes back to the model with its line, and nothing has run or is pending", async () => {
    const { host, run, ran } = await setUp(writes("const id: number = 1;\nawait sdk.orders.refund({ id });"));
    const { output } = await run(inCodeMode);
    expect(JSON.parse(output)).toMatchObject({ code: "DENY_REQUESTABLE", message: expect.stringMatching(/line 2/i) });
    expect([ran, await host.approvals()]).toEqual([[], []]);
  });

  test("neither catch nor finally runs on a suspension, and answers may come one at a time", async () => {
    const { host, run, resume, ran } = await setUp();
    const first = await run(
      script(`${attempt} await Promise.all([1, 2].map(async (id) => {
        try { await attempt(sdk.orders.refund({ id })); } finally { await sdk.orders.tag({ id }); } }));`),
    );
    expect(ran).toEqual([]);
    const approvalOf = (id) => first.approvals.find(({ input }) => input.id === id).id;
    await host.approve(approvalOf(2));
    expect(await resume(first.runId)).toMatchObject({ status: "suspended", approvals: [{ id: approvalOf(1) }] });
    await host.approve(approvalOf(1));
    expect(await resume(first.runId)).toMatchObject({ status: "completed" });
    expect(ran).toEqual(["orders.refund 2", "orders.tag 2", "orders.refund 1", "orders.tag 1"]);
  });

  test("requesting one error twice is one approval and one write, whatever happens to the arguments", async () => {
    const { run, ran } = await setUp();
    const ask = vi.fn(async () => ({ approved: true }));
    const code = `const input = { id: 1 }; const error = await sdk.orders.refund(input).catch((e) => e);
      input.id = 2; await error.request("a"); await error.request("b");`;
    await run(script(code), { ask });
    expect([ask.mock.calls.length, ran]).toEqual([1, ["orders.refund 1"]]);
  });

  test("an approval does not lift a cap, nor a denial that came since", async () => {
    let frozen = false;
    const { host, run, resume, ran } = await setUp(undefined, {
      envelope: { blastRadius: 1 },
      authorize: ({ input }) => !(frozen && input.id === 1),
    });
    const first = await run(
      script(`${attempt} return Promise.all([1, 2, 3].map((id) => attempt(sdk.orders.refund({ id }))))`),
    );
    for (const { id } of first.approvals) await host.approve(id);
    frozen = true;
    expect((await resume(first.runId)).output).toEqual(["DENIED", { id: 2 }, "DENIED"]);
    expect(ran).toEqual(["orders.refund 2"]);
  });

  test("time and randomness are the same after a wait", async () => {
    const { host, run, resume } = await setUp();
    const first = await run(
      script(`${attempt} await sdk.orders.get({ id: 1 }); const seen = Date.now() + " " + Math.random();
        await attempt(sdk.orders.refund({ id: 1 }), seen); return seen;`),
    );
    await host.approve(first.approvals[0].id);
    expect((await resume(first.runId)).output).toBe(first.approvals[0].reason);
  });

  test("cancelling ends a program that waits for a call", async () => {
    const { promise: reached, resolve } = Promise.withResolvers();
    const hang = { name: "orders.hang", kind: "read", run: () => new Promise(() => resolve()) };
    const { host } = await setUp(undefined, {}, [hang]);
    const run = await host.run(script("try { await sdk.orders.hang(); } catch { return 'swallowed'; }"));
    await reached;
    await run.cancel();
    expect(await run.result()).toMatchObject({ status: "cancelled" });
  });
});

describe("limits", () => {
  test("a loop, an allocation and a recursion without end each give the model an error, and it goes on", async () => {
    const { run, model } = await setUp(
      writes(
        "const a = []; for (;;) a.push(new Uint8Array(1 << 20));",
        "const f = () => f() + 1; f();",
        "for (;;) {}",
        "return 1",
      ),
      { codeMode: { cpuTime: "1s", memoryBytes: 32 * 2 ** 20 } },
    );
    expect(await run(inCodeMode)).toMatchObject({ status: "completed", output: "1" });
    const codes = model.requests.at(-1).results.map(({ error }) => error?.code);
    expect(codes).toEqual(["PROGRAM_MEMORY_LIMIT", "PROGRAM_STACK_OVERFLOW", "PROGRAM_CPU_LIMIT", undefined]);
  });

  test("other runs finish while a program spins", async () => {
    const { host, run, ran } = await setUp(undefined, { codeMode: { cpuTime: "10m" } });
    const busy = await host.run(script("await sdk.orders.get({ id: 1 }); for (;;) {}"));
    await expect.poll(() => ran, { timeout: 30_000 }).toHaveLength(1);
    expect(await run(script("return sdk.orders.get({ id: 2 })"))).toMatchObject({ output: { id: 2 } });
    await busy.cancel();
    expect(await busy.result()).toMatchObject({ status: "cancelled" });
  });

  test("Promise.all has its calls in flight together", async () => {
    const { promise: everyone, resolve } = Promise.withResolvers();
    let here = 0;
    const meet = { name: "orders.meet", kind: "read", run: () => (++here === 50 && resolve(here)) || everyone };
    const { run } = await setUp(undefined, {}, [meet]);
    const code = "return Promise.all(Array.from({ length: 50 }, () => sdk.orders.meet()))";
    expect((await run(script(code))).output).toEqual(Array(50).fill(50));
  });

  test("a script that fails after a write does not repeat it when it is tried again", async () => {
    const { run, resume, ran } = await setUp();
    const first = await run(script("await sdk.orders.tag({ id: 1 }); throw new Error('no');", { retry: 1 }));
    expect([first.status, (await resume(first.runId)).status, ran]).toEqual(["failed", "failed", ["orders.tag 1"]]);
  });
});

describe("envelopes", () => {
  test("an Action outside the envelope cannot be discovered, and calling it names the rule", async () => {
    const { host, run, ran } = await setUp(undefined, { envelope: { realms: ["default"] } });
    const { output } = await run(
      script(`const told = async (call) => { try { await call(); } catch (error) { return error.message; } };
        return [Object.keys(sdk).join(), await told(() => sdk.admin.wype()), await told(() => sdk.admin.wipe({ id: 1 }))];`),
    );
    expect(output.slice(0, 2).join() + (await host.sdk())).not.toContain("wipe");
    expect([output[2], ran]).toEqual([expect.stringContaining("Denied by envelope.realms"), []]);
  });

  test("a principal's envelope narrows the host's, and never widens it", async () => {
    const decisionOf = async (envelope, own, tool = "orders.refund") => {
      const { host } = await setUp(undefined, { envelope });
      const { decision, rule } = await host.checkPolicy(tool, { id: 1 }, { id: "ada", envelope: own });
      return `${decision} ${rule}`;
    };
    expect(await decisionOf({}, { maxRisk: "high" })).toBe("ask envelope.maxRisk");
    expect(await decisionOf({ maxRisk: "high" }, { maxRisk: "low" })).toBe("ask envelope.maxRisk");
    expect(await decisionOf({ maxRisk: "high" }, { blastRadius: 5 })).toBe("allow runtime.approval");
    expect(await decisionOf({ blastRadius: 0 }, { blastRadius: 5 })).toBe("deny envelope.blastRadius");
    expect(await decisionOf({ actions: ["orders.*"] }, { actions: ["*"] }, "admin.wipe")).toBe("deny envelope.actions");
  });

  test("a delegate and a sub-run draw on their parent's caps", async () => {
    const tag = (id) => ({ calls: [{ name: "orders__tag", input: { id } }] });
    const model = (request) => {
      if (request.prompt === "Tag.") return [tag(3), tag(4)][request.turn - 1] ?? lastResult(request);
      const delegation = { calls: [{ name: "delegate__child", input: { query: "Tag." } }] };
      return [tag(2), delegation][request.turn - 1] ?? request.results.at(-1).output;
    };
    const expert = (key, rest) => ({ key, instruction: "Work.", tools: ["orders.*"], ...rest });
    const { host, run, ran } = await setUp(model, {
      envelope: { blastRadius: 3 },
      experts: [expert("parent", { delegates: ["child"] }), expert("child")],
    });
    const { output, runId } = await run(
      manifest([
        { id: "first", type: "sub-run", manifest: script("await sdk.orders.tag({ id: 1 })") },
        prompt("then", "Go.", { expert: "parent" }),
      ]),
    );
    expect(ran).toEqual(["orders.tag 1", "orders.tag 2", "orders.tag 3"]);
    expect(output).toContain("Denied by envelope.blastRadius");
    expect((await host.trace(runId)).calls.at(-1)).toMatchObject({
      tool: "delegate__child",
      calls: [{ output: { id: 3 } }, { decisions: [{ decision: "deny", rule: "envelope.blastRadius" }] }],
    });
  });

  test("a rate cap frees its places as its period passes", async () => {
    const { host } = await setUp(undefined, { envelope: { rate: { calls: 2, per: "1h" } } });
    const open = await host.openRun();
    const codeOf = async () => (await open.call("orders.get", { id: 1 })).error?.code;
    expect([await codeOf(), await codeOf(), await codeOf()]).toEqual([undefined, undefined, "DENIED"]);
    using _later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_600_001);
    expect(await codeOf()).toBeUndefined();
  });
});

test("input and output are validated, by zod or by JSON Schema", async () => {
  const schema = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
  const wrong = (name, output) => ({ name, kind: "read", input: schema, output, run: () => ({ id: "x" }) });
  const { run, ran } = await setUp(undefined, {}, [
    wrong("orders.a", schema),
    wrong("orders.b", z.object({ id: z.int() })),
  ]);
  const { output, events } = await run(
    script(`${attempt} const { get, a, b } = sdk.orders;
      return Promise.all([get({ id: "1" }), a({}), a({ id: 1 }), b({ id: 1 })].map((call) => attempt(call)));`),
  );
  expect(output).toEqual(["INVALID_ARGUMENTS", "INVALID_ARGUMENTS", "INVALID_OUTPUT", "INVALID_OUTPUT"]);
  expect([ran, ofType(events, "tool.started").length]).toEqual([[], 2]);
});
