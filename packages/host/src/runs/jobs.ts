import { hasCode, type Job, ReinsError, refuseErrors, type StoredRun } from "@reins/core";
import {
  type Attempt,
  approvalsOf,
  followJob,
  isHeld,
  isQueued,
  isReady,
  latestJob,
  type Order,
  postJob,
  readDefinition,
  resumeRun,
  runBusy,
  submitRun,
} from "@reins/engine";
import type { ResumeOptions, Run, RunOptions } from "../api/run.ts";
import { filesLeftBehind } from "../definitions/elsewhere.ts";
import type { Prepared } from "../definitions/prepare.ts";
import { isInline, type OpenedCompute } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { resultOf } from "./views.ts";

/** Longer than a worker takes to start, so that a run in a live client's hands is left to it. */
const queuedGraceMs = 60_000;
const detachedPollMs = 1000;

async function computeForClient(parts: Parts): Promise<OpenedCompute> {
  const opened = await parts.compute();
  if (opened.sharesSettings || parts.settings.opened?.policy === undefined) return opened;
  throw new ReinsError("INVALID_INPUT", `--policy cannot reach the workers of ${opened.compute.name}.`, {
    hint: "They use the policy of their own configuration. Change that, or add --compute inline.",
  });
}

async function attend(parts: Parts, job: Job, position: number, ask: RunOptions["ask"]): Promise<Attempt> {
  const { compute } = await parts.compute();
  const { attempt, listener } = followJob(parts.services, job, { position, streams: compute.streams, ask });
  await compute.dispatch(job, listener).catch(async (error) => {
    // Only to stop following. It is the caller that hears of the error.
    listener.ended(new Error("The job was not dispatched."));
    await attempt.ending.catch(() => {});
    throw error;
  });
  return attempt;
}

/** Follows only if asked to, so that it holds neither the process nor the host open. */
function detachedRun(parts: Parts, job: Job, { warnings }: Prepared, supervised: boolean): Omit<Run, "cancel"> {
  const { services, closing } = parts;
  const { store } = services;
  let following: Attempt | undefined;
  function follow(): Attempt {
    const { attempt, listener } = followJob(services, job, { position: 1, streams: false });
    const hint = `\`reins show ${job.runId}\` tells how it stands.`;
    const stop = (code: string, message: string): void => listener.ended(new ReinsError(code, message, { hint }));
    async function check(): Promise<void> {
      const run = await store.get(job.runId);
      if (!run || (!supervised && !isHeld(run))) stop("WORKER_LOST", `Run ${job.runId} has lost its worker.`);
    }
    const timer = setInterval(() => check().catch(listener.ended), detachedPollMs);
    listener.signal.addEventListener("abort", () => clearInterval(timer));
    const closed = (): void => stop("HOST_CLOSED", `The host was closed. Run ${job.runId} goes on without it.`);
    if (closing.aborted) closed();
    closing.addEventListener("abort", closed, { signal: listener.signal });
    return attempt;
  }
  const attempt = (): Attempt => (following ??= follow());
  return {
    ...{ id: job.runId, warnings, events: () => attempt().events(), interrupt: () => attempt().interrupt() },
    result: async () => resultOf(store, await attempt().ending),
  };
}

/** Creates a run and hands it to the compute. If that fails, no run is left behind. */
async function submit<Handle>(
  parts: Parts,
  { id, definition }: Prepared,
  handOver: (job: Job, opened: OpenedCompute) => Promise<Handle>,
): Promise<Handle> {
  const { services } = parts;
  const opened = await computeForClient(parts);
  await submitRun(services, id, definition);
  try {
    const order = { compute: opened.compute.name, position: 1, unchecked: !opened.sharesSettings };
    return await handOver(await postJob(services.store, id, order), opened);
  } catch (error) {
    const run = await services.store.get(id).catch(() => undefined);
    if (run && isQueued(run)) await services.store.remove(id).catch(() => {});
    throw error;
  }
}

export function startElsewhere(parts: Parts, prepared: Prepared, { ask }: RunOptions): Promise<Attempt> {
  return submit(parts, prepared, (job) => attend(parts, job, 1, ask));
}

export function startDetached(parts: Parts, prepared: Prepared): Promise<Omit<Run, "cancel">> {
  return submit(parts, prepared, async (job, { compute }) => {
    await compute.dispatch(job);
    return detachedRun(parts, job, prepared, compute.serve !== undefined);
  });
}

export async function resumeElsewhere(
  parts: Parts,
  run: StoredRun,
  { budget, inDoubt, ask }: ResumeOptions,
): Promise<Attempt> {
  const { services } = parts;
  const { store } = services;
  if (run.state.status === "completed" || run.state.status === "cancelled") return resumeRun(services, run);
  const { compute } = await computeForClient(parts);
  if (isHeld(run)) {
    // An answer has woken it already, and the caller only means to see it go on.
    const { job, order } = (await latestJob(store, run.id)) ?? {};
    const isPlain = inDoubt === undefined && Object.keys(budget ?? {}).length === 0;
    if (job && order?.woken && order.compute === compute.name && isPlain)
      return attend(parts, job, order.position, ask);
    throw runBusy(run.id);
  }
  refuseErrors(filesLeftBehind(compute, await readDefinition(store, run.id)));
  const order: Order = { compute: compute.name, position: run.length, budget, inDoubt };
  return attend(parts, await postJob(store, run.id, order), run.length, ask);
}

/** Whether a run that no worker has taken yet is still somebody else's to start. */
export async function isSpokenFor(parts: Parts, run: StoredRun): Promise<boolean> {
  if (!isQueued(run)) return false;
  const order = (await latestJob(parts.services.store, run.id))?.order;
  if (Date.now() - run.createdAt < queuedGraceMs) return true;
  const own = isInline(parts.settings) ? "process" : (await parts.compute()).compute.name;
  return order !== undefined && order.compute !== own;
}

/**
 * The job that would move a run on with no word from a client, if the run is this compute's. One that is running is the
 * queue's to reschedule, and one that was interrupted stays so.
 */
export async function dueJob(parts: Parts, run: StoredRun): Promise<Job | undefined> {
  const { store } = parts.services;
  const { status, suspension } = run.state;
  const waits = status === "suspended" && suspension?.reason !== "interrupted" && (await isReady(store, run));
  if (!waits && !(isQueued(run) && Date.now() - run.createdAt > queuedGraceMs)) return undefined;
  const { compute } = await parts.compute();
  const { job, order } = (await latestJob(store, run.id)) ?? {};
  if (order?.compute !== compute.name) return undefined;
  if (order.position === run.length) return job;
  // An attempt may suspend for something else before it reaches an answer. Waking it again would get no further.
  const woken = JSON.stringify([suspension?.until, (await approvalsOf(store, run)).answered.map(({ id }) => id)]);
  if (order.woken === woken) return undefined;
  return postJob(store, run.id, { compute: compute.name, position: run.length, woken }).catch((error) => {
    if (!hasCode(error, "RUN_NOT_FOUND")) throw error;
    return undefined;
  });
}

/** Has a queue take up an answer. The answer stands even if this fails, and a worker's sweep then finds it. */
export async function wake(parts: Parts, runId: string): Promise<void> {
  if (isInline(parts.settings)) return;
  try {
    const { compute } = await parts.compute();
    const run = compute.serve && (await parts.services.store.get(runId));
    const job = run && (await dueJob(parts, run));
    if (job) await compute.dispatch(job);
  } catch {
    // See above.
  }
}
