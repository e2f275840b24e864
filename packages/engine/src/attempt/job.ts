import { setTimeout as delay } from "node:timers/promises";
import { type Budget, hasCode, type Job, ReinsError, type Store, type StoredRun } from "@reins/core";
import type { Services } from "../context/services.ts";
import { digestOf } from "../journal/digest.ts";
import { readDefinition, readHistory } from "../journal/history.ts";
import { releaseLease, takeLease } from "../journal/lease.ts";
import type { Definition } from "../journal/record.ts";
import { type Attempt, type ResumeOptions, runAttempt } from "./attempt.ts";

/** What a job asks for. It waits in the run's inbox, so that only ids pass through a compute. */
export interface Order {
  compute: string;
  /** The journal's length when it was asked for. */
  position: number;
  budget?: Budget;
  inDoubt?: ResumeOptions["inDoubt"];
  move?: ResumeOptions["move"];
  /**
   * Present if the job was started automatically: it names the answers, or the end of a rate limit, that woke the run.
   */
  woken?: string;
  /** The client could not tell whether a worker has what the run needs. */
  unchecked?: boolean;
}

export interface JobOptions extends ResumeOptions {
  /** Rejects if this worker lacks something that the run needs, which fails the run before its first step. */
  check?(definition: Definition): Promise<void>;
}

const orderPrefix = "job:";
const interruptPrefix = "interrupt:";
const busyPollMs = 250;

export function interruptKey(job: Job): string {
  return interruptPrefix + job.id;
}

/** Whether a client asked to interrupt this job or a later one. A job's id starts with its position. */
export function wasInterrupted(inbox: Map<string, string>, job: Job): boolean {
  const positionOf = (id: string): number => Number.parseInt(id, 10);
  return [...inbox.keys()].some(
    (key) => key.startsWith(interruptPrefix) && positionOf(key.slice(interruptPrefix.length)) >= positionOf(job.id),
  );
}

export async function postJob(store: Store, runId: string, order: Order): Promise<Job> {
  const asked = [order.compute, order.budget ?? {}, order.inDoubt ?? "", ...(order.move ? [order.move] : [])];
  const id = `${order.position}-${digestOf(asked).slice(0, 8)}`;
  await store.post(runId, orderPrefix + id, JSON.stringify(order));
  return { runId, id };
}

export async function latestJob(store: Store, runId: string): Promise<{ job: Job; order: Order } | undefined> {
  const jobs = [...(await store.inbox(runId))]
    .filter(([key]) => key.startsWith(orderPrefix))
    .map(([key, text]) => ({ job: { runId, id: key.slice(orderPrefix.length) }, order: JSON.parse(text) as Order }));
  return jobs.sort((a, b) => a.order.position - b.order.position).at(-1);
}

/** Submitted, and never yet taken by a worker. */
export function isQueued({ state, lease, length }: StoredRun): boolean {
  return state.status === "running" && lease === undefined && length === 1;
}

/**
 * The job's run and order, or undefined if the job is done. A job that a worker left when it shut down is still open.
 */
async function openJob(store: Store, job: Job): Promise<{ run: StoredRun; order: Order } | undefined> {
  const [run, inbox] = await Promise.all([store.get(job.runId), store.inbox(job.runId)]);
  const text = inbox.get(orderPrefix + job.id);
  if (!run || text === undefined) {
    throw new ReinsError("RUN_NOT_FOUND", `The worker's store has no run ${job.runId} with the job ${job.id}.`, {
      hint: "Give the client and its workers the same `store`.",
    });
  }
  const order: Order = JSON.parse(text);
  const { status, suspension } = run.state;
  const handedBack = suspension?.reason === "interrupted" && !wasInterrupted(inbox, job);
  const isOpen = status === "running" || handedBack || (run.length === order.position && status !== "completed");
  return isOpen && status !== "cancelled" ? { run, order } : undefined;
}

/** Starts an attempt for a job, or gives nothing if it is done. Rejects with `RUN_BUSY`. */
export async function takeJob(
  services: Services,
  job: Job,
  { check, ...options }: JobOptions,
): Promise<Attempt | undefined> {
  const { store } = services;
  const seen = await openJob(store, job);
  if (!seen) return undefined;
  if (check && seen.order.unchecked && seen.run.length === 1) {
    await check(await readDefinition(store, job.runId)).catch((error) => {
      options.work = () => Promise.reject(error);
    });
  }
  const lease = await takeLease(store, seen.run, services.limits.leaseMs);
  let attempt: Attempt | undefined;
  try {
    // Another worker may have done it between the look and the lease.
    const { run, order } = (await openJob(store, job)) ?? {};
    if (!run || !order) return undefined;
    // The person answered for the calls that were in doubt then, not for those of a worker that has died since.
    const inDoubt = run.length === order.position ? order.inDoubt : undefined;
    const given = { ...options, budget: order.budget, move: order.move, inDoubt, interruptKey: interruptKey(job) };
    attempt = runAttempt(services, lease, await readHistory(store, job.runId), given);
    return attempt;
  } finally {
    if (!attempt) await releaseLease(store, lease);
  }
}

/** Performs a job, first waiting for the lease of a dead worker to expire. False if `signal` stopped it first. */
export async function performJob(
  services: Services,
  job: Job,
  { signal, started, ...options }: JobOptions & { signal?: AbortSignal; started(attempt: Attempt): void },
): Promise<boolean> {
  while (!signal?.aborted) {
    let attempt: Attempt | undefined;
    try {
      attempt = await takeJob(services, job, options);
    } catch (error) {
      if (!hasCode(error, "RUN_BUSY")) throw error;
      await delay(busyPollMs, undefined, { signal }).catch(() => {});
      continue;
    }
    if (!attempt) return true;
    const { interrupt } = attempt;
    started(attempt);
    if (signal?.aborted) interrupt();
    signal?.addEventListener("abort", interrupt);
    const ending = await attempt.ending.finally(() => signal?.removeEventListener("abort", interrupt));
    if (ending.type !== "run.suspended" || ending.reason !== "interrupted") return true;
    return wasInterrupted(await services.store.inbox(job.runId), job);
  }
  return false;
}
