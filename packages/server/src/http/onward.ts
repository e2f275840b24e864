import { setTimeout as delay } from "node:timers/promises";
import type { ErrorInfo, RunEvent } from "@reins/core";
import type { Host, Run } from "@reins/host";
import { describeError } from "../guard.ts";

const handOverPollMs = 50;

type FollowOptions = { after?: number; deltas?: boolean; signal: AbortSignal };

/** Keeps track of the runs that this server is moving on, which the store may still show as suspended. */
export interface Onward {
  /** Resolves once the run's answers have been taken up, or with why they could not be. Never rejects. */
  proceed(runId: string): Promise<ErrorInfo | undefined>;
  resumed(run: Run): void;
  /** A run's events until it stops, which a suspension that is about to be lifted is not. */
  follow(runId: string, options: FollowOptions): AsyncIterable<RunEvent>;
  close(): Promise<void>;
}

export function createOnward(host: Host, onError: (error: unknown) => void = () => {}): Onward {
  const closed = new AbortController();
  const moving = new Map<string, Promise<unknown>>();
  const starting = new Set<Promise<unknown>>();

  function track(runId: string, work: Promise<unknown>): void {
    const all: Promise<unknown> = Promise.all([moving.get(runId), work.catch(onError)]).finally(() => {
      if (moving.get(runId) === all) moving.delete(runId);
    });
    moving.set(runId, all);
  }

  async function takeUp(runId: string): Promise<Run | undefined> {
    // An attempt that is under way takes answers by itself. Another is due only for those that it misses.
    await moving.get(runId);
    if (closed.signal.aborted) return undefined;
    const start = host.proceed(runId, { signal: closed.signal });
    starting.add(start);
    return start.finally(() => starting.delete(start));
  }

  return {
    proceed(runId) {
      const started = takeUp(runId);
      track(
        runId,
        started.then((run) => run?.result()),
      );
      return started.then(() => undefined, describeError);
    },
    resumed: (run) => track(run.id, run.result()),
    async *follow(runId, { after, ...options }) {
      for (let again = true; again && !options.signal.aborted; ) {
        again = moving.has(runId);
        for await (const event of host.events(runId, { ...options, after, follow: true })) {
          after = event.seq ?? after;
          again ||= moving.has(runId);
          yield event;
        }
        again ||= moving.has(runId);
        if (moving.has(runId)) await Promise.race([moving.get(runId), delay(handOverPollMs)]);
      }
    },
    async close() {
      closed.abort();
      await Promise.allSettled(starting);
    },
  };
}
