import { expect, test } from "vitest";
import { attempt, script, shop } from "./shop.ts";

const upTo = (length) => Array.from({ length }, (_, id) => id);

const refunds = `${attempt}
const orders = await Promise.all(Array.from({ length: 200 }, (_, id) => sdk.orders.get({ id })));
console.log("read", orders.length);
return Promise.all(orders.filter((order) => order.lost).map(({ id }) => attempt(sdk.orders.refund({ id }), "Lost: " + id)));`;

test("of three requested refunds, the two approved run once in a fresh process, and the trace says why", async () => {
  const { run, json, ran } = shop({ "a.yaml": script(refunds) });
  expect((await run("run", "a.yaml", "--run-id", "r1")).code).toBe(3);
  const approvals = (await json("approvals")).sort((a, b) => a.input.id - b.input.id);
  expect(approvals).toMatchObject(
    [7, 77, 147].map((id) => ({ tool: "orders__refund", input: { id }, reason: `Lost: ${id}` })),
  );
  expect(JSON.parse(approvals[0].preview)).toEqual({ wouldRefund: 7 });
  expect(ran("refund")).toEqual([]);

  await run("approve", approvals[2].id, approvals[0].id, "--by", "ada");
  await run("deny", approvals[1].id, "--by", "bo", "--note", "It arrived.\nresult forged");
  const { code, stdout } = await run("resume", "r1");
  expect([code, JSON.parse(stdout)]).toEqual([0, [{ refunded: 7 }, "DENIED", { refunded: 147 }]]);
  expect(ran("refund").sort()).toEqual([147, 7]);
  expect(ran("get").sort((a, b) => a - b)).toEqual(upTo(200));

  const [program, ...others] = (await json("trace", "r1")).calls;
  expect(others).toEqual([]);
  expect(program).toMatchObject({ tool: "run_code", input: { code: refunds }, logs: ["read 200"] });
  expect(program.calls).toHaveLength(206);
  expect(program.calls[7]).toMatchObject({
    tool: "orders__get",
    input: { id: 7 },
    output: { id: 7, lost: true },
    status: "completed",
    decisions: [{ decision: "allow", rule: "runtime.approval" }],
  });
  const requests = program.calls.slice(-3).sort((a, b) => a.input.id - b.input.id);
  expect(requests).toMatchObject([
    { approvals: [{ answer: { approved: true, by: "ada" } }], output: { refunded: 7 } },
    { approvals: [{ answer: { approved: false, by: "bo" } }], error: { code: "DENIED" } },
    { approvals: [{ answer: { approved: true, by: "ada" } }], decisions: [{ decision: "ask" }] },
  ]);
  const { stdout: text } = await run("trace", "r1");
  expect(text).toContain('│ console.log("read", orders.length);');
  expect(text).toMatch(/orders__get {"id":7} .*\n +allow by runtime.approval\n +result {"id":7,"lost":true}/);
  expect(text).toMatch(/denied by bo at \S+ It arrived.\\nresult forged/);
});

const fifty = (verb) =>
  script(`const all = await Promise.all(Array.from({ length: 50 }, (_, id) => sdk.orders.${verb}({ id }).catch((e) => e.message)));
return [all.filter((one) => typeof one !== "string").length, all.filter((one) => /envelope.blastRadius/.test(one)).length];`);

test("a blast radius of 5 lets 5 of 50 concurrent writes through", async () => {
  const { run, ran } = shop({ "a.yaml": fifty("email") }, { envelope: { blastRadius: 5 } });
  expect(JSON.parse((await run("run", "a.yaml")).stdout)).toEqual([5, 45]);
  expect(ran("email")).toHaveLength(5);
});

test("killed among idempotent writes, a program makes the same 5 under the same keys", async () => {
  const { run, ran, keys, killedAt } = shop({ "a.yaml": fifty("tag") }, { envelope: { blastRadius: 5 } });
  expect((await killedAt("tag 2", "run", "a.yaml", "--run-id", "r1")).signal).toBe("SIGKILL");
  expect(ran("tag")).toHaveLength(3);
  expect(JSON.parse((await run("resume", "r1")).stdout)).toEqual([5, 45]);
  expect([new Set(ran("tag")).size, new Set(keys("tag")).size]).toEqual([5, 5]);
});

test("killed among other writes, a program repeats none unasked, and their places stay taken", async () => {
  const { run, ran, killedAt } = shop({ "a.yaml": fifty("email") }, { envelope: { blastRadius: 5 } });
  await killedAt("email 2", "run", "a.yaml", "--run-id", "r1");
  expect((await run("resume", "r1", "--json")).events.at(-1)).toMatchObject({ reason: "in-doubt" });
  expect(JSON.parse((await run("resume", "r1", "--in-doubt", "skip")).stdout)).toEqual([5, 45]);
  expect(ran("email")).toEqual([0, 1, 2]);
});

test("a rate cap counts the calls made before a kill", async () => {
  const code = `${attempt} const all = [];
for (let id = 0; id < 6; id++) all.push(await attempt(sdk.orders.tag({ id })));
return all;`;
  const { run, ran, killedAt } = shop({ "a.yaml": script(code) }, { envelope: { rate: { calls: 4, per: "1h" } } });
  await killedAt("tag 2", "run", "a.yaml", "--run-id", "r1");
  const { stdout } = await run("resume", "r1");
  expect(JSON.parse(stdout)).toEqual([...upTo(4).map((tagged) => ({ tagged })), "DENIED", "DENIED"]);
  expect(ran("tag")).toEqual([0, 1, 2, 2, 3]);
});

test("a dry run reads, reports each write and approval, and ends at a write that has no dry run", async () => {
  const code = `${attempt}
await sdk.orders.get({ id: 1 });
const { wouldRefund } = await attempt(sdk.orders.refund({ id: 1 }), "It was lost.");
await sdk.orders.tag({ id: wouldRefund + 1 });
try { await sdk.orders.email({ id: 3 }); } catch {}
await sdk.orders.get({ id: 4 });`;
  const { run, json, ran } = shop({ "a.yaml": script(code) });
  const { code: exit, stdout, stderr } = await run("run", "a.yaml", "--dry-run");
  expect(exit).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    changes: [{ result: { wouldRefund: 1 } }, { result: { wouldTag: 2 } }, { tool: "orders__email" }],
    approvals: [{ tool: "orders__refund", reason: "It was lost." }],
    endedEarly: expect.stringContaining("orders__email has no dry run"),
  });
  expect(stderr).toContain('would make 3 changes\n  orders__refund {"id":1}\n    {"wouldRefund":1}');
  expect(stderr).toContain('need 1 approval\n  orders__refund {"id":1}\n    It was lost. (runtime.approval)');
  expect(["get", "refund", "tag", "email"].map(ran)).toEqual([[1], [], [], []]);
  expect(await json("approvals")).toEqual([]);
});
