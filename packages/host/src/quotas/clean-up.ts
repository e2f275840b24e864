import type { QuotaContext } from "./context.ts";
import { listWaiters, removeWaiter } from "./line.ts";
import { reclaim } from "./reclaim.ts";

/**
 * For `prune`, before it removes journals: counts what they still owe, and removes the counters whose periods have ended
 * and the waiters whose runs have.
 */
export async function cleanUp(context: QuotaContext, tenant: string | undefined): Promise<void> {
  const { store, counters } = context;
  const waiters = await listWaiters(store, { tenant });
  for (const waiter of waiters) {
    const status = (await store.get(waiter.runId))?.state.status;
    if (status !== "running" && status !== "suspended") await removeWaiter(store, waiter);
  }

  // A tenant's runs are in the host's counter too.
  const shared = tenant === undefined ? [] : [await counters.get({ per: "host" })];
  for (const counter of [...(await counters.list(tenant)), ...shared]) {
    await reclaim(context, counter);
    await counters.update(counter.subject, (latest) => {
      if (tenant === undefined && waiters.length === 0) latest.turns = [];
    });
  }
}
