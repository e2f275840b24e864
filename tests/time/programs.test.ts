import { assertReplays } from "@reins/testkit";
import { expect, test } from "vitest";
import { manifest } from "../support/host.ts";
import { day, program, timedHost } from "./support.ts";

test("a model's program sleeps and waits for a signal, sees the time pass, and replays", async () => {
  const code = `await sleep("3d");
    await sleep({ until: "${day(4)}" });
    return [new Date(), await waitFor("paid", { timeout: "1d" }), await waitFor("paid")];`;
  const script = ({ results }) =>
    results[0] ? JSON.stringify(results[0].output) : { calls: [{ name: "run_code", input: { code } }] };
  const { host, run, after, model } = await timedHost({ script });
  const { runId, ...first } = await run(manifest([{ id: "ask", type: "prompt", prompt: "Go.", mode: "code" }]));
  expect(first).toMatchObject({ reason: "timer", until: day(3) });
  expect(await after("3d")).toMatchObject([{ until: day(4) }]);
  expect(await after("1d")).toMatchObject([{ reason: "signal", until: day(5) }]);
  await after("1d");
  await host.signal(runId, "paid", 7);
  const [{ output }] = await after(0);
  expect(JSON.parse(output)).toEqual([day(4), { timedOut: true }, 7]);
  expect(model.requests).toHaveLength(2);
  await assertReplays(host, runId);
  expect((await host.trace(runId)).calls[0].waits).toHaveLength(4);
});

test.each([
  ["12h", "signal"],
  ["36h", "one day"],
])(
  "a race that is resumed late has the winner that it would have had on time: a signal after %s",
  async (delay, winner) => {
    const { host, run, clock, after } = await timedHost();
    const racers = 'sleep("2d").then(() => "two days"), sleep("1d").then(() => "one day"), waitFor("x")';
    const { runId } = await run(manifest([program(`return Promise.race([${racers}])`)]));
    clock.advance(delay);
    await host.signal(runId, "x", "signal");
    expect(await after("9d")).toMatchObject([{ output: winner }]);
    await assertReplays(host, runId);
  },
);

test("a signal cuts into a sleep in the process, and the race's loser holds nothing up", async () => {
  const { host } = await timedHost({ limits: { maxSleepMs: 60_000 } });
  const race = program('return Promise.race([sleep("50s"), waitFor("x"), waitFor("y", { timeout: "1d" })])');
  const run = await host.run(manifest([race, { id: "gate", type: "approval", prompt: "?" }]));
  await expect.poll(async () => (await host.get(run.id)).waits, { timeout: 20_000 }).toHaveLength(3);
  await host.signal(run.id, "x");
  expect(await run.result()).toMatchObject({ reason: "approval" });
  const detail = await host.get(run.id);
  expect([detail.attempts, detail.waits, detail.dueAt]).toEqual([1, undefined, undefined]);
  await host.signal(run.id, "y");
  expect(await host.recover()).toEqual([]);
});

test("a bad argument is an error that the program can catch", async () => {
  const { host, run } = await timedHost();
  const code = `const tries = [() => sleep("1mo"), () => sleep(), () => sleep(NaN), () => waitFor("x", "1d"), () => waitFor("x", { timeoutMs: 5 })];
    return Promise.all(tries.map(async (attempt) => { try { await attempt() } catch (error) { return error.code ?? error.name } }))`;
  const { runId, output } = await run(manifest([program(code)]));
  expect(output).toEqual([...Array(3).fill("INVALID_ARGUMENTS"), "TypeError", "TypeError"]);
  await assertReplays(host, runId);
});
