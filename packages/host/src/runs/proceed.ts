import { setTimeout as delay } from "node:timers/promises";
import { hasCode, type StoredRun } from "@reins/core";
import { approvalsOf, isHeld, isReady, lastSignalledAt, type RunServices } from "@reins/engine";
import type { Run } from "../api/run.ts";

const pollMs = 100;
/** A worker reads its inbox just before it suspends. One that is still going this long after a signal will see it. */
const signalSeenWithinMs = 1500;

/**
 * Waits until a run has read its answers and signals, and resumes the run if no worker holds it. One check is not
 * enough, because a live worker may suspend just before it would have seen them.
 */
export async function proceed(
  { store, clock }: RunServices,
  runId: string,
  resume: (run: StoredRun) => Promise<Run>,
  signal?: AbortSignal,
): Promise<Run | undefined> {
  const startedAt = performance.now();
  async function mayHaveUnreadSignal(run: StoredRun): Promise<boolean> {
    if (!isHeld(run)) return run.state.waits !== undefined && isReady(store, run, clock.now());
    if (performance.now() - startedAt > signalSeenWithinMs) return false;
    const sentAt = lastSignalledAt(await store.inbox(run.id)) ?? -Infinity;
    return clock.now() - sentAt < signalSeenWithinMs;
  }

  for (;;) {
    const run = await store.get(runId);
    if (!run) return undefined;
    const { answered } = await approvalsOf(store, run);
    const hasUnread = answered.length > 0 || (await mayHaveUnreadSignal(run));
    if (!hasUnread || signal?.aborted) return undefined;

    try {
      if (!isHeld(run)) return await resume(run);
    } catch (error) {
      if (!hasCode(error, "RUN_BUSY")) throw error;
    }
    await delay(pollMs, undefined, { signal }).catch(() => {});
  }
}
