// Keeps the inboxes of this process's attempts up to date, with one timer for all those of a store.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Store } from "@reins/core";
import type { Inbox } from "../context/inbox.ts";

const pollMs = 500;
/** A store that has `watch` is polled only in case a notice was lost. */
const watchedPollMs = 5000;
/** More in one go would hold up the event loop. */
const mostPerTurn = 500;

type Follow = (inbox: Inbox) => () => void;

const pollers = new WeakMap<Store, Map<number, Follow>>();

/** Refreshes the inbox soon after each post, until the function that this returns is called. */
export function followInbox(store: Store, runId: string, inbox: Inbox): () => void {
  const stopPolling = pollInbox(store, inbox, store.watch ? watchedPollMs : pollMs);
  const stopWatching = store.watch?.(runId, () => void refreshQuietly(inbox));
  return () => {
    stopPolling();
    stopWatching?.();
  };
}

/** Refreshes the inbox at an interval, until the function that this returns is called. */
export function pollInbox(store: Store, inbox: Inbox, intervalMs: number): () => void {
  const byInterval = pollers.get(store) ?? new Map<number, Follow>();
  pollers.set(store, byInterval);
  const follow = byInterval.get(intervalMs) ?? createPoller(intervalMs);
  byInterval.set(intervalMs, follow);
  return follow(inbox);
}

/** If the store is briefly unreachable, the next poll tries again. */
export function refreshQuietly(inbox: Inbox): Promise<void> {
  return inbox.refresh().catch(() => {});
}

function createPoller(intervalMs: number): Follow {
  const inboxes = new Set<Inbox>();
  /** A slow store is not asked about these again until it has answered. */
  const unanswered = new Set<Inbox>();
  let timer: NodeJS.Timeout | undefined;
  let isPolling = false;

  async function poll(): Promise<void> {
    if (isPolling) return;
    isPolling = true;
    let count = 0;
    for (const inbox of [...inboxes]) {
      if (!inboxes.has(inbox) || unanswered.has(inbox)) continue;
      unanswered.add(inbox);
      void refreshQuietly(inbox).then(() => unanswered.delete(inbox));
      if (++count % mostPerTurn === 0) await nextTurn();
    }
    isPolling = false;
  }

  return (inbox) => {
    if (inboxes.size === 0) timer = setInterval(poll, intervalMs);
    inboxes.add(inbox);
    return () => {
      if (inboxes.delete(inbox) && inboxes.size === 0) clearInterval(timer);
    };
  };
}
