// Follows a turn across its attempts, and sees that it has a worker for as long as somebody is reading.
import { setTimeout as delay } from "node:timers/promises";
import { type Approval, endsAttempt, hasCode, type RunEvent } from "@reins/core";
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
  const heldQuestionAfter = watchHeldQuestion();
  while (!signal.aborted) {
    await takeUp(visit, runId, signal);
    const wasResuming = visit.resumer.resuming(runId);
    for await (const event of eventsUntilStopped(visit, runId, last?.seq, signal)) {
      last = event;
      lastEventAt = performance.now();
      yield event;
      const question = heldQuestionAfter(event);
      if (question && (await holdsForCaller(visit, question))) return;
    }

    // On a compute, the run stays as it stopped until a worker has started.
    const resuming = visit.resumer.resuming(runId) ?? wasResuming;
    if (resuming && last?.type !== "run.completed" && last?.type !== "run.cancelled") {
      await Promise.race([resuming, pause(signal)]);
      continue;
    }

    if (last && endsAttempt(last) && last.type !== "run.suspended") return;
    const hasWaitedEnough = performance.now() - lastEventAt >= visit.settings.limits.waitMs;
    if (hasWaitedEnough || (await waitsForCaller(visit, runId))) return;
    await pause(signal);
  }
}

function pause(signal: AbortSignal): Promise<void> {
  return delay(checkEveryMs, undefined, { signal }).catch(() => {});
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

/**
 * An MCP server's question does not suspend the run at once, since its call is held open. Gives that question when no
 * other call is going: only then does a client send an answer, and only once its stream has ended.
 */
function watchHeldQuestion(): (event: RunEvent) => Approval | undefined {
  const calls = new Set<string | undefined>();
  const questions = new Map<string, Approval>();
  return (event) => {
    if (event.type === "tool.started") calls.add(event.path);
    if (event.type === "tool.completed") calls.delete(event.path);
    if (event.type === "approval.requested" && event.approval.schema) questions.set(event.approval.id, event.approval);
    if (event.type === "approval.resolved") questions.delete(event.approval.id);
    if (event.type === "run.suspended" || event.type === "run.resumed" || calls.size === 0) {
      calls.clear();
      questions.clear();
    }
    return calls.size <= questions.size ? questions.values().next().value : undefined;
  };
}

async function holdsForCaller(visit: Visit, question: Approval): Promise<boolean> {
  const { status } = await visit.owned.find(question.runId);
  const isOpen =
    status === "running" && (await visit.host.approvals(question.runId)).some(({ id }) => id === question.id);
  return isOpen && visit.canApprove(question);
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
  // Each further resume would send a compute another job.
  if ((status !== "suspended" && !abandoned) || resumer.resuming(runId)) return;

  const isDue = dueAt !== undefined && Date.parse(dueAt) <= Date.now();
  const needsNothing = abandoned || isDue || suspension?.reason === "interrupted";
  try {
    const run = await (needsNothing ? host.resume(runId) : host.proceed(runId, { signal }));
    if (run) resumer.trackResumed(run);
  } catch (error) {
    if (!hasCode(error, "RUN_BUSY")) throw error;
  }
}
