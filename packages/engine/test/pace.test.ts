import { setImmediate as nextTurn } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { pace } from "../src/context/pace.ts";

test("however work arrives, all of it goes on in order, and other callbacks run between the batches", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(300), { maxLength: 6 }), async (bursts) => {
      const order = [];
      let arrived = 0;
      for (let turn = 0; turn < bursts.length || order.length < arrived; turn++) {
        const before = order.length;
        for (let count = 0; count < (bursts[turn] ?? 0); count++) {
          const number = arrived++;
          Promise.resolve(pace()).then(() => order.push(number));
        }
        await nextTurn();
        // One turn of this loop can hold the end of one batch and the whole of the next.
        expect(order.length - before).toBeLessThanOrEqual(64);
      }
      expect(order).toEqual(Array.from({ length: arrived }, (_, number) => number));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("an application's test that fakes timers for a while does not stop all later work", async () => {
  await nextTurn();
  await nextTurn();
  vi.useFakeTimers();
  await pace();
  vi.useRealTimers();
  expect(await Promise.all(Array.from({ length: 100 }, pace))).toHaveLength(100);
}, 2000);
