import { setTimeout as delay } from "node:timers/promises";
import { openHost } from "@reins/host";
import { scriptedModel } from "@reins/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { command, project } from "../support/cli.ts";
import { manifest, prompt } from "../support/host.ts";
import { soon, world } from "./support.ts";

const nap = { id: "nap", type: "wait", for: "1d" };
const napThenAsk = manifest([nap, prompt("ask", "Awake?")]);

/** A scripted model that answers only once it is let go. */
function heldModel() {
  const released = Promise.withResolvers<string>();
  const model = scriptedModel(() => released.promise);
  return { models: { default: model }, requests: model.requests, release: () => released.resolve("Yes.") };
}

test("due runs are woken a bounded number at a time", async () => {
  const { models, requests, release } = heldModel();
  const { daemon, clock, ids } = world({ models });
  const { host } = await daemon({}, { concurrency: 3 });
  for (let count = 0; count < 10; count++) await (await host.run(napThenAsk)).result();

  clock.advance("1d");
  await expect.poll(() => requests.length, soon).toBe(3);
  await delay(300);
  expect(requests).toHaveLength(3);
  release();
  await expect.poll(() => ids("completed"), soon).toHaveLength(10);
});

test("a run that cannot be resumed is tried ever more slowly, and holds up no other", async () => {
  const { daemon, open, store, clock, ids, log } = world();
  const host = await open();
  for (const runId of ["bad", "good"]) await (await host.run(manifest([nap]), { runId })).result();
  clock.advance("1d");

  const read = async (id, ...rest) => (id === "bad" ? ["not JSON"] : store.read(id, ...rest));
  await daemon({ store: { ...store, read } }, { concurrency: 1 });
  await expect.poll(() => ids("completed"), soon).toEqual(["good"]);
  await delay(700);
  expect([1, 2]).toContain(log.filter((line) => line.startsWith("Run bad will be tried again.")).length);
});

test("a daemon outlasts a store that is away", async () => {
  const { daemon, store, clock, ids, log } = world();
  let isAway = true;
  const due = async (filter) => (isAway ? Promise.reject(new Error("No connection.")) : store.due(filter));
  const { host } = await daemon({ store: { ...store, due } });
  await (await host.run(manifest([nap]))).result();
  clock.advance("1d");
  await expect.poll(() => log.join(), soon).toContain("No connection.");
  isAway = false;
  await expect.poll(() => ids("completed"), soon).toHaveLength(1);
});

test("what a stopping daemon interrupts goes on in the next, and what a person interrupts does not", async () => {
  const { models, requests, release } = heldModel();
  const { daemon, open, clock, ids } = world({ models });
  const person = await open();
  const first = await daemon();
  for (const runId of ["woken", "taken-over"]) await (await person.run(napThenAsk, { runId })).result();
  await first.host.run(manifest([prompt("ask", "Hello?")]), { runId: "submitted" });
  clock.advance("1d");
  await expect.poll(() => requests.length, soon).toBe(3);
  await first.host.close();

  const takenOver = await person.resume("taken-over");
  await expect.poll(() => requests.length, soon).toBe(4);
  takenOver.interrupt();
  await takenOver.result();

  release();
  await daemon();
  await expect.poll(() => ids("completed"), soon).toEqual(["submitted", "woken"]);
  await delay(300);
  expect(await ids("suspended")).toEqual(["taken-over"]);
});

test("a run whose process keeps dying is left to rest, and one whose process died once is not", async () => {
  const { daemon, store, open, ids } = world();
  const host = await open();
  for (const runId of ["fatal", "unlucky"]) {
    await (await host.run(manifest([nap]), { runId })).result();
    const lease = await store.acquire(runId, { holder: "gone", ttlMs: 1 });
    const { length } = await store.get(runId);
    await store.append(lease, { position: length, records: [], state: { status: "running", pending: [] } });
  }
  for (let fence = 100; fence < 120; fence++) await store.post("fatal", `crash:${fence}`, String(Date.now()));

  await daemon();
  await expect.poll(() => ids("suspended"), soon).toEqual(["unlucky"]);
  await delay(300);
  expect(await ids("running")).toEqual(["fatal"]);
});

test("runs that a person interrupted long ago are not read at every poll, and are taken up once they move on", async () => {
  const { models, requests, release } = heldModel();
  const { daemon, open, store, clock, ids } = world({ models });
  const person = await open();
  const run = await person.run(manifest([prompt("ask", "Hello?"), nap]));
  await expect.poll(() => requests.length, soon).toBe(1);
  run.interrupt();
  await run.result();

  let sweeps = 0;
  const read = vi.fn(store.read);
  async function due(filter) {
    sweeps++;
    return (await store.due(filter)).map((each) => ({ ...each, updatedAt: each.updatedAt - 3_600_000 }));
  }
  await daemon({ store: { ...store, read, due } });
  await expect.poll(() => sweeps, soon).toBeGreaterThan(2);
  expect(read).toHaveBeenCalledTimes(1);

  release();
  expect(await (await person.resume(run.id)).result()).toMatchObject({ reason: "timer" });
  clock.advance("1d");
  await expect.poll(() => ids("completed"), soon).toEqual([run.id]);
});

test("with `compute: process`, a daemon hands a due run to a child process", async () => {
  const cwd = project({ "reins.config.yaml": { compute: "process", limits: { maxSleepMs: 0 } } });
  const host = await openHost({ cwd, workerCommand: [...command, "worker", "--stdio"] });
  onTestFinished(() => host.close());
  const steps = [{ id: "paid", type: "wait", signal: "payment" }];
  const { runId } = await (await host.run(manifest(steps))).result();
  const log = [];
  await host.daemon({ log: (line) => log.push(line) });
  await host.signal(runId, "payment", 500);
  await expect.poll(() => log, { timeout: 45_000 }).toEqual([`Run ${runId}: taken.`, `Run ${runId}: completed.`]);
  expect(await host.get(runId)).toMatchObject({ attempts: 2, output: 500 });
});
