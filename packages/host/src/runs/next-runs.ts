import type { StoredRun } from "@reins/core";
import type { Parts } from "../setup/parts.ts";
import { dueRuns } from "./find.ts";

/**
 * The runs that may be able to go on, in the order in which to take them up: first those that a quota now has room for,
 * with tenants taking turns. Ask `isReady` of each.
 */
export async function* nextRuns(
  { services: { store, clock }, quotas }: Parts,
  tenant?: string,
): AsyncGenerator<StoredRun> {
  const woken = new Set(await quotas.wake());
  for (const runId of woken) {
    const run = await store.get(runId);
    if (run && (tenant === undefined || run.tenant === tenant)) yield run;
  }
  for await (const run of dueRuns(store, clock.now(), tenant)) {
    if (!woken.has(run.id)) yield run;
  }
}
