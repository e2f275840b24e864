import { setTimeout as delay } from "node:timers/promises";
import { hasCode, ReinsError, type StoredRun } from "@reins/core";
import { isReady } from "@reins/engine";
import type { RecoverOptions, Run } from "../api/run.ts";
import { problemOf } from "../problem.ts";
import type { Parts } from "../setup/parts.ts";
import { isReservedForWorker } from "./due-jobs.ts";
import { unfinishedRuns } from "./find.ts";
import { nextRuns, runsOf } from "./next-runs.ts";
import { createPatience } from "./patience.ts";

const defaultConcurrency = 16;
const secondLookMs = 250;

/** Resumes every unfinished run that can go on, a few at a time, and resolves when the last has started. */
export async function recover(
  parts: Parts,
  tenant: string | undefined,
  options: RecoverOptions,
  resume: (run: StoredRun) => Promise<Run>,
): Promise<Run[]> {
  const { store, clock } = parts.services;
  const { concurrency = defaultConcurrency, signal, inDoubt, budget } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new ReinsError("INVALID_INPUT", "The concurrency of recover must be a whole number from 1.");
  }

  const patience = createPatience(parts.services.limits.leaseMs);
  /** Runs whose holder may only be busy. */
  const inQuestion = new Set<string>();

  async function canGoOn(run: StoredRun): Promise<boolean> {
    if (patience.waitsFor(run)) {
      inQuestion.add(run.id);
      return false;
    }
    if (await isReservedForWorker(parts, run)) return false;
    return isUnblockedBy(options, run) || isReady(store, run, clock.now());
  }

  await parts.notifier?.sweep(tenant);

  /** The latest attempt at each run. One that found no place under a quota may get a second. */
  const resumed = new Map<string, Run>();
  let inLine = new Set<string>();
  let going = 0;
  let ended = 0;
  let stopWaiting = (): void => {};
  const isStopped = (): boolean => Boolean(signal?.aborted) || parts.closing.aborted;
  function onEnded(): void {
    going--;
    ended++;
    stopWaiting();
  }
  async function waitForEnding(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    stopWaiting = resolve;
    signal?.addEventListener("abort", stopWaiting);
    if (!signal?.aborted) await promise;
    signal?.removeEventListener("abort", stopWaiting);
  }

  async function takeUp(candidates: AsyncIterable<StoredRun> | StoredRun[]): Promise<void> {
    for await (const listed of candidates) {
      if (!(await canGoOn(listed))) continue;
      if (going >= concurrency) await waitForEnding();
      if (isStopped()) break;
      // The list may be old by now.
      const run = await store.get(listed.id);
      if (!run || run.tenant !== listed.tenant || !(await canGoOn(run))) continue;

      inLine.delete(run.id);
      try {
        const started = await resume(run);
        going++;
        started.result().then(onEnded, onEnded);
        resumed.set(run.id, started);
        options.onResumed?.(started);
      } catch (error) {
        // Another process has taken or removed the run since it was listed.
        if (hasCode(error, "RUN_BUSY", "RUN_NOT_FOUND")) continue;
        if (!hasCode(error, "INVALID_INPUT", "STORE_DAMAGED", "STORE_TOO_NEW")) throw error;
        // One run that cannot be resumed must not keep the others waiting.
        options.onSkipped?.(problemOf(error, "warning"));
      }
    }
  }

  // A run that waits for one of these options is never due by itself.
  const hasAnswers = inDoubt !== undefined || Object.values(budget ?? {}).some(Boolean);
  const woken = await parts.quotas.wake({ mustReadAll: true });
  await takeUp(hasAnswers ? await unfinishedRuns(store, tenant) : nextRuns(parts.services, woken, tenant));
  while (inQuestion.size > 0 && !isStopped()) {
    await delay(secondLookMs);
    const runIds = [...inQuestion];
    inQuestion.clear();
    await takeUp(runsOf(store, runIds, tenant));
  }

  // Each run that ends may free a place. Runs that join the line later are not waited for, or this might never end.
  if (resumed.size > 0) inLine = new Set(await parts.quotas.waitingForPlace(tenant));
  for (const runId of woken) if (resumed.has(runId)) inLine.delete(runId);
  for (let endedBefore = 0; inLine.size > 0 && (going > 0 || ended > endedBefore); ) {
    if (ended === endedBefore) await waitForEnding();
    if (isStopped()) break;
    endedBefore = ended;
    await takeUp(runsOf(store, await parts.quotas.wake(), tenant));
  }
  return [...resumed.values()];
}

/** Whether the options supply what a suspended run is waiting for. */
function isUnblockedBy({ inDoubt, budget }: RecoverOptions, run: StoredRun): boolean {
  const reason = run.state.suspension?.reason;
  if (reason === "in-doubt") return Boolean(inDoubt);
  return reason === "budget" && Object.values(budget ?? {}).some(Boolean);
}
