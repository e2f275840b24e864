import { hasCode, type StoredRun } from "@reins/core";
import { isReady } from "@reins/engine";
import type { RecoverOptions, Run } from "../api/run.ts";
import { problemOf } from "../problem.ts";
import type { Parts } from "../setup/parts.ts";
import { isReservedForWorker } from "./due-jobs.ts";
import { unfinishedRuns } from "./find.ts";

/** Resumes every unfinished run that can go on, oldest first. */
export async function recover(
  parts: Parts,
  tenant: string | undefined,
  options: RecoverOptions,
  resume: (run: StoredRun) => Promise<Run>,
): Promise<Run[]> {
  const { store } = parts.services;
  const resumed: Run[] = [];
  for (const run of await unfinishedRuns(store, tenant)) {
    if (await isReservedForWorker(parts, run)) continue;
    const canGoOn = isUnblockedBy(options, run) || (await isReady(store, run));
    if (!canGoOn) continue;

    try {
      resumed.push(await resume(run));
    } catch (error) {
      // Another process has taken or removed the run since it was listed.
      if (hasCode(error, "RUN_BUSY", "RUN_NOT_FOUND")) continue;
      if (!hasCode(error, "INVALID_INPUT", "STORE_DAMAGED", "STORE_TOO_NEW")) throw error;
      // One run that cannot be resumed must not keep the others waiting.
      options.onSkipped?.(problemOf(error, "warning"));
    }
  }
  return resumed;
}

/** Whether the options supply what a suspended run is waiting for. */
function isUnblockedBy({ inDoubt, budget }: RecoverOptions, run: StoredRun): boolean {
  const reason = run.state.suspension?.reason;
  if (reason === "in-doubt") return Boolean(inDoubt);
  return reason === "budget" && Object.values(budget ?? {}).some(Boolean);
}
