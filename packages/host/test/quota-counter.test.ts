import { memoryStore } from "@reins/store-memory";
import { testClock } from "@reins/testkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  emptyCounter,
  periodAt,
  placesTaken,
  release,
  reserve,
  reservedIn,
  settle,
  takePlace,
} from "../src/quotas/counter.ts";
import { createCounters } from "../src/quotas/counter-store.ts";

const period = 1000;
const subject = { per: "host" };
const tokens = (totalTokens) => ({ totalTokens, costUsd: 0 });
const largestCall = 9;

const moves = fc.record({
  run: fc.nat(3),
  kind: fc.constantFrom("call", "call", "reply", "reply", "settle", "crash", "reclaim", "silence", "zombie", "leave"),
  size: fc.integer({ min: 1, max: largestCall }),
  cost: fc.integer({ min: 0, max: largestCall }),
});

test("in any order of calls, crashes and late writes, all that is recorded counts once and the limits hold", async () => {
  const property = fc.asyncProperty(
    fc.array(moves, { maxLength: 150, size: "max" }),
    fc.integer({ min: 1, max: 60 }),
    async (script, max) => {
      const quotas = [{ per: "host", period, maxTotalTokens: max }];
      const counter = emptyCounter(subject);
      const runs = [0, 1, 2, 3].map((index) => ({
        runId: `r${index}`,
        fence: 1,
        journal: 0,
        inFlight: [],
        replied: [],
      }));
      const idOf = ({ runId }, fence) => ({ runId, fence, periods: [period] });
      const recorded = () => runs.reduce((sum, { journal }) => sum + journal, 0);
      let reservations = 0;
      let wasSilent = false;

      for (const { run: index, kind, size, cost } of script) {
        const run = runs[index];
        const id = idOf(run, run.fence);
        const earlier = idOf(run, run.fence - 1);
        const total = tokens(run.journal);
        if (kind === "call" && takePlace(counter, id, 3, 0)) {
          const reservation = { id: reservations++, spend: tokens(size) };
          if (reserve(counter, id, { quotas, total, reservation }, 0) === "reserved") run.inFlight.push(reservation);
        }
        if (kind === "reply" && run.inFlight.length > 0) {
          const reservation = run.inFlight.shift();
          run.journal += Math.min(cost, reservation.spend.totalTokens);
          run.replied.push(reservation.id);
        }
        if (kind === "settle") settle(counter, id, total, run.replied.splice(0), 0);
        if (kind === "leave") release(counter, id, total, 0);
        if (kind === "leave" || kind === "crash")
          Object.assign(run, { fence: run.fence + 1, inFlight: [], replied: [] });
        if (kind === "reclaim") release(counter, earlier, total, 0);
        if (kind === "zombie") settle(counter, earlier, tokens(Math.max(0, run.journal - cost)), [], 0);
        if (kind === "silence" && size === 1) {
          release(counter, id, total, 0, true);
          wasSilent = true;
        }

        expect(placesTaken(counter)).toBeLessThanOrEqual(3);
        expect(periodAt(counter, period, 0).spent.totalTokens).toBeLessThanOrEqual(recorded());
        // A run that was taken for dead has lost its reservations.
        if (!wasSilent) expect(recorded()).toBeLessThan(max + largestCall);
      }

      for (const run of runs) release(counter, idOf(run, run.fence), tokens(run.journal), 0);
      expect(periodAt(counter, period, 0).spent.totalTokens).toBe(recorded());
      expect([counter.holders, reservedIn(counter)]).toEqual([[], tokens(0)]);
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 400 });
});

test("however the writes of several processes interleave, none is lost", async () => {
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.array(fc.nat(2), { minLength: 2 }),
    async (scheduler, writers) => {
      const store = memoryStore();
      const delayed = {
        ...store,
        setValue: (...args) => scheduler.schedule(Promise.resolve()).then(() => store.setValue(...args)),
      };
      const processes = [0, 1, 2].map(() => createCounters(delayed, testClock(0)));
      const taking = writers.map((writer, index) =>
        processes[writer].update(subject, (counter) =>
          takePlace(counter, { runId: `r${index}`, fence: 1, periods: [] }, 4, 0),
        ),
      );
      const taken = (await scheduler.waitFor(Promise.all(taking))).filter(Boolean);
      expect(taken).toHaveLength(Math.min(4, writers.length));
      expect(placesTaken(await processes[0].get(subject))).toBe(taken.length);
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 30 });
});

test("a machine whose clock is behind does not reopen a period that has ended", () => {
  const counter = emptyCounter(subject);
  const id = { runId: "r", fence: 1, periods: [period] };
  reserve(counter, id, { quotas: [], total: tokens(0), reservation: { id: 0, spend: tokens(1) } }, 1001);
  settle(counter, id, tokens(5), [], 1001);
  settle(counter, id, tokens(7), [], 999);
  expect(counter.periods).toEqual([{ length: period, endsAt: 2000, spent: tokens(7) }]);
});
