// Takes up the runs that can go on, a bounded number at a time. The lease decides which daemon gets each.
import { hasCode, type StoredRun } from "@reins/core";
import { isReady, latestJob } from "@reins/engine";
import type { Run } from "../api/run.ts";
import { isReservedForWorker, ownComputeName } from "../runs/due-jobs.ts";
import { nextRuns } from "../runs/next-runs.ts";
import { createPatience } from "../runs/patience.ts";
import type { Parts } from "../setup/parts.ts";
import { backoffMs } from "./backoff.ts";
import { restAfterCrash, wasHandedBack } from "./notes.ts";

/** An attempt that gets nowhere records its start, its ending and perhaps its settings. */
const recordsOfIdleAttempt = 3;
const quotaRestFactor = 4;
const maxQuotaRestMs = 30_000;
/** Each search lists the runs that are going too. With thousands, the next waits, or listing them is all that is done. */
const manyHeldRuns = 1000;
const restMsPerHeldRun = 0.1;
const maxPassedOverMs = 10 * 60_000;

export interface WakerOptions {
  concurrency: number;
  signal: AbortSignal;
  resume(run: StoredRun): Promise<Run>;
  /** Asks for the next sweep to come at once. */
  hurry(): void;
  log(line: string): void;
  onError(subject: string, error: unknown): void;
}

export interface Waker {
  /** Looks at each due run once, and waits for a free place where it needs one. */
  sweep(): Promise<void>;
  /** The runs in hand, each with a promise of its attempt's end. */
  going: Map<Run, Promise<void>>;
}

export function createWaker(parts: Parts, { concurrency, signal, resume, hurry, log, onError }: WakerOptions): Waker {
  const { store, clock } = parts.services;
  const going = new Map<Run, Promise<void>>();
  const inHand = new Set<string>();
  /** Runs that failed to go on, with the real time until which each is left alone. */
  const resting = new Map<string, { failures: number; until: number }>();
  /** Runs that are due and must stay stopped, each with its length and the real time at which to look again. */
  const passedOver = new Map<string, { length: number; until: number }>();
  const patience = createPatience(parts.services.limits.leaseMs);
  let quotasRestUntil = 0;
  let searchRestsUntil = 0;
  let place = Promise.withResolvers<void>();
  signal.addEventListener("abort", () => place.resolve(), { once: true });

  function rest(runId: string, error: unknown): void {
    // Another process has taken or removed the run.
    if (hasCode(error, "RUN_BUSY", "RUN_NOT_FOUND")) return;
    const failures = (resting.get(runId)?.failures ?? 0) + 1;
    resting.set(runId, { failures, until: performance.now() + backoffMs(failures) });
    onError(`Run ${runId}`, error);
  }

  async function isForThisDaemon(run: StoredRun): Promise<boolean> {
    if (patience.waitsFor(run)) return false;
    if (!(await isReady(store, run, clock.now())) || (await isReservedForWorker(parts, run))) return false;
    // Whoever pressed Ctrl-C wants the run to stay stopped.
    if (run.state.suspension?.reason === "interrupted" && !(await wasHandedBack(store, run.id))) return false;
    const { order } = (await latestJob(store, run.id)) ?? {};
    if (order && order.compute !== (await ownComputeName(parts))) return false;
    return (await restAfterCrash(store, run)) <= 0;
  }

  async function follow(attempt: Run, before: StoredRun): Promise<void> {
    const result = await attempt.result();
    log(`Run ${before.id}: ${result.status}${result.status === "suspended" ? ` (${result.reason})` : ""}.`);
    const after = result.status === "suspended" && !signal.aborted ? await store.get(before.id) : undefined;
    if (after && after.length <= before.length + recordsOfIdleAttempt && (await isForThisDaemon(after))) {
      throw new Error("It is due, and resuming it gets no further.");
    }
    resting.delete(before.id);
  }

  /** Such runs pile up. A note that hands one back comes as it stops, so the older it is, the less often it is looked at. */
  function passOver({ id, length, state, updatedAt }: StoredRun): void {
    if (state.suspension?.reason !== "interrupted") return;
    passedOver.set(id, { length, until: performance.now() + Math.min(Date.now() - updatedAt, maxPassedOverMs) });
  }

  function isLeftAlone({ id, length }: StoredRun): boolean {
    const passed = passedOver.get(id);
    const until = Math.max(resting.get(id)?.until ?? 0, passed?.length === length ? passed.until : 0);
    return inHand.has(id) || until > performance.now();
  }

  async function take(listed: StoredRun): Promise<void> {
    if (!(await isForThisDaemon(listed))) return passOver(listed);
    while (going.size >= concurrency && !signal.aborted) {
      place = Promise.withResolvers<void>();
      await place.promise;
    }
    // The list may be old by now.
    const run = await store.get(listed.id);
    if (!run || !(await isForThisDaemon(run)) || signal.aborted) return;

    const attempt = await resume(run);
    log(`Run ${run.id}: taken.`);
    inHand.add(run.id);
    const ended = follow(attempt, run)
      .catch((error) => rest(run.id, error))
      .finally(() => {
        going.delete(attempt);
        inHand.delete(run.id);
        place.resolve();
        if (run.state.suspension?.reason !== "quota") return;
        // Its place is free for the next in line.
        quotasRestUntil = 0;
        hurry();
      });
    going.set(attempt, ended);
  }

  /** A long line, or a slow `quotas` function, is looked at less often, so that it does not hold up other runs. */
  async function wakeForQuotas(): Promise<string[]> {
    const startedAt = performance.now();
    if (startedAt < quotasRestUntil) return [];
    try {
      return await parts.quotas.wake();
    } catch (error) {
      onError("The search for runs that wait for a quota", error);
      return [];
    } finally {
      const tookMs = performance.now() - startedAt;
      quotasRestUntil = performance.now() + Math.min(tookMs * quotaRestFactor, maxQuotaRestMs);
    }
  }

  async function sweep(): Promise<void> {
    if (performance.now() < searchRestsUntil) return;
    let held = 0;
    const noLongerDue = new Set([...resting.keys(), ...passedOver.keys()]);
    for await (const run of nextRuns(parts.services, await wakeForQuotas())) {
      if (signal.aborted) return;
      noLongerDue.delete(run.id);
      if (run.lease?.live) held++;
      if (isLeftAlone(run)) continue;
      await take(run).catch((error) => rest(run.id, error));
    }
    if (held > manyHeldRuns) searchRestsUntil = performance.now() + held * restMsPerHeldRun;
    patience.forgetUnseen();
    for (const runId of noLongerDue) {
      resting.delete(runId);
      passedOver.delete(runId);
    }
  }

  return { sweep, going };
}
