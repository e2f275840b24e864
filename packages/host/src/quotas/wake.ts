// Makes the waiting runs due that their quotas now have room for.
import { hasCode, type Quota } from "@reins/core";
import type { QuotaContext } from "./context.ts";
import { type Counter, exhaustedOf, placeLimitOf, placesTaken } from "./counter.ts";
import { idOf } from "./counter-store.ts";
import type { Fronts } from "./fronts.ts";
import { hasMissedTurn, inOrder, listWaiters, removeWaiter, type StoredWaiter, saveWaiter } from "./line.ts";
import { holdsAnything, reclaim } from "./reclaim.ts";

/** Wakes those of one counter's waiters that can go on, and gives them with those that were woken before. */
export async function wakeLine(
  context: QuotaContext,
  counter: Counter,
  waiters: StoredWaiter[],
): Promise<StoredWaiter[]> {
  const { store, clock } = context;
  const now = clock.now();

  const known = new Map<string, Quota[]>();
  async function quotasOf({ principal }: StoredWaiter): Promise<Quota[]> {
    const key = JSON.stringify(principal);
    if (!known.has(key)) {
      const applied = await context.appliedTo(principal);
      known.set(key, applied.find(({ subject }) => subject.per === counter.subject.per)?.quotas ?? []);
    }
    return known.get(key) ?? [];
  }

  /** False if the run is gone. */
  async function wake(waiter: StoredWaiter): Promise<boolean> {
    try {
      // The message comes first: a crash between the two must not leave a run that only counts as woken.
      await store.post(waiter.runId, waiter.inboxKey, "{}");
    } catch (error) {
      if (!hasCode(error, "RUN_NOT_FOUND")) throw error;
      await removeWaiter(store, waiter);
      return false;
    }
    await saveWaiter(store, { ...waiter, wokenAt: now });
    return true;
  }

  const ready: StoredWaiter[] = [];
  const failed = new Set<string>();
  let taken = placesTaken(counter);
  for (const waiter of inOrder(waiters, counter)) {
    if (hasMissedTurn(waiter, now)) {
      await removeWaiter(store, waiter);
      continue;
    }
    if (waiter.wokenAt === undefined) {
      const key = JSON.stringify(waiter.principal);
      // If the application's function fails for one principal, its runs wait on, and the others are served.
      const quotas = failed.has(key) ? undefined : await quotasOf(waiter).catch(() => void failed.add(key));
      if (!quotas) continue;
      const hasRoom = waiter.needs === "place" ? taken < placeLimitOf(quotas) : !exhaustedOf(counter, quotas, now);
      if (!hasRoom || !(await wake(waiter))) continue;
    }
    if (waiter.needs === "place") taken++;
    ready.push(waiter);
  }
  return ready;
}

/** Does that for every counter, and gives the runs' ids with tenants taking turns. */
export async function wakeWaiters(context: QuotaContext, fronts: Fronts, mustReadAll: boolean): Promise<string[]> {
  const atFronts = mustReadAll ? undefined : await fronts.read();
  const startedAt = performance.now();
  const lines = Map.groupBy(atFronts ?? (await listWaiters(context.store)), ({ subject }) => idOf(subject));
  const tookMs = performance.now() - startedAt;

  const ordered: StoredWaiter[][] = [];
  const ready: StoredWaiter[] = [];
  for (const waiters of lines.values()) {
    const [first] = waiters;
    if (!first) continue;
    const stored = await context.counters.get(first.subject);
    const counter = await reclaim(context, stored, stored.holders.filter(holdsAnything));
    for (const waiter of await wakeLine(context, counter, waiters)) ready.push(waiter);
    if (!atFronts) ordered.push(inOrder(waiters, counter));
  }
  if (!atFronts) fronts.remember(ordered, tookMs);
  if (ready.length === 0) return [];
  return inOrder(ready, await context.counters.get({ per: "host" })).map(({ runId }) => runId);
}
