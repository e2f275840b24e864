import { setTimeout as delay } from "node:timers/promises";
import type { RunEvent, Store } from "@reins/core";
import { type Attempt, isHeld, storedEvents } from "@reins/engine";
import { createDeltaBuffer } from "./deltas.ts";

const pollMs = 100;
/** A store that reports its changes is polled only in case a report is lost. */
const watchedPollMs = 2000;

interface FollowOptions {
  after?: number;
  follow?: boolean;
  deltas?: boolean;
  signal?: AbortSignal;
}

/**
 * Yields a run's stored events. With `follow`, waits for more until the run stops. `liveAttempt` gives the run's
 * attempt in this process, if it has one. With `deltas`, that attempt's text is merged in as it arrives.
 */
export async function* followEvents(
  store: Store,
  runId: string,
  { after = 0, follow, signal, deltas: wantsDeltas }: FollowOptions,
  liveAttempt: () => Attempt | undefined,
): AsyncGenerator<RunEvent> {
  // An event's position is never below its `seq`, so nothing before that position need be read.
  const cursor = { position: after, after };
  let changed = new AbortController();
  const wake = (): void => changed.abort();
  const unwatch = follow ? store.watch?.(runId, wake) : undefined;
  const deltas = wantsDeltas ? createDeltaBuffer(wake) : undefined;
  let awaited: Attempt | undefined;

  try {
    while (!signal?.aborted) {
      changed = new AbortController();
      const attempt = liveAttempt();
      deltas?.attach(attempt);
      // Whoever waits for a result should not wait for the next poll too.
      if (follow && attempt !== awaited) attempt?.ending.then(wake, wake);
      awaited = attempt;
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
