// Takes back what crashed runs hold, and counts what they had recorded and not yet counted.
import { hasCode } from "@reins/core";
import { isHeld, isKnownDead, readHistory } from "@reins/engine";
import type { QuotaContext } from "./context.ts";
import { type Counter, type Holder, noSpend, release, spendOf } from "./counter.ts";

export function holdsAnything({ hasPlace, reservations }: Holder): boolean {
  return hasPlace || reservations.length > 0;
}

/** Looks at these `holders` of the counter, and gives the counter as it is afterwards. */
export async function reclaim(context: QuotaContext, counter: Counter, holders = counter.holders): Promise<Counter> {
  const { store, clock, counters } = context;

  async function recordedBy({ runId, counted }: Holder, mayGoOn: boolean) {
    if (!counted) return noSpend;
    try {
      const { usage, requests } = (await readHistory(store, runId)).ledger;
      // The next attempt will record a dead one's requests as unreported, but there may never be a next attempt.
      const lost = mayGoOn ? 0 : requests.size;
      return spendOf({ ...usage, unreportedCalls: (usage.unreportedCalls ?? 0) + lost });
    } catch (error) {
      // A journal that is gone or cannot be read must not keep other runs waiting.
      if (hasCode(error, "RUN_NOT_FOUND", "STORE_DAMAGED")) return noSpend;
      throw error;
    }
  }

  async function reclaimFrom(holder: Holder): Promise<boolean> {
    const run = await store.get(holder.runId);
    const lease = run?.lease?.fence === holder.fence ? run.lease : undefined;
    if (run && lease && isHeld(run)) return false;

    // A lease that has expired still holds until another is taken.
    const mayGoOn = lease !== undefined && !isKnownDead(lease.holder);
    const total = await recordedBy(holder, mayGoOn);
    await counters.update(counter.subject, (latest) => release(latest, holder, total, clock.now(), mayGoOn));
    return true;
  }

  const reclaimed = await Promise.all(holders.map(reclaimFrom));
  return reclaimed.includes(true) ? counters.get(counter.subject) : counter;
}
