// Starts and resumes runs on a compute: the run is stored here, and a worker elsewhere gets a job that names it.
import { type Job, ReinsError, refuseErrors, type StoredRun } from "@reins/core";
import {
  type Attempt,
  followJob,
  isHeld,
  isOver,
  isQueued,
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
import type { OpenedCompute } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { resultOf } from "./views.ts";

const detachedPollMs = 1000;

/** The host's compute. Refuses if its workers would ignore the `--policy` that this host was opened with. */
async function computeForDispatch(parts: Parts): Promise<OpenedCompute> {
  const opened = await parts.compute();
  if (opened.sharesSettings || parts.settings.opened?.policy === undefined) return opened;
  throw new ReinsError("INVALID_INPUT", `--policy cannot reach the workers of ${opened.compute.name}.`, {
    hint: "They use the policy of their own configuration. Change that, or add --compute inline.",
  });
}

async function dispatchAndFollow(parts: Parts, job: Job, position: number, ask: RunOptions["ask"]): Promise<Attempt> {
  const { compute } = await parts.compute();
  const { attempt, listener } = followJob(parts.services, job, {
    position,
    streams: compute.streams,
    hearsOfEnd: true,
    ask,
  });
  await compute.dispatch(job, listener).catch(async (error) => {
    // This only stops the following. The caller gets the real error.
    listener.ended(new Error("The job was not dispatched."));
    await attempt.ending.catch(() => {});
    throw error;
  });
  return attempt;
}

/**
 * The handle on a detached run. It starts to follow the run only when first used, so that an unused handle keeps
 * neither the process nor the host open. `supervised` says that a queue will replace a worker that dies.
 */
function detachedRun(parts: Parts, job: Job, { warnings }: Prepared, supervised: boolean): Omit<Run, "cancel"> {
  const { services, closing } = parts;
  const { store } = services;
  let following: Attempt | undefined;

  function follow(): Attempt {
    const { attempt, listener } = followJob(services, job, { position: 1, streams: false });
    const hint = `\`reins show ${job.runId}\` tells how it stands.`;
    const stop = (code: string, message: string): void => listener.ended(new ReinsError(code, message, { hint }));

    async function checkWorker(): Promise<void> {
      const run = await store.get(job.runId);
      if (!run || (!supervised && !isHeld(run))) stop("WORKER_LOST", `Run ${job.runId} has lost its worker.`);
    }
    const timer = setInterval(() => checkWorker().catch(listener.ended), detachedPollMs);
    listener.signal.addEventListener("abort", () => clearInterval(timer));

    const onHostClosed = (): void => stop("HOST_CLOSED", `The host was closed. Run ${job.runId} goes on without it.`);
    if (closing.aborted) onHostClosed();
    closing.addEventListener("abort", onHostClosed, { signal: listener.signal });
    return attempt;
  }

  function attempt(): Attempt {
    following ??= follow();
    return following;
  }

  return {
    id: job.runId,
    warnings,
    events: () => attempt().events(),
    interrupt: () => attempt().interrupt(),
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
  const opened = await computeForDispatch(parts);
  await submitRun(services, id, definition);

  try {
    const order = { compute: opened.compute.name, position: 1, unchecked: !opened.sharesSettings };
    const job = await postJob(services.store, id, order);
    return await handOver(job, opened);
  } catch (error) {
    const run = await services.store.get(id).catch(() => undefined);
    if (run && isQueued(run)) await services.store.remove(id).catch(() => {});
    throw error;
  }
}

export function startOnCompute(parts: Parts, prepared: Prepared, { ask }: RunOptions): Promise<Attempt> {
  return submit(parts, prepared, (job) => dispatchAndFollow(parts, job, 1, ask));
}

export function startDetached(parts: Parts, prepared: Prepared): Promise<Omit<Run, "cancel">> {
  return submit(parts, prepared, async (job, { compute }) => {
    await compute.dispatch(job);
    return detachedRun(parts, job, prepared, compute.serve !== undefined);
  });
}

export async function resumeOnCompute(
  parts: Parts,
  run: StoredRun,
  { budget, inDoubt, ask, move }: ResumeOptions & Pick<Order, "move">,
): Promise<Attempt> {
  const { services } = parts;
  const { store } = services;
  if (isOver(run)) return resumeRun(services, run);

  const { compute } = await computeForDispatch(parts);
  if (isHeld(run)) {
    // If an answer has already sent the run to a worker, a resume that changes nothing just follows that job.
    const { job, order } = (await latestJob(store, run.id)) ?? {};
    const changesNothing = inDoubt === undefined && move === undefined && Object.keys(budget ?? {}).length === 0;
    if (job && order?.woken && order.compute === compute.name && changesNothing) {
      return dispatchAndFollow(parts, job, order.position, ask);
    }
    throw runBusy(run.id);
  }

  refuseErrors(filesLeftBehind(compute, await readDefinition(store, run.id)));
  const order: Order = { compute: compute.name, position: run.length, budget, inDoubt, move };
  const job = await postJob(store, run.id, order);
  return dispatchAndFollow(parts, job, run.length, ask);
}
