import { setTimeout as delay } from "node:timers/promises";
import type { ErrorInfo, RunEvent } from "@reins/core";
import type { Host, Run } from "@reins/host";
import { describeError } from "../responses.ts";

const resumePollMs = 50;
/** The reply to an answer waits this long for the run to resume, so that the client's next request usually sees it. */
const resumeWaitMs = 500;

type FollowOptions = { after?: number; deltas?: boolean; signal: AbortSignal };

/**
 * Resumes runs that were answered or signalled through this server. It remembers which runs it is resuming, because for
 * a moment the store still shows them as suspended.
 */
export interface AutoResumer {
  /** Resolves once the run has read its answers, or with the error that prevented this. Never rejects. */
  resumeAfterAnswer(runId: string): Promise<ErrorInfo | undefined>;
  /** The same, but it resolves after a moment at the latest, so that a reply can wait for it. */
  resumeBeforeReply(runId: string): Promise<ErrorInfo | undefined>;
  /** Registers a run that a request resumed directly. */
  trackResumed(run: Run): void;
  /** If this server is resuming the run, a promise that resolves when that attempt has ended. */
  resuming(runId: string): Promise<unknown> | undefined;
  /** A run's events until it stops. The events continue past a suspension if this server is resuming the run. */
  follow(runId: string, options: FollowOptions): AsyncIterable<RunEvent>;
  /** Resumes no more runs. Those that are already running are left to the host. */
  close(): Promise<void>;
}

/** `onResumed` is given each attempt as it starts. */
export function createAutoResumer(
  host: Host,
  onError: (error: unknown) => void = () => {},
  onResumed?: (run: Run) => void,
): AutoResumer {
  const closed = new AbortController();
  /** By run id: resolves when every attempt that this server has started or queued for the run has ended. */
  const activeRuns = new Map<string, Promise<unknown>>();
  /** The calls of `host.proceed` that have not returned yet. */
  const pendingStarts = new Set<Promise<unknown>>();

  function track(runId: string, attempt: Promise<unknown>): void {
    const earlierAttempts = activeRuns.get(runId);
    const allAttempts: Promise<unknown> = Promise.all([earlierAttempts, attempt.catch(onError)]).finally(() => {
      if (activeRuns.get(runId) === allAttempts) activeRuns.delete(runId);
    });
    activeRuns.set(runId, allAttempts);
  }

  async function resumeIfNeeded(runId: string): Promise<Run | undefined> {
    // A running attempt reads answers by itself. Another attempt is needed only if it suspends without seeing them.
    await activeRuns.get(runId);
    if (closed.signal.aborted) return undefined;
    const start = host.proceed(runId, { signal: closed.signal });
    pendingStarts.add(start);
    const run = await start.finally(() => pendingStarts.delete(start));
    if (run) onResumed?.(run);
    return run;
  }

  function resumeAfterAnswer(runId: string): Promise<ErrorInfo | undefined> {
    const started = resumeIfNeeded(runId);
    const ended = started.then((run) => run?.result());
    track(runId, ended);
    return started.then(() => undefined, describeError);
  }

  function resumeBeforeReply(runId: string): Promise<ErrorInfo | undefined> {
    return Promise.race([resumeAfterAnswer(runId), delay(resumeWaitMs, undefined, { ref: false })]);
  }

  function trackResumed(run: Run): void {
    onResumed?.(run);
    track(run.id, run.result());
  }

  async function* follow(runId: string, { after, deltas, signal }: FollowOptions): AsyncIterable<RunEvent> {
    let lastSeq = after;
    while (!signal.aborted) {
      // `host.events` ends at a suspension. If the run was being resumed at any time meanwhile, more may follow.
      let mayHaveMore = activeRuns.has(runId);
      for await (const event of host.events(runId, { after: lastSeq, deltas, signal, follow: true })) {
        lastSeq = event.seq ?? lastSeq;
        mayHaveMore ||= activeRuns.has(runId);
        yield event;
      }

      const attempts = activeRuns.get(runId);
      if (attempts) await Promise.race([attempts, delay(resumePollMs)]);
      else if (!mayHaveMore) return;
    }
  }

  async function close(): Promise<void> {
    closed.abort();
    await Promise.allSettled(pendingStarts);
  }

  return {
    resumeAfterAnswer,
    resumeBeforeReply,
    trackResumed,
    resuming: (runId) => activeRuns.get(runId),
    follow,
    close,
  };
}
