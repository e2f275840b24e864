// Follows a turn across its attempts, and sees that it has a worker for as long as somebody is reading.
import { setTimeout as delay } from "node:timers/promises";
import { endsAttempt, hasCode, type RunEvent } from "@reins/core";
import type { Visit } from "../handler/visit.ts";

/** How often a reader looks whether the turn's process has died, or whether somebody has answered. */
const checkEveryMs = 500;

/**
 * Yields a turn's recorded events from the first. Ends when the turn has ended, when it waits for the caller's own
 * answer, or when it has waited `limits.waitMs` for anything else.
 */
export async function* followTurn(visit: Visit, runId: string, signal: AbortSignal): AsyncGenerator<RunEvent> {
  let last: RunEvent | undefined;
  let lastEventAt = performance.now();
  while (!signal.aborted) {
    const untilNextCheck = new AbortController();
    const timer = setTimeout(() => untilNextCheck.abort(), checkEveryMs);
    const either = AbortSignal.any([signal, untilNextCheck.signal]);
    try {
      await takeUp(visit, runId, either);
      for await (const event of visit.host.events(runId, { after: last?.seq, follow: true, signal: either })) {
        last = event;
        lastEventAt = performance.now();
        yield event;
      }
      // The events did not end by themselves, so an attempt may be going on.
      if (either.aborted) continue;

      if (last && endsAttempt(last) && last.type !== "run.suspended") return;
      const hasWaitedEnough = performance.now() - lastEventAt >= visit.settings.limits.waitMs;
      if (hasWaitedEnough || (await waitsForCaller(visit, runId))) return;
      await delay(checkEveryMs, undefined, { signal: either }).catch(() => {});
    } finally {
      clearTimeout(timer);
    }
  }
}

async function waitsForCaller(visit: Visit, runId: string): Promise<boolean> {
  for (const approval of await visit.host.approvals(runId)) {
    if (await visit.canApprove(approval)) return true;
  }
  return false;
}

/** Resumes a run whose process died or stopped, whose time has come, or whose answers nobody has read. */
async function takeUp({ owned, host, resumer }: Visit, runId: string, signal: AbortSignal): Promise<void> {
  const { status, abandoned, suspension, dueAt } = await owned.find(runId);
  if (status !== "suspended" && !abandoned) return;

  const isDue = dueAt !== undefined && Date.parse(dueAt) <= Date.now();
  const needsNothing = abandoned || isDue || suspension?.reason === "interrupted";
  try {
    const run = await (needsNothing ? host.resume(runId) : host.proceed(runId, { signal }));
    if (run) resumer.trackResumed(run);
  } catch (error) {
    if (!hasCode(error, "RUN_BUSY")) throw error;
  }
}
