import { createHost } from "@reins/host";
import { fileStore } from "@reins/store-file";
import { memoryStore } from "@reins/store-memory";
import { crashSweep, scriptedModel } from "@reins/testkit";
import { expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { harnessName, scriptedHarness } from "../support/harness.ts";
import { manifest, prompt } from "../support/host.ts";
import { as, calls, dollarReply, midnight, profile, quotaHost, start, usage } from "./support.ts";

const daily = (limits, per = "tenant") => [{ per, period: "1d", ...limits }];

test.each([
  ["memory", () => memoryStore()],
  ["files", () => fileStore(project())],
])("in %s, a run waits at its tenant's quota, and goes on when the period turns", async (_name, open) => {
  const { run, recover, clock, model, host } = await quotaHost(daily({ maxCostUsd: 2 }), { store: open() });
  const stopped = await run(calls(3), as("acme"));
  expect(stopped).toMatchObject({ status: "suspended", reason: "quota", until: midnight, usage: { costUsd: 2 } });
  expect(stopped.message).toContain(`the tenant "acme" is used up until ${midnight}: maxCostUsd is 2`);
  expect((await host.get(stopped.runId)).dueAt).toBe(midnight);
  expect(await run(calls(1), as("other"))).toMatchObject({ status: "completed" });
  expect(await recover()).toEqual([]);

  clock.advanceTo(midnight);
  expect(await recover()).toMatchObject([{ status: "completed", usage: { costUsd: 3 } }]);
  expect(model.requests).toHaveLength(4);
  expect(await host.forTenant("acme").quotas()).toMatchObject([{ used: { costUsd: 1 }, waiting: 0 }]);
});

test("each principal has a counter, the host has one, and a tenant sees only its own", async () => {
  const quotas = [...daily({ maxCostUsd: 1 }, "principal"), ...daily({ maxCostUsd: 3 }, "host")];
  const { run, host } = await quotaHost(quotas);
  const statuses = [];
  for (const who of [as("a", "x"), as("a", "x"), as("a", "y"), as("b", "x"), as("b", "y")]) {
    const { status, message } = await run(calls(1), who);
    statuses.push(message?.match(/of the (\w+)/)[1] ?? status);
  }
  expect(statuses).toEqual(["completed", "principal", "completed", "completed", "host"]);
  expect((await host.quotas())[0]).toMatchObject({ per: "host", used: { costUsd: 3 }, reserved: { costUsd: 0 } });
  expect(await host.forTenant("a").quotas()).toMatchObject([
    { tenant: "a", principal: { id: "x" }, used: { costUsd: 1 }, waiting: 1, resetsAt: midnight },
    { tenant: "a", principal: { id: "y" }, used: { costUsd: 1 }, waiting: 0 },
  ]);
});

test("with two periods, a run waits for the longer that is used up", async () => {
  const quotas = [{ per: "tenant", period: "1h", maxTotalTokens: 110 }, ...daily({ maxTotalTokens: 220 })];
  const { run, recover, clock } = await quotaHost(quotas);
  expect(await run(calls(3))).toMatchObject({ until: "2030-01-01T07:00:00.000Z" });
  clock.advance("1h");
  expect(await recover()).toMatchObject([{ reason: "quota", until: midnight }]);
});

test("a run goes on when its quota is raised, by a function or in a new configuration, or removed", async () => {
  const store = memoryStore();
  let maxCostUsd = 1;
  const first = await quotaHost(({ tenant }) => (tenant === "acme" ? daily({ maxCostUsd }) : []), { store });
  await first.run(calls(4), as("acme"));
  expect(await first.run(calls(2), as("free"))).toMatchObject({ status: "completed" });
  maxCostUsd = 2;
  expect(await first.recover()).toMatchObject([{ reason: "quota", usage: { costUsd: 2 } }]);
  const raised = await quotaHost(daily({ maxCostUsd: 3 }), { store });
  expect(await raised.recover()).toMatchObject([{ reason: "quota", usage: { costUsd: 3 } }]);
  const removed = await quotaHost(undefined, { store });
  expect(await removed.recover()).toMatchObject([{ status: "completed" }]);
});

test("a run that waits for an approval too is still woken for its quota", async () => {
  const { run, recover, clock, model } = await quotaHost(daily({ maxCostUsd: 1 }));
  await run(calls(1));
  const steps = [{ id: "sign", type: "approval", prompt: "Sure?", when: "item == 1" }, prompt("ask", "Go")];
  const loop = { id: "each", type: "loop", loop: { source: "items", concurrency: 2 }, steps };
  const variables = { items: { type: "array", value: [1, 2] } };
  expect(await run(manifest([loop], { variables }))).toMatchObject({ reason: "approval" });
  clock.advance("1d");
  expect(await recover()).toMatchObject([{ reason: "approval" }]);
  expect(model.requests).toHaveLength(2);
});

test.each([
  ["throws", () => Promise.reject(new Error("No database.")), "No database."],
  ["gives nothing", () => undefined, "expected array"],
  ["misspells a limit", () => daily({ maxCost: 1 }), "maxCost"],
])("a function that %s fails the run before any call", async (_name, quotas, cause) => {
  const { run, model } = await quotaHost(quotas);
  const { error } = await run(calls(1));
  expect(error).toMatchObject({ code: "QUOTA_UNKNOWN", message: expect.stringContaining(cause) });
  expect(model.requests).toEqual([]);
});

test.each([
  [[{ per: "tenant", maxCostUsd: 1 }], "needs a period"],
  [[{ per: "tenant", period: "1d" }], "needs maxCostUsd"],
  [[{ per: "tenant", period: "1M", maxCostUsd: 1 }], "duration"],
  [[{ per: "user", concurrentRuns: 1 }], "tenant"],
])("the configuration %j is refused", async (quotas, cause) => {
  await expect(createHost({ store: "memory:", quotas })).rejects.toThrow(cause);
});

test("a store that keeps no values is refused by name", async () => {
  const store = { ...memoryStore(), setValue: undefined };
  await expect(createHost({ store, quotas: daily({ maxCostUsd: 1 }) })).rejects.toThrow(
    "`quotas` needs a store that keeps named values",
  );
});

test("a cost quota refuses an unpriced model, and a token quota takes it", async () => {
  const model = scriptedModel(() => dollarReply);
  const options = { models: { default: model } };
  const fixed = await quotaHost(daily({ maxCostUsd: 1 }), options);
  await expect(fixed.run(calls(1))).rejects.toThrow("scripted/model has no price");
  const byFunction = await quotaHost(() => daily({ maxCostUsd: 1 }), options);
  expect(await byFunction.run(calls(1))).toMatchObject({ error: { code: "MODEL_UNPRICED" } });
  expect(model.requests).toEqual([]);
  const tokens = await quotaHost(daily({ maxTotalTokens: 1000 }), options);
  expect(await tokens.run(calls(1))).toMatchObject({ status: "completed" });
});

test("a call whose input is more than the whole quota fails, and one that only might be goes ahead", async () => {
  const { run, model } = await quotaHost(daily({ maxTotalTokens: 90 }));
  const { error } = await run(calls(1, "word ".repeat(200)));
  expect(error).toMatchObject({ code: "QUOTA_TOO_SMALL", message: expect.stringContaining("maxTotalTokens is 90") });
  expect(model.requests).toEqual([]);
  expect(await run(calls(1))).toMatchObject({ status: "completed" });
});

test("a refused request gives its reservation back, and a reply with no answer is counted", async () => {
  const replies = [{ status: 400 }, { text: "", finishReason: "other", usage }, dollarReply];
  const { run, used } = await quotaHost(daily({ maxCostUsd: 2 }), { script: () => replies.shift() });
  expect(await run(calls(1))).toMatchObject({ status: "failed" });
  expect(await run(calls(1))).toMatchObject({ status: "completed", usage: { costUsd: 2 } });
  expect(await used()).toMatchObject({ costUsd: 2 });
});

test("a summary is counted", async () => {
  const model = scriptedModel(() => ({ text: "Yes.", usage: { outputTokens: 100 } }));
  const models = { default: { model, ...profile, contextWindow: 8000 } };
  const { host, used } = await quotaHost(daily({ maxCostUsd: 100 }), { models });
  const hasSummary = () => model.requests.some(({ instructions }) => instructions.startsWith("Summarise"));
  const expert = { key: "talker", instruction: "Talk." };
  for (let earlier: string | undefined; !hasSummary(); ) {
    const result = await (await host.runExpert(expert, "words ".repeat(500), { continue: earlier })).result();
    expect(result.status).toBe("completed");
    earlier = result.runId;
  }
  expect(await used()).toMatchObject({ costUsd: model.requests.length });
});

const harnessUsage = { ...usage, totalTokens: 110 };
const team = [
  { key: "lead", instruction: "Lead.", delegates: ["helper"], runtime: [harnessName] },
  { key: "helper", instruction: "Help.", runtime: ["native"] },
];

function onHarness(script, quotas) {
  const harness = Object.assign(scriptedHarness(script), { modelOf: () => "robot" });
  const model = scriptedModel(() => dollarReply);
  const models = { default: { model, ...profile }, robot: { id: "acme/robot", ...profile } };
  return quotaHost(quotas, { runtimes: { [harnessName]: harness }, models, experts: team });
}

test("a harness and its delegates share the quota, without waiting for each other's reservations", async () => {
  const ask = ["delegate__helper", { query: "Help" }];
  const script = (results) => ({
    usage: harnessUsage,
    ...(results.length < 4 ? { calls: [ask, ask] } : { text: "Done." }),
  });
  const { host, used, clock, recover } = await onHarness(script, daily({ maxCostUsd: 3 }));
  const run = await host.runExpert("lead", "Go", { runtime: harnessName });
  expect(await run.result()).toMatchObject({ reason: "quota", usage: { costUsd: 3 } });
  expect(await used()).toMatchObject({ costUsd: 3 });
  clock.advance("1d");
  expect(await recover()).toMatchObject([{ reason: "quota", usage: { costUsd: 6 } }]);
  clock.advance("1d");
  expect(await recover()).toMatchObject([{ status: "completed", usage: { costUsd: 7 } }]);
});

test("a harness that answers with an unpriced model is stopped", async () => {
  const { host } = await onHarness(() => ({ text: "Done.", model: "another" }), daily({ maxCostUsd: 3 }));
  const run = await host.runExpert("lead", "Go", { runtime: harnessName });
  expect(await run.result()).toMatchObject({ error: { code: "MODEL_UNPRICED" } });
});

test("a replay uses nothing, a fork only what it adds, and pruning resets nothing", async () => {
  const store = memoryStore();
  const { run, host, used, clock } = await quotaHost(daily({ maxCostUsd: 3 }), { store });
  const { runId } = await run(calls(2));
  await (await host.fork(runId, { from: "s1" })).result();
  const waiting = await run(calls(1));
  for (const id of [runId, waiting.runId]) expect(await host.replay(id)).toMatchObject({ matches: true });

  await host.cancel(waiting.runId);
  expect(await host.prune({ olderThanMs: 0 })).toHaveLength(3);
  expect(await used()).toMatchObject({ costUsd: 3 });
  clock.advance("1d");
  await host.prune({ olderThanMs: 0 });
  expect(await store.listValues()).toEqual([]);
});

test("a dry run is counted, waits, and needs a price, since its calls are billed", async () => {
  const { run, used, clock, recover } = await quotaHost(daily({ maxCostUsd: 2 }));
  expect(await run(calls(3), { dryRun: true })).toMatchObject({ reason: "quota" });
  expect(await used()).toMatchObject({ costUsd: 2 });
  clock.advance("1d");
  expect(await recover()).toMatchObject([{ status: "completed", output: { dryRun: true } }]);

  const unpriced = await quotaHost(daily({ maxCostUsd: 1 }), { models: { default: scriptedModel(() => "Yes.") } });
  await expect(unpriced.run(calls(1), { dryRun: true })).rejects.toThrow("has no price");
});

test("calls that are cancelled before they give their usage still use a quota up", async () => {
  const { host, run, model } = await quotaHost(daily({ maxTotalTokens: 2000 }), {
    script: () => new Promise(() => {}),
  });
  const long = calls(1, "word ".repeat(800));
  for (const count of [1, 2]) {
    const started = await host.run(long);
    await expect.poll(() => model.requests).toHaveLength(count);
    await host.cancel(started.id);
    await started.result();
  }
  const [{ used }] = await host.quotas();
  expect(used.totalTokens / 1000).toBeCloseTo(2, 0);
  expect(await run(long)).toMatchObject({ reason: "quota" });
});

test("with no quota, a run touches no value", async () => {
  const touched = [];
  const spies = ["getValue", "listValues", "setValue"].map((name) => [name, async () => void touched.push(name)]);
  const { run } = await quotaHost([], { store: { ...memoryStore(), ...Object.fromEntries(spies) } });
  expect(await run(calls(2))).toMatchObject({ status: "completed" });
  expect(touched).toEqual([]);
});

test("wherever a run crashes, the counter ends with exactly what its journal holds, lost calls included", async () => {
  const quotas = daily({ maxCostUsd: 100, concurrentRuns: 1 });
  const models = { default: { model: scriptedModel(() => dollarReply), ...profile } };
  const stores = [];
  const clock = { now: () => Date.parse(start), at: () => () => {} };
  const { crashes } = await crashSweep({
    store: () => stores[stores.push(memoryStore()) - 1],
    host: (store) => createHost({ store, models, quotas, clock }),
    start: (host, runId) => host.run(calls(3), { runId }),
  });
  expect(crashes).toBeGreaterThan(8);
  for (const store of stores) {
    const { used, host } = await quotaHost(quotas, { store });
    const [{ id }] = await host.runs();
    const records = (await store.read(id)).join("\n");
    const lostAt = records.indexOf('"model.unreported"');
    // A lost call counts as the largest before it, or as its input: "Go" in its message is 57 bytes, and free.
    const isFirst = lostAt < records.indexOf('"model.completed"');
    const lost = lostAt < 0 ? [0, 0] : isFirst ? [0, 15] : [1, 110];
    expect(await used()).toEqual({ costUsd: 3 + lost[0], totalTokens: 330 + lost[1], concurrentRuns: 0 });
  }
});
