// Keeps the leases of this process alive, with one timer for all those of a store that last equally long.
import { hasCode, type Lease, type Store, type StoredRun } from "@reins/core";

const renewalsPerLease = 3;
/** A lease that is due within this part of the interval is renewed early, so that it shares a sync with the others. */
const earlyShare = 0.2;
/** More in one go would hold up the event loop. */
const mostPerTurn = 1000;
/** One renewal may hang on a dead connection. Beyond a second, more would only add to the store's backlog. */
const mostUnanswered = 2;

interface Held {
  lease: Lease;
  lost(error: unknown): void;
  dueAt: number;
  unanswered: number;
}

type Keep = (lease: Lease, lost: (error: unknown) => void, renewsNow: boolean) => () => void;

/** For each store: a keeper for each duration, and the holders whose leases are kept. */
const kept = new WeakMap<Store, { keepers: Map<number, Keep>; holders: Set<string> }>();

/** Renews the lease until the function that this returns is called. `lost` hears if another worker has taken it. */
export function keepLease(
  store: Store,
  lease: Lease,
  lost: (error: unknown) => void,
  { renewsNow = false } = {},
): () => void {
  const { keepers, holders } = kept.get(store) ?? { keepers: new Map<number, Keep>(), holders: new Set<string>() };
  kept.set(store, { keepers, holders });
  const keep = keepers.get(lease.ttlMs) ?? createKeeper(store, lease.ttlMs / renewalsPerLease);
  keepers.set(lease.ttlMs, keep);
  const stop = keep(lease, lost, renewsNow);
  holders.add(lease.holder);
  return () => {
    holders.delete(lease.holder);
    stop();
  };
}

/** Whether an attempt of this process is at work under the run's lease, even if it has been too busy to renew it. */
export function isKeptHere(store: Store, { lease }: StoredRun): boolean {
  return lease !== undefined && kept.get(store)?.holders.has(lease.holder) === true;
}

function createKeeper(store: Store, intervalMs: number): Keep {
  /** In the order in which they are due. */
  const line = new Set<Held>();
  let timer: NodeJS.Timeout | undefined;

  async function renew(held: Held): Promise<void> {
    held.unanswered++;
    try {
      await store.renew(held.lease);
    } catch (error) {
      // If the store is briefly unreachable, the next renewal tries again.
      if (hasCode(error, "LEASE_LOST") && line.has(held)) held.lost(error);
    } finally {
      held.unanswered--;
    }
  }

  function renewDue(): void {
    const now = performance.now();
    let count = 0;
    for (const held of line) {
      if (held.dueAt > now + intervalMs * earlyShare || ++count > mostPerTurn) {
        timer = setTimeout(renewDue, count > mostPerTurn ? 0 : held.dueAt - now);
        return;
      }
      held.dueAt = now + intervalMs;
      line.delete(held);
      line.add(held);
      if (held.unanswered < mostUnanswered) void renew(held);
    }
  }

  return (lease, lost, renewsNow) => {
    const held: Held = { lease, lost, dueAt: performance.now() + intervalMs, unanswered: 0 };
    if (line.size === 0) timer = setTimeout(renewDue, intervalMs);
    line.add(held);
    if (renewsNow) void renew(held);
    return () => {
      if (line.delete(held) && line.size === 0) clearTimeout(timer);
    };
  };
}
