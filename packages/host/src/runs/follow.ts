import { setTimeout as delay } from "node:timers/promises";
import type { RunEvent, Store } from "@reins/core";
import { type Attempt, isHeld, storedEvents } from "@reins/engine";
import { createDeltaBuffer } from "./deltas.ts";

const pollMs = 100;
/** A store that reports its changes is polled only in case a report is lost. */
const watchedPollMs = 2000;

/**
 * Yields a run's stored events. With `follow`, waits for more until the run stops. With `liveAttempt`, also merges in
 * the text deltas of the attempt that it gives.
 */
export async function* followEvents(
  store: Store,
  runId: string,
  { after = 0, follow, signal }: { after?: number; follow?: boolean; signal?: AbortSignal },
  liveAttempt?: () => Attempt | undefined,
): AsyncGenerator<RunEvent> {
  // An event's position is never below its `seq`, so nothing before that position need be read.
  const cursor = { position: after, after };
  let changed = new AbortController();
  const unwatch = follow ? store.watch?.(runId, () => changed.abort()) : undefined;
  const deltas = liveAttempt && createDeltaBuffer(() => changed.abort());

  try {
    while (!signal?.aborted) {
      changed = new AbortController();
      deltas?.attach(liveAttempt?.());
      const run = follow ? await store.get(runId) : undefined;
      // An attempt holds the run a moment before it records that it is running.
      const isActive = run && (run.state.status === "running" || isHeld(run));

      for await (const event of storedEvents(store, runId, cursor)) {
        if (deltas) yield* deltas.takeBefore(cursor.position - 1);
        yield event;
      }
      if (deltas) yield* deltas.takeBefore(cursor.position);
      if (!isActive) return;

      const endOfWait = signal ? AbortSignal.any([signal, changed.signal]) : changed.signal;
      await delay(unwatch ? watchedPollMs : pollMs, undefined, { signal: endOfWait }).catch(() => {});
    }
  } finally {
    unwatch?.();
    deltas?.attach(undefined);
  }
}
