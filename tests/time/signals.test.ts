import { quickJsIsolate } from "@reins/code-mode";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { assertReplays, crashSweep } from "@reins/testkit";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { served } from "../../packages/server/test/served.ts";
import { manifest } from "../support/host.ts";
import { day, loop, program, timedHost, wait } from "./support.ts";

const paid = (rest) => wait("paid", { signal: "payment", ...rest });

test("a signal's data is the output, and only its own name wakes the run", async () => {
  const { host, run, after } = await timedHost();
  const { runId, ...first } = await run(manifest([paid()]));
  expect(first).toMatchObject({ reason: "signal", waits: [{ signal: "payment" }] });
  expect(await host.signal(runId, "Payment", 1)).toMatchObject({ awaited: false });
  expect(await after("99d")).toEqual([]);
  expect(await host.signal(runId, "payment", { cents: 5 }, { id: "a" })).toMatchObject({ awaited: true, number: 0 });
  expect(await after(0)).toMatchObject([{ output: { cents: 5 } }]);
  await assertReplays(host, runId);

  expect(await host.signal(runId, "payment", 2, { id: "a" })).toMatchObject({ duplicate: true });
  await expect(host.signal(runId, "payment")).rejects.toMatchObject({ code: "RUN_FINISHED" });
});

test("when a signal was sent decides, not when the run is resumed, and a late one is kept", async () => {
  const { host, run, clock, after } = await timedHost();
  const both = manifest([
    paid({ timeout: "7d", includeInFinalOutput: true }),
    paid({ id: "again", timeout: "1d", includeInFinalOutput: true }),
  ]);
  const inTime = await run(both);
  const late = await run(both);
  expect(late).toMatchObject({ reason: "signal", until: day(7) });
  await host.signal(inTime.runId, "payment", "in time");
  clock.advance("7d");
  expect(await host.signal(late.runId, "payment", "late")).toMatchObject({ awaited: false });
  await after("1d");
  await after("1d");
  expect((await host.get(inTime.runId)).output).toEqual(["in time", { timedOut: true }]);
  expect((await host.get(late.runId)).output).toEqual([{ timedOut: true }, "late"]);
});

test("signals are taken in order and each once, however sending, repeating and resuming are mixed", async () => {
  const { host, run, after } = await timedHost();
  const bursts = fc.array(fc.array(fc.integer({ min: 0, max: 5 }), { maxLength: 4 }), { maxLength: 5 });
  const property = fc.asyncProperty(bursts, fc.constantFrom(1, 4), async (given, concurrency) => {
    const { runId } = await run(loop([0, 1, 2, 3, 4, 5], [paid()], { concurrency }));
    const byNumber = [];
    for (const burst of [...given, [0, 1, 2, 3, 4, 5]]) {
      const sent = await Promise.all(burst.map((id) => host.signal(runId, "payment", id, { id: String(id) })));
      for (const [at, { number, duplicate }] of sent.entries()) if (!duplicate) byNumber[number] = burst[at];
      await after(0);
    }
    expect(byNumber.toSorted()).toEqual([0, 1, 2, 3, 4, 5]);
    expect((await host.get(runId)).output).toEqual(byNumber);
  });
  await fc.assert(property, { seed: 20, numRuns: 25 });
});

test("a signal that lands between the run's last look and its suspension leaves it due", async () => {
  const store = memoryStore();
  async function append(lease, commit) {
    if (commit.state?.status === "suspended") await host.signal(lease.runId, "payment", "just now");
    return store.append(lease, commit);
  }
  const { host, run, after } = await timedHost({ store: { ...store, append } });
  expect(await run(manifest([paid()]))).toMatchObject({ reason: "signal" });
  expect(await after(0)).toMatchObject([{ output: "just now" }]);
});

test("bad signals are refused, and store nothing", async () => {
  vi.stubEnv("SIGNAL_TEST_KEY", "a-long-secret-value");
  onTestFinished(() => vi.unstubAllEnvs());
  const store = memoryStore();
  const { host, run } = await timedHost({ store, webhooks: { secretEnv: "SIGNAL_TEST_KEY" } });
  const { runId } = await run(manifest([paid()]));
  const circular = {};
  circular.self = circular;
  await expect(host.signal(runId, "payment", "x".repeat(262_144))).rejects.toMatchObject({ code: "SIGNAL_LIMIT" });
  await expect(host.signal(runId, "payment", circular)).rejects.toThrow("must be JSON");
  await expect(host.signal(runId, "payment", { key: "a-long-secret-value" })).rejects.toThrow("secrets");
  await expect(host.signal(runId, "../x")).rejects.toThrow("signal's name");
  await expect(host.signal(runId, "payment", 1, { id: "" })).rejects.toThrow("`id`");
  await expect(host.forTenant("other").signal(runId, "payment")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  expect((await store.inbox(runId)).size).toBe(0);

  await store.post(runId, "signal:full:0", "x".repeat(16 * 1024 * 1024));
  await expect(host.signal(runId, "payment")).rejects.toMatchObject({ code: "SIGNAL_LIMIT" });
});

test("over HTTP, the body is the data, and the run goes on", async () => {
  const { host, get, post } = await served();
  await (await host.run(manifest([paid()]), { runId: "r" })).result();
  expect((await get("runs/r/result")).body).toMatchObject({ reason: "signal", waits: [{ signal: "payment" }] });
  expect(await post("runs/r/signals/payment?id=a", [1])).toMatchObject({ status: 202, body: { duplicate: false } });
  expect((await get("runs/r/result")).body).toMatchObject({ status: "completed", output: [1] });
  expect(await post("runs/r/signals/payment?id=a", [2])).toMatchObject({ status: 202, body: { duplicate: true } });
  expect((await post("runs/r/signals/payment")).status).toBe(409);
  expect((await post("runs/none/signals/payment")).status).toBe(404);
});

test("a crash at any commit changes nothing about timers, signals and expiry", async () => {
  const all = { includeInFinalOutput: true };
  const each = loop(["a", "b"], [wait("own", { signal: "item-{{ item }}" })], { concurrency: 2 });
  const steps = [
    wait("pause", { for: "3d" }),
    { ...each.steps[0], ...all },
    wait("never", { signal: "never", timeout: "1d", ...all }),
    { id: "sign", type: "approval", prompt: "Ship?", timeout: "2d", onDeny: "continue", ...all },
    program('await Promise.race([waitFor("never"), sleep("1d")]); return [await waitFor("last"), Date.now()]', all),
  ];
  const outputs = [];
  // Starting a thread for each of the sweep's hosts would be most of its time.
  const isolate = quickJsIsolate();
  onTestFinished(() => isolate.close());
  const { crashes } = await crashSweep({
    store: memoryStore,
    host: (store, _effect, clock) =>
      createHost({
        store,
        clock,
        codeMode: { ...isolate, close: async () => {} },
        limits: { maxSleepMs: 0 },
        onEvent: ({ type, output }) => type === "run.completed" && outputs.push(output),
      }),
    start: (host, runId) => host.run({ ...each, steps }, { runId }),
    expires: () => true,
    signal: ({ signal }) => (signal === "never" ? undefined : signal),
  });
  expect(crashes).toBeGreaterThan(20);
  expect(outputs[0]).toEqual([
    ["item-a", "item-b"],
    { timedOut: true },
    { approved: false, note: null, timedOut: true },
    ["last", expect.any(Number)],
  ]);
});
