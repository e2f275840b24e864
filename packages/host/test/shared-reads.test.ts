import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sharedReads } from "../src/place/shared-reads.ts";

test("no caller gets a read that began before it asked, or another key's, and reads of one key never overlap", async () => {
  const callers = fc.array(fc.record({ key: fc.constantFrom("a", "b"), fails: fc.boolean() }), { maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), callers, async (scheduler, calls) => {
      let clock = 0;
      const reading = new Set();
      let overlaps = 0;
      const read = sharedReads(async (key) => {
        const seen = { key, began: ++clock };
        if (reading.has(key)) overlaps++;
        reading.add(key);
        await scheduler.schedule(Promise.resolve());
        reading.delete(key);
        if (calls[clock % calls.length].fails) throw seen;
        return seen;
      });
      const asked = calls.map(async ({ key }) => {
        await scheduler.schedule(Promise.resolve());
        const at = ++clock;
        const seen = await read(key).catch((thrown) => thrown);
        expect(seen.key).toBe(key);
        expect(seen.began).toBeGreaterThan(at);
      });
      await scheduler.waitFor(Promise.all(asked));
      expect(overlaps).toBe(0);
    }),
    { seed: 1 },
  );
});

test("a hundred callers at once cost two reads", async () => {
  let reads = 0;
  const read = sharedReads(async () => ++reads);
  await Promise.all(Array.from({ length: 100 }, () => read("a")));
  expect(reads).toBe(2);
});
