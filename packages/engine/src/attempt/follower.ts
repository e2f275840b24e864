import { setTimeout as delay } from "node:timers/promises";
import { endsAttempt, hasCode, type Job, type JobListener, ReinsError, type RunEvent } from "@reins/core";
import type { AttemptOptions } from "../context/frame.ts";
import type { Services } from "../context/services.ts";
import type { Attempt } from "./attempt.ts";
import type { Ending } from "./ending.ts";
import { createFeed, storedEvents } from "./feed.ts";
import { interruptKey, takeJob, wasInterrupted } from "./job.ts";

export interface Following extends Pick<AttemptOptions, "ask"> {
  /** The journal's length when the job was asked for. */
  position: number;
  /** The listener will be told of each event. Otherwise the store is watched. */
  streams: boolean;
  /** The listener will be told when the job is done, so the store is watched only for a reader of events. */
  hearsOfEnd?: boolean;
}

const pollMs = 100;
const watchedPollMs = 2000;

/**
 * A job that runs elsewhere, seen as one attempt here however many workers it takes. The journal is the source of
 * every recorded event; a worker only says how far to read, so that its live text falls in the right place.
 */
export function followJob(
  services: Services,
  job: Job,
  { position, streams, hearsOfEnd, ask }: Following,
): { attempt: Attempt; listener: JobListener } {
  const { store } = services;
  const id = job.runId;
  const feed = createFeed(store, id, position);
  const cursor = { position };
  const finished = new AbortController();
  const { promise: ending, resolve, reject } = Promise.withResolvers<Ending>();
  /** Events that have been read from the store. Those from `next` on are not published yet. */
  let ahead: { event: RunEvent; position: number }[] = [];
  let next = 0;
  let last: RunEvent | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let pollQueued = false;
  let interrupting = false;

  function finish(settle: () => void): void {
    finished.abort();
    feed.end();
    settle();
  }
  const fail = (error: unknown): void => finish(() => reject(error));
  function enqueue(task: () => unknown): Promise<unknown> {
    queue = queue.then(() => (finished.signal.aborted ? undefined : task())).catch(fail);
    return queue;
  }

  async function publishUpTo(seq: number): Promise<void> {
    if ((ahead.at(-1)?.event.seq ?? 0) < seq) {
      ahead = ahead.slice(next);
      next = 0;
      for await (const event of storedEvents(store, id, cursor)) ahead.push({ event, position: cursor.position });
    }
    for (let item = ahead[next]; item && (item.event.seq ?? 0) <= seq; item = ahead[++next]) {
      const { event } = item;
      last = event;
      feed.publish(event);
      feed.reached(item.position);
      if (endsAttempt(event) && !isInterruption(event)) return finish(() => resolve(event));
    }
    // An interruption that no client asked for is a worker shutting down, and another goes on.
    const paused = last;
    if (paused && isInterruption(paused) && wasInterrupted(await store.inbox(id), job)) {
      finish(() => resolve(paused as Ending));
    }
  }
  function poll(): void {
    if (pollQueued) return;
    pollQueued = true;
    void enqueue(() => {
      pollQueued = false;
      return publishUpTo(Infinity);
    });
  }

  /** Takes the run, only to record its ending when no worker is there to. False if a worker holds it. */
  async function recordEnding(reason: unknown): Promise<boolean> {
    try {
      await (await takeJob(services, job, { work: () => Promise.reject(reason) }))?.ending;
      return true;
    } catch (error) {
      if (hasCode(error, "RUN_BUSY", "LEASE_LOST")) return false;
      throw error;
    }
  }
  async function interrupt(): Promise<void> {
    watch();
    await store.post(id, interruptKey(job), "{}");
    // Queued, so that the caller does not get the result while this still holds the lease.
    while ((await enqueue(() => recordEnding(undefined))) === false) await delay(pollMs);
    poll();
  }
  async function ended(error: unknown): Promise<void> {
    if (hasCode(error, "WORKER_FAILED") && (await store.get(id))?.state.status === "running") await recordEnding(error);
    await publishUpTo(Infinity);
    const hint = `\`reins show ${id}\` tells how it stands.`;
    if (!finished.signal.aborted) {
      throw error ?? new ReinsError("WORKER_FAILED", `The worker left run ${id} unfinished.`, { hint });
    }
  }

  let isWatching = false;
  function watch(): void {
    if (streams || isWatching || finished.signal.aborted) return;
    isWatching = true;
    const unwatch = store.watch?.(id, poll);
    finished.signal.addEventListener("abort", () => unwatch?.());
    poll();
  }

  if (!streams) {
    const timer = setInterval(poll, store.watch ? watchedPollMs : pollMs);
    finished.signal.addEventListener("abort", () => clearInterval(timer));
    if (!hearsOfEnd) watch();
  }
  ending.catch(() => {});

  return {
    attempt: {
      id,
      ending,
      events() {
        watch();
        return feed.read();
      },
      nudge: watch,
      interrupt() {
        if (!interrupting && !finished.signal.aborted) interrupt().catch(fail);
        interrupting = true;
      },
    },
    listener: {
      signal: finished.signal,
      recorded: (seq) => void enqueue(() => publishUpTo(seq)),
      delta: (event) => void enqueue(() => feed.publish(event)),
      ended: (error) => void enqueue(() => ended(error)),
      ask:
        ask &&
        (async (approvalId, signal) => {
          await queue;
          const approval = (await store.get(id))?.state.pending.find((pending) => pending.id === approvalId);
          const open = AbortSignal.any([signal, finished.signal]);
          return approval && !open.aborted ? ask(approval, open) : undefined;
        }),
    },
  };
}

function isInterruption(event: RunEvent): boolean {
  return event.type === "run.suspended" && event.reason === "interrupted";
}
