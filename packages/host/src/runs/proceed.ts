import { setTimeout as delay } from "node:timers/promises";
import { hasCode, type Store, type StoredRun } from "@reins/core";
import { approvalsOf, isHeld } from "@reins/engine";
import type { Run } from "../api/run.ts";

const pollMs = 100;

/** A live worker may suspend just before it sees an answer, so this watches until the answer has been taken up. */
export async function proceed(
  store: Store,
  runId: string,
  resume: (run: StoredRun) => Promise<Run>,
  signal?: AbortSignal,
): Promise<Run | undefined> {
  for (;;) {
    const run = await store.get(runId);
    if (!run || (await approvalsOf(store, run)).answered.length === 0 || signal?.aborted) return undefined;
    try {
      if (!isHeld(run)) return await resume(run);
    } catch (error) {
      if (!hasCode(error, "RUN_BUSY")) throw error;
    }
    await delay(pollMs, undefined, { signal }).catch(() => {});
  }
}
