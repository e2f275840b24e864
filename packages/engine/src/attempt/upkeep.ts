// What an attempt costs while it lasts: the renewals of its lease, and the polls of its inbox.
import type { Lease, Store } from "@reins/core";
import type { Inbox } from "../context/inbox.ts";
import { keepLease } from "../journal/renewals.ts";
import { followInbox, pollInbox } from "./inbox-poll.ts";

/** Thousands may be queued, and they must leave the store to those at work. */
const queuedLeaseFactor = 4;
const queuedPollMs = 2000;

export interface Upkeep {
  /** For the time in a host's queue. Gives the function that ends it. */
  slowDown(): () => void;
  stop(): void;
}

export function startUpkeep(store: Store, lease: Lease, inbox: Inbox, lost: (error: unknown) => void): Upkeep {
  const running: (() => void)[] = [];

  function stop(): void {
    for (const stopOne of running.splice(0)) stopOne();
  }
  function atFullPace(): void {
    stop();
    running.push(keepLease(store, lease, lost), followInbox(store, lease.runId, inbox));
  }

  atFullPace();
  return {
    slowDown() {
      const longer = { ...lease, ttlMs: lease.ttlMs * queuedLeaseFactor };
      stop();
      running.push(keepLease(store, longer, lost, { renewsNow: true }), pollInbox(store, inbox, queuedPollMs));
      return atFullPace;
    },
    stop,
  };
}
