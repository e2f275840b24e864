import { setTimeout as delay } from "node:timers/promises";
import { quickJsIsolate } from "@reins/code-mode";
import { storeErrors } from "@reins/core";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import * as fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { ofType, testHost } from "../support/host.ts";
import { attempt, guarded, script } from "./shop.ts";

vi.setConfig({ testTimeout: 240_000 });

const isolate = quickJsIsolate();
afterAll(() => isolate.close());
/** Its threads stay warm from one host to the next. */
const codeMode = { ...isolate, close: async () => {} };

/** Loses the given commit and all after it, and frees the lease as a process's death would. */
function crashingAt(store, fatal) {
  let commits = 0;
  return {
    ...store,
    async append(lease, commit) {
      if (++commits < fatal) return store.append(lease, commit);
      if (commits === fatal) await store.append(lease, { position: commit.position, records: [], release: true });
      throw storeErrors.unavailable("of this test", "its process has crashed", "Resume the run.");
    },
  };
}

// Each write says who has arrived so far, so a replay in any other order makes a call that the journal does not hold.
const races = script(`const order = [];
let racing = [0, 1, 2, 3].map((id) => ({ id, call: sdk.orders.get({ id }) }));
for (let next = 4; racing.length > 0; next++) {
  const { id } = await Promise.race(racing.map(({ call }) => call));
  racing = racing.filter((one) => one.id !== id);
  order.push(id);
  if (next < 7) racing.push({ id: next, call: sdk.orders.get({ id: next }) });
  sdk.orders.note({ order, now: Date.now(), luck: Math.random() });
}
return order;`);

test("races replay in their recorded order, whatever the latencies and wherever the crash", async () => {
  let crashes = 0;
  const latencies = fc.array(fc.integer({ min: 0, max: 12 }), { minLength: 7, maxLength: 7 });
  const property = fc.asyncProperty(latencies, latencies, async (before, after) => {
    for (let fatal = 1; ; fatal++) {
      const store = memoryStore();
      const notes = [];
      const reads = [];
      // Large results are read back from blobs, and so more slowly than small ones.
      const get =
        (waits) =>
        async ({ id }) => {
          reads.push(id);
          await delay(waits[id]);
          return { id, padding: "x".repeat(id % 2 ? 100_000 : 0) };
        };
      const hostOn = (over, waits) =>
        createHost({
          store: over,
          policy: guarded,
          codeMode,
          actions: [
            { name: "orders.get", kind: "read", run: get(waits) },
            { name: "orders.note", kind: "write", recovery: "idempotent", run: ({ order }) => notes.push(order) },
          ],
        });
      const first = await hostOn(crashingAt(store, fatal), before);
      const survived = await (await first.run(races, { runId: "r" })).result().catch(() => undefined);
      await first.close();
      if (survived) return;
      crashes++;

      const second = await hostOn(store, after);
      const recorded = ofType(await Array.fromAsync(second.events("r")), "tool.completed")
        .filter(({ tool }) => tool === "orders__get")
        .map(({ output }) => output.id);
      reads.length = 0;
      const result = await (await second.resume("r")).result();
      await second.close();
      expect(result).toMatchObject({ status: "completed" });
      expect(result.output.slice(0, recorded.length)).toEqual(recorded);
      expect(reads.filter((id) => recorded.includes(id))).toEqual([]);
      for (const order of notes) expect(order).toEqual(result.output.slice(0, order.length));
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 3, endOnFailure: true });
  expect(crashes).toBeGreaterThan(15);
});

test.for([
  ["one after another", "for (let id = 0; id < 9998; id++) sum += await sdk.orders.get({ id });"],
  [
    "at once",
    "await Promise.all(Array.from({ length: 9998 }, async (_, id) => { const n = await sdk.orders.get({ id }); sum += n; }));",
  ],
])("10,000 calls %s run, and replay with none repeated", async ([, reads]) => {
  let count = 0;
  const { host } = await testHost(undefined, {
    policy: guarded,
    codeMode: { cpuTime: "1m" },
    actions: [
      { name: "orders.get", kind: "read", run: () => ++count && 1 },
      { name: "orders.refund", kind: "write", risk: "high", run: () => null },
    ],
  });
  // Node walks a signal's listeners to add or remove one, so one for each call would cost their number squared.
  using listen = vi.spyOn(AbortSignal.prototype, "addEventListener");
  const code = `${attempt} let sum = 0; ${reads} await attempt(sdk.orders.refund()); return sum + await sdk.orders.get();`;
  const { runId, approvals } = await (await host.run(script(code))).result();
  await host.approve(approvals[0].id);
  expect(await (await host.resume(runId)).result()).toMatchObject({ output: 9999 });
  expect(count).toBe(9999);
  const bySignal = Map.groupBy(listen.mock.contexts, (signal) => signal);
  expect(Math.max(...bySignal.values().map(({ length }) => length))).toBeLessThan(100);
});
