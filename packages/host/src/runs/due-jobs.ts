// Decides which stored runs need a worker although no client has asked to resume them.
import { hasCode, type Job, type StoredRun } from "@reins/core";
import { approvalsOf, isQueued, isReady, latestJob, postJob } from "@reins/engine";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { isTriggeredRunId } from "../triggers/run-ids.ts";

/** How long a new run is left to the client that submitted it. This is longer than a worker takes to start. */
const queuedGraceMs = 60_000;

/** Whether a run that no worker has taken yet must be left alone, because it is new or belongs to another compute. */
export async function isReservedForWorker(parts: Parts, run: StoredRun): Promise<boolean> {
  if (!isQueued(run)) return false;
  const latest = await latestJob(parts.services.store, run.id);
  // A trigger only stores its run, and has no client that hands it to a worker.
  if (!latest && isTriggeredRunId(run.id)) return false;
  if (Date.now() - run.createdAt < queuedGraceMs) return true;
  return latest !== undefined && latest.order.compute !== (await ownComputeName(parts));
}

/** An inline host gives its detached runs to child processes. */
export async function ownComputeName(parts: Parts): Promise<string> {
  return isInline(parts.settings) ? "process" : (await parts.compute()).compute.name;
}

/**
 * The job for a run of this compute that is ready to go on, or that no worker has taken in time. A running run has
 * none, since the queue itself reschedules it, and an interrupted run waits for someone to resume it.
 */
export async function dueJob(parts: Parts, run: StoredRun): Promise<Job | undefined> {
  const { store, clock } = parts.services;
  const { status, suspension, wake } = run.state;
  const canGoOn =
    status === "suspended" && suspension?.reason !== "interrupted" && (await isReady(store, run, clock.now()));
  const isOverdue = isQueued(run) && Date.now() - run.createdAt > queuedGraceMs;
  if (!canGoOn && !isOverdue) return undefined;

  const { compute } = await parts.compute();
  const { job, order } = (await latestJob(store, run.id)) ?? {};
  if (order?.compute !== compute.name) return undefined;
  // Nothing has been recorded since the latest job was posted, so that job is still to be done.
  if (order.position === run.length) return job;

  // An attempt may suspend for another reason before it reads an answer, and waking the run again for that answer would
  // get no further. `wake` leaves such an answer out. For a run that has none, each job records what it was posted for.
  const { answered } = await approvalsOf(store, run);
  const woken = JSON.stringify([suspension?.until, answered.map(({ id }) => id)]);
  if (!wake && order.woken === woken) return undefined;

  try {
    return await postJob(store, run.id, { compute: compute.name, position: run.length, woken });
  } catch (error) {
    if (hasCode(error, "RUN_NOT_FOUND")) return undefined;
    throw error;
  }
}

/** After an answer or a signal, sends the run to the compute's queue, if the compute has one. */
export async function dispatchIfDue(parts: Parts, runId: string): Promise<void> {
  if (isInline(parts.settings)) return;
  try {
    const { compute } = await parts.compute();
    if (!compute.serve) return;
    const run = await parts.services.store.get(runId);
    const job = run && (await dueJob(parts, run));
    if (job) await compute.dispatch(job);
  } catch {
    // The message is stored already, and a worker's periodic search for due jobs will find the run.
  }
}
