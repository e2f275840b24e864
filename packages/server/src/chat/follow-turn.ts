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
    await takeUp(visit, runId, signal);
    for await (const event of eventsUntilStopped(visit, runId, last?.seq, signal)) {
      last = event;
      lastEventAt = performance.now();
      yield event;
    }

    if (last && endsAttempt(last) && last.type !== "run.suspended") return;
    const hasWaitedEnough = performance.now() - lastEventAt >= visit.settings.limits.waitMs;
    if (hasWaitedEnough || (await waitsForCaller(visit, runId))) return;
    await delay(checkEveryMs, undefined, { signal }).catch(() => {});
  }
}

/** A run whose process has died still counts as running, so its events would never end unless it were taken up. */
async function* eventsUntilStopped(
  visit: Visit,
  runId: string,
  after: number | undefined,
  clientLeft: AbortSignal,
): AsyncGenerator<RunEvent> {
  const ended = new AbortController();
  const signal = AbortSignal.any([clientLeft, ended.signal]);
  async function keepAtWork(): Promise<never> {
    for (;;) {
      await delay(checkEveryMs, undefined, { signal });
      await takeUp(visit, runId, signal);
    }
  }
  keepAtWork().catch((error) => {
    if (!signal.aborted) ended.abort(error);
  });

  try {
    yield* visit.host.events(runId, { after, follow: true, signal });
    ended.signal.throwIfAborted();
  } finally {
    ended.abort();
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
