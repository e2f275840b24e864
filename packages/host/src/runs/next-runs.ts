import type { Store, StoredRun } from "@reins/core";
import type { RunServices } from "@reins/engine";
import { dueRuns } from "./find.ts";

/**
 * The runs that may be able to go on, in the order in which to take them up: first those that quotas have `woken`, in
 * which tenants take turns. Ask `isReady` of each.
 */
export async function* nextRuns(
  { store, clock }: RunServices,
  woken: string[],
  tenant?: string,
): AsyncGenerator<StoredRun> {
  yield* runsOf(store, woken, tenant);
  const given = new Set(woken);
  for await (const run of dueRuns(store, clock.now(), tenant)) {
    if (!given.has(run.id)) yield run;
  }
}

export async function* runsOf(store: Store, runIds: string[], tenant?: string): AsyncGenerator<StoredRun> {
  for (const runId of runIds) {
    const run = await store.get(runId);
    if (run && (tenant === undefined || run.tenant === tenant)) yield run;
  }
}
