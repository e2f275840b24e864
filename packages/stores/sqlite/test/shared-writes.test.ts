import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { StatementSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { createRun, scratchFolder } from "../../../../tests/support/stores.ts";
import { sqliteStore } from "../src/index.ts";

const folder = scratchFolder();
const first = { position: 0, records: ["0"] };

async function storeWithRuns(count) {
  const store = sqliteStore(join(folder, randomUUID()));
  onTestFinished(() => store.close());
  const leases = await Promise.all(Array.from({ length: count }, (_, at) => createRun(store, {}, `run-${at}`)));
  return { store, leases };
}

test("commits that come in one turn of the event loop share transactions", async () => {
  const { store, leases } = await storeWithRuns(100);
  using run = vi.spyOn(StatementSync.prototype, "run");
  // Each journal commits from a callback of its own.
  await Promise.all(leases.map((lease) => new Promise(setImmediate).then(() => store.append(lease, first))));
  expect(run.mock.contexts.filter(({ sourceSQL }) => sourceSQL === "COMMIT")).toHaveLength(2);
});

test("closing finishes the commits that are waiting", async () => {
  const { store, leases } = await storeWithRuns(100);
  const appends = leases.map((lease) => store.append(lease, first));
  await store.close();
  await Promise.all(appends);
  expect((await store.list()).map(({ length }) => length)).toEqual(leases.map(() => 1));
});

const attempts = {
  plain: { outcome: "accepted", make: (lease) => [lease, first] },
  withState: { outcome: "accepted", make: (lease) => [lease, { ...first, state: { status: "running", pending: [] } }] },
  staleFence: { outcome: "LEASE_LOST", make: (lease) => [{ ...lease, fence: 0 }, first] },
  wrongPosition: { outcome: "LEASE_LOST", make: (lease) => [lease, { ...first, position: 1 }] },
  removed: { outcome: "RUN_NOT_FOUND", make: (lease) => [{ ...lease, runId: "gone" }, first] },
  // Its state cannot be stored, which shows only once its records are written.
  halfDone: { outcome: "STORE_UNAVAILABLE", make: (lease) => [lease, { ...first, state: { status: 1n } }] },
};

test("in any mix of commits, each has the outcome that it would have alone", async () => {
  const mixes = fc.array(fc.constantFrom(...Object.keys(attempts)), { minLength: 1, maxLength: 100, size: "max" });
  const property = fc.asyncProperty(mixes, async (kinds) => {
    const { store, leases } = await storeWithRuns(kinds.length);
    const appends = kinds.map((kind, at) => store.append(...attempts[kind].make(leases[at])));
    const settled = await Promise.allSettled(appends);
    const outcomes = kinds.map((kind) => attempts[kind].outcome);
    expect(settled.map(({ reason }) => reason?.code ?? "accepted")).toEqual(outcomes);
    const journals = await Promise.all(leases.map(({ runId }) => store.read(runId)));
    expect(journals).toEqual(outcomes.map((outcome) => (outcome === "accepted" ? ["0"] : [])));
  });
  await fc.assert(property, { seed: 64, numRuns: 15 });
});
