import { memoryStore } from "@reins/store-memory";
import { expect, test, vi } from "vitest";
import { fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const delegate = (key, query = "go") => ({ name: `delegate__${key}`, input: { query } });
const led = manifest([prompt("a", "x", { expert: "lead" })]);
const team = (lead, aide) => [
  { key: "lead", instruction: "lead", delegates: ["aide"], tools: lead },
  { key: "aide", instruction: "aide", tools: aide },
];
function script({ instructions, turn, results }) {
  // The facts of the workspace follow an Expert's instruction, if it has file tools.
  const [expert] = instructions.split("\n");
  if (turn > 1) return `${expert} got ${JSON.stringify(results[0].output ?? results[0].error)}`;
  return { calls: [expert === "lead" ? delegate("aide") : { name: "pay", input: {} }] };
}
const workspace = import.meta.dirname;

test("a delegate goes on from its pending call in another host, and is not asked again", async () => {
  const pay = vi.fn(() => 7);
  const options = { workspace, store: memoryStore(), actions: [{ name: "pay", kind: "write", run: pay }] };
  const { runId, approvals } = await (await testHost(script, { ...options, experts: team(["pay"], ["pay"]) })).run(led);
  // The Experts are pinned with the run, so the next host need not have them.
  const next = await testHost(script, options);
  await next.host.approve(approvals[0].id);
  const { output, events } = await next.resume(runId);
  expect(output).toBe('lead got "aide got 7"');
  expect([pay.mock.calls.length, next.model.requests.length]).toEqual([1, 2]);
  expect(ofType(events, "tool.started")).toMatchObject([{ parentId: runId, childId: `${runId}/a/turn[1]/call[0]` }]);
});

test("a delegate gets no tool that its parent lacks, and is told so", async () => {
  const pay = vi.fn();
  const options = {
    workspace,
    policy: fullAuto,
    actions: [{ name: "pay", kind: "write", run: pay }],
    experts: team(["read"], ["read", "pay"]),
  };
  const { run, model } = await testHost(script, options);
  const { events } = await run(led);
  expect(model.requests[1].tools).toEqual(["read"]);
  expect(ofType(events, "notice")[0].message).toContain("does not get pay");
  expect(pay).not.toHaveBeenCalled();
});

const hydra = [{ key: "lead", instruction: "lead", delegates: ["lead"] }];
const threeMore = ({ turn }) =>
  turn === 1 ? { calls: ["a", "b", "c"].map((query) => delegate("lead", query)) } : "done";

test("delegates that keep delegating stop at the depth limit, and run together within the host's concurrency", async () => {
  let active = 0;
  let most = 0;
  const counted = async (request) => {
    most = Math.max(most, ++active);
    await new Promise((resolve) => setTimeout(resolve, 20));
    active--;
    return threeMore(request);
  };
  const { status, events } = await (
    await testHost(counted, { workspace, experts: hydra, limits: { maxDepth: 3 } })
  ).run(led);
  expect([status, ofType(events, "task.started").length, most]).toEqual(["completed", 1 + 3 + 9 + 27, 8]);
  expect(ofType(events, "tool.completed").filter(({ error }) => error?.code === "DEPTH_LIMIT")).toHaveLength(81);
});

test("all descendants draw on the root's budget", async () => {
  const usage = { inputTokens: 50, outputTokens: 50, totalTokens: 100 };
  const { run, model } = await testHost((request) => ({ ...threeMore(request), usage }), { workspace, experts: hydra });
  expect((await run(led, { budget: { maxTotalTokens: 1000 } })).reason).toBe("budget");
  expect(model.requests).toHaveLength(10);
});

test("cancelling the root stops every descendant", async () => {
  const { host, model } = await testHost((request) => (request.prompt === "x" ? threeMore(request) : { stall: true }), {
    workspace,
    experts: hydra,
  });
  const run = await host.run(led);
  await vi.waitFor(() => expect(model.requests).toHaveLength(4), 10_000);
  await run.cancel();
  expect(model.requests.slice(1).map(({ signal }) => signal.aborted)).toEqual([true, true, true]);
});

test("a runtime that an Expert does not declare is refused, with those that it does", async () => {
  const { host } = await testHost();
  const expert = { key: "e", instruction: "x", runtime: ["native", "codex"] };
  await expect(host.runExpert(expert, "q", { runtime: "cursor" })).rejects.toThrow(
    /does not work on cursor.*native, codex/,
  );
});
