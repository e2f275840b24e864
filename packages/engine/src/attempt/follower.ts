import { setTimeout as delay } from "node:timers/promises";
import { endsAttempt, hasCode, type Job, type JobListener, ReinsError, type RunEvent } from "@reins/core";
import type { AttemptOptions } from "../context/frame.ts";
import type { Services } from "../context/services.ts";
import type { Attempt, Ending } from "./attempt.ts";
import { createFeed, storedEvents } from "./feed.ts";
import { interruptKey, takeJob, wasInterrupted } from "./job.ts";

export interface Following extends Pick<AttemptOptions, "ask"> {
  /** The journal's length when the job was asked for. */
  position: number;
  /** The listener will be told of each event. Otherwise the store is watched. */
  streams: boolean;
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
  { position, streams, ask }: Following,
): { attempt: Attempt; listener: JobListener } {
  const { store } = services;
  const id = job.runId;
  const feed = createFeed(store, id, position);
  const cursor = { position };
  const over = new AbortController();
  const { promise: ending, resolve, reject } = Promise.withResolvers<Ending>();
  let ahead: { event: RunEvent; position: number }[] = [];
  let next = 0;
  let last: RunEvent | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let lookPlanned = false;
  let interrupting = false;

  function finish(settle: () => void): void {
    over.abort();
    feed.end();
    settle();
  }
  const fail = (error: unknown): void => finish(() => reject(error));
  function inTurn(task: () => unknown): Promise<unknown> {
    queue = queue.then(() => (over.signal.aborted ? undefined : task())).catch(fail);
    return queue;
  }

  async function publishUpTo(seq: number): Promise<void> {
    if ((ahead.at(-1)?.event.seq ?? 0) < seq) {
      [ahead, next] = [ahead.slice(next), 0];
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
    if (paused && isInterruption(paused) && wasInterrupted(await store.inbox(id), job))
      finish(() => resolve(paused as Ending));
  }
  function look(): void {
    if (lookPlanned) return;
    lookPlanned = true;
    void inTurn(() => {
      lookPlanned = false;
      return publishUpTo(Infinity);
    });
  }

  /** Takes the run only to record an ending that no worker is there to record. */
  async function standIn(reason: unknown): Promise<boolean> {
    try {
      await (await takeJob(services, job, { work: () => Promise.reject(reason) }))?.ending;
      return true;
    } catch (error) {
      if (hasCode(error, "RUN_BUSY", "LEASE_LOST")) return false;
      throw error;
    }
  }
  async function interrupt(): Promise<void> {
    await store.post(id, interruptKey(job), "{}");
    // In turn, so that the caller does not get the result while this still holds the lease.
    while ((await inTurn(() => standIn(undefined))) === false) await delay(pollMs);
    look();
  }
  async function ended(error: unknown): Promise<void> {
    if (hasCode(error, "WORKER_FAILED") && (await store.get(id))?.state.status === "running") await standIn(error);
    await publishUpTo(Infinity);
    const hint = `\`reins show ${id}\` tells how it stands.`;
    if (!over.signal.aborted)
      throw error ?? new ReinsError("WORKER_FAILED", `The worker left run ${id} unfinished.`, { hint });
  }

  if (!streams) {
    const unwatch = store.watch?.(id, look);
    const timer = setInterval(look, unwatch ? watchedPollMs : pollMs);
    over.signal.addEventListener("abort", () => {
      clearInterval(timer);
      unwatch?.();
    });
    look();
  }
  ending.catch(() => {});

  return {
    attempt: {
      ...{ id, ending, events: feed.read, nudge() {} },
      interrupt() {
        if (!interrupting && !over.signal.aborted) interrupt().catch(fail);
        interrupting = true;
      },
    },
    listener: {
      signal: over.signal,
      recorded: (seq) => void inTurn(() => publishUpTo(seq)),
      delta: (event) => void inTurn(() => feed.publish(event)),
      ended: (error) => void inTurn(() => ended(error)),
      ask:
        ask &&
        (async (approvalId, signal) => {
          await queue;
          const approval = (await store.get(id))?.state.pending.find((pending) => pending.id === approvalId);
          const open = AbortSignal.any([signal, over.signal]);
          return approval && !open.aborted ? ask(approval, open) : undefined;
        }),
    },
  };
}

function isInterruption(event: RunEvent): boolean {
  return event.type === "run.suspended" && event.reason === "interrupted";
}
