import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { memoryStore } from "@reins/store-memory";
import { assertReplays } from "@reins/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { systemClock } from "../../packages/engine/src/context/clock.ts";
import { project } from "../support/cli.ts";
import { manifest, ofType, prompt, testHost } from "../support/host.ts";
import { day, loop, timedHost, wait } from "./support.ts";

const sleeper = (fields) => manifest([wait("pause", fields), prompt("next", "go")]);

test("a timer's deadline is recorded once, and the run is due from then on", async () => {
  const { host, run, resume, after, prompts } = await timedHost();
  const { runId, ...first } = await run(sleeper({ for: "30d" }));
  expect(first).toMatchObject({ status: "suspended", reason: "timer", until: day(30), waits: [{ stepId: "pause" }] });
  expect(await host.runs()).toMatchObject([{ dueAt: day(30) }]);

  expect(await after("29d")).toEqual([]);
  expect(await resume(runId)).toMatchObject({ reason: "timer", until: day(30) });
  expect(await after(86_399_999)).toEqual([]);
  expect(prompts()).toEqual([]);
  expect(await after(1)).toMatchObject([{ status: "completed", output: "<go>" }]);
  expect(ofType(await Array.fromAsync(host.events(runId)), "wait.started")).toHaveLength(1);
  expect(await host.get(runId)).not.toHaveProperty("waits");
  expect((await host.trace(runId)).waits).toMatchObject([{ path: "pause", until: day(30), endedAt: day(30) }]);
});

test("`until` takes a variable, does not wait for the past, and fails on a time with no offset", async () => {
  const { run } = await timedHost();
  const agent = { ...sleeper({ until: "{{ at }}" }), variables: { at: { type: "string" } } };
  const until = (at) => run(agent, { variables: { at } });
  expect(await until("2030-01-02T01:00+01:00")).toMatchObject({ until: day(1) });
  expect(await until("2029-01-01T00:00:00Z")).toMatchObject({ status: "completed" });
  expect((await until("2030-01-02T00:00:00")).error.message).toContain("has no offset");
});

test.each([
  [{}, "exactly one of"],
  [{ for: "1d", signal: "x" }, "exactly one of"],
  [{ for: "1d", timeout: "1d" }, "Only a wait for a `signal`"],
  [{ for: "3M" }, "minutes or months"],
  [{ until: "2030-01-01" }, "no time of day"],
  [{ signal: "a b" }, "signal's name"],
  [{ signal: "x", timeoutMs: 5 }, "does not limit a wait"],
])("a wait with %j is refused before the run starts", async (fields, message) => {
  const { host } = await timedHost();
  await expect(host.run(sleeper(fields))).rejects.toThrow(message);
  expect(await host.runs()).toEqual([]);
});

test("a short timer is waited for in the process, and counts against no time limit", async () => {
  const { run } = await testHost();
  const inner = { id: "inner", type: "sub-run", timeoutMs: 400, manifest: sleeper({ for: "600ms" }) };
  const { events, ...result } = await run(manifest([inner]), { budget: { maxDurationMs: 550 } });
  expect(result).toMatchObject({ status: "completed" });
  const [ended] = ofType(events, "wait.ended");
  expect(Date.parse(ended.time)).toBeGreaterThanOrEqual(Date.parse(ended.wait.until));
});

test("an interrupted sleep keeps its deadline, and a cancellation ends one", async () => {
  const { host, clock } = await timedHost({ limits: { maxSleepMs: 60_000 } });
  const first = await host.run(sleeper({ for: "50s" }), { runId: "r", budget: { maxDurationMs: 1000 } });
  await expect.poll(async () => (await host.get("r")).waits).toHaveLength(1);
  clock.advance("30s");
  first.interrupt();
  expect(await first.result()).toMatchObject({ reason: "interrupted" });
  const [second] = await host.recover();
  clock.advance("20s");
  expect(await second.result()).toMatchObject({ status: "completed" });

  const other = await host.run(sleeper({ for: "50s" }));
  await expect.poll(async () => (await host.get(other.id)).waits).toHaveLength(1);
  await other.cancel();
  expect(await other.result()).toMatchObject({ status: "cancelled" });
});

test("the system's clock waits out a timer that is too long for Node's", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const ring = vi.fn();
  systemClock.at(Date.now() + 2 ** 31 + 1000, ring);
  vi.advanceTimersByTime(2 ** 31 + 999);
  expect(ring).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(ring).toHaveBeenCalledOnce();
});

test("the passes of a concurrent loop sleep together, and each goes on at its own time", async () => {
  const { run, after, prompts } = await timedHost();
  const steps = [wait("pause", { for: "{{ item }}" }), prompt("next", "{{ item }}")];
  const first = await run(loop(["3d", "1d", "2d"], steps, { concurrency: 2 }));
  expect(first).toMatchObject({ until: day(1), waits: { length: 3 } });
  expect(await after("1d")).toMatchObject([{ until: day(2), waits: { length: 2 } }]);
  expect(prompts()).toEqual(["1d"]);
  expect(await after("9d")).toMatchObject([{ output: ["<3d>", "<1d>", "<2d>"] }]);
});

test("a replay, a fork and a dry run wait for nothing, and a replay sees a changed wait", async () => {
  const { host, run, after } = await timedHost();
  const { runId } = await run(sleeper({ for: "3d" }));
  await assertReplays(host, runId);
  await after("3d");
  await assertReplays(host, runId);
  expect((await host.replay(runId, { manifest: sleeper({ for: "4d" }) })).difference).toMatchObject({
    stepId: "pause",
  });
  expect(await (await host.fork(runId, { from: "next" })).result()).toMatchObject({ status: "completed" });
  expect(await (await host.fork(runId, { from: "pause" })).result()).toMatchObject({ until: day(6) });

  expect(await run(sleeper({ for: "3d" }), { dryRun: true })).toMatchObject({ output: { output: "<go>" } });
  expect((await run(sleeper({ signal: "paid" }), { dryRun: true })).output.endedEarly).toContain("paid");
});

test("an exported run keeps its deadline and its signals", async () => {
  const here = await timedHost();
  const { runId } = await here.run(manifest([wait("pause", { for: "3d" }), wait("paid", { signal: "paid" })]));
  await here.host.signal(runId, "paid", 7);
  const file = join(project(), "run.jsonl");
  writeFileSync(file, (await Array.fromAsync(here.host.export(runId))).join(""));

  const there = await timedHost();
  expect(await there.host.import(file)).toMatchObject({ dueAt: day(3), waits: [{ until: day(3) }] });
  expect(await there.after("2d")).toEqual([]);
  expect(await there.after("1d")).toMatchObject([{ output: 7 }]);
});

test.each([true, false])("recover takes up what is due, a few at a time (the store has `due`: %s)", async (hasDue) => {
  const store = memoryStore();
  const list = vi.fn(store.list);
  let going = 0;
  let most = 0;
  function onEvent({ type }) {
    if (type === "run.resumed") most = Math.max(most, ++going);
    if (type === "run.completed") going--;
  }
  const { host, run, clock } = await timedHost({
    store: { ...store, list, due: hasDue ? store.due : undefined },
    onEvent,
  });
  // More than the first page of due runs.
  const count = hasDue ? 300 : 10;
  for (let made = 0; made < count; made++) await run(manifest([wait("pause", { for: "1d" })]));
  await run(sleeper({ for: "2d" }));
  clock.advance("1d");

  list.mockClear();
  expect(await host.recover({ signal: AbortSignal.abort() })).toEqual([]);
  const results = await Promise.all((await host.recover({ concurrency: 3 })).map((each) => each.result()));
  expect(results.filter(({ status }) => status === "completed")).toHaveLength(count);
  expect(results).toHaveLength(count);
  expect(most).toBe(3);
  expect(list.mock.calls.length > 0).toBe(!hasDue);
});
