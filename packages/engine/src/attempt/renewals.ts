// Keeps the leases of this process alive, with one timer for all those of a store that last equally long.
import { hasCode, type Lease, type Store } from "@reins/core";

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

type Keep = (lease: Lease, lost: (error: unknown) => void) => () => void;

const keepers = new WeakMap<Store, Map<number, Keep>>();

/** Renews the lease until the function that this returns is called. `lost` hears if another worker has taken it. */
export function keepLease(store: Store, lease: Lease, lost: (error: unknown) => void): () => void {
  const byDuration = keepers.get(store) ?? new Map<number, Keep>();
  keepers.set(store, byDuration);
  const keep = byDuration.get(lease.ttlMs) ?? createKeeper(store, lease.ttlMs / renewalsPerLease);
  byDuration.set(lease.ttlMs, keep);
  return keep(lease, lost);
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

  return (lease, lost) => {
    const held: Held = { lease, lost, dueAt: performance.now() + intervalMs, unanswered: 0 };
    if (line.size === 0) timer = setTimeout(renewDue, intervalMs);
    line.add(held);
    return () => {
      if (line.delete(held) && line.size === 0) clearTimeout(timer);
    };
  };
}
