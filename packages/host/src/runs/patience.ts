// A process of this machine that has let a lease expire, and is alive, is more likely busy than hung.
import type { StoredRun } from "@reins/core";
import { isBusyNeighbour } from "@reins/engine";

/** A dead process is seen at once, so only a hung one makes anybody wait this many leases more. */
const leasesOfPatience = 4;

export interface Patience {
  /** Whether to leave the run to its holder for now. The time counts from when it was first seen so. */
  waitsFor(run: StoredRun): boolean;
  /** Forgets the runs that have not been asked about since the last call. */
  forgetUnseen(): void;
}

export function createPatience(leaseMs: number): Patience {
  const silent = new Map<string, { mark: string; since: number; isSeen: boolean }>();
  return {
    waitsFor({ id, lease, length }) {
      if (!lease || lease.live || !isBusyNeighbour(lease.holder)) {
        silent.delete(id);
        return false;
      }
      const mark = `${lease.fence}:${length}`;
      const known = silent.get(id);
      const since = known?.mark === mark ? known.since : performance.now();
      silent.set(id, { mark, since, isSeen: true });
      return performance.now() - since < leaseMs * leasesOfPatience;
    },
    forgetUnseen() {
      for (const [id, entry] of silent) {
        if (!entry.isSeen) silent.delete(id);
        entry.isSeen = false;
      }
    },
  };
}
