import { setTimeout as delay } from "node:timers/promises";
import { hasCode, type Store, type StoredRun } from "@reins/core";
import { approvalsOf, isHeld } from "@reins/engine";
import type { Run } from "../api/run.ts";

const pollMs = 100;

/**
 * Waits until a run has read its answers, and resumes the run if no worker holds it. One check is not enough, because
 * a live worker may suspend just before it would have seen an answer.
 */
export async function proceed(
  store: Store,
  runId: string,
  resume: (run: StoredRun) => Promise<Run>,
  signal?: AbortSignal,
): Promise<Run | undefined> {
  for (;;) {
    const run = await store.get(runId);
    if (!run) return undefined;
    const { answered } = await approvalsOf(store, run);
    if (answered.length === 0 || signal?.aborted) return undefined;

    try {
      if (!isHeld(run)) return await resume(run);
    } catch (error) {
      if (!hasCode(error, "RUN_BUSY")) throw error;
    }
    await delay(pollMs, undefined, { signal }).catch(() => {});
  }
}
