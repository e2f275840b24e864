// The worker's side of a compute: performing one job, and taking jobs from a queue.
import { type Job, ReinsError, refuseErrors, type WorkerOptions } from "@reins/core";
import { type Attempt, type Definition, performJob } from "@reins/engine";
import type { Host } from "../api/host.ts";
import type { Run, WorkOptions } from "../api/run.ts";
import type { Daemon } from "../api/triggers.ts";
import type { DaemonHost } from "../daemon/daemon.ts";
import { preflight } from "../definitions/preflight.ts";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { dispatchIfDue, dueJob } from "./due-jobs.ts";
import { nextRuns } from "./next-runs.ts";
import { partsFor } from "./resume.ts";

export async function work(
  hostParts: Parts,
  job: Job,
  { signal, ask, onStart }: WorkOptions,
  track: (attempt: Attempt) => Run,
): Promise<boolean> {
  const stored = await hostParts.services.store.get(job.runId);
  const parts = stored ? await partsFor(hostParts, stored) : hostParts;
  return performJob(parts.services, job, {
    ask,
    signal: AbortSignal.any(signal ? [parts.closing, signal] : [parts.closing]),
    check: async (definition: Definition) => refuseErrors(await preflight(parts, definition, "error")),
    started(attempt) {
      const run = track(attempt);
      onStart?.(run);
    },
  });
}

export async function serveQueue(daemonHost: DaemonHost, host: Host, options: WorkerOptions): Promise<void> {
  const { parts } = daemonHost;
  const compute = isInline(parts.settings) ? undefined : (await parts.compute()).compute;
  if (!compute?.serve) {
    throw new ReinsError(
      "INVALID_INPUT",
      `The compute ${compute?.name ?? "inline"} has no queue for a worker to serve.`,
      {
        hint: "Set `compute: temporal` in the host configuration, and `store` to a postgres:// URL.",
      },
    );
  }

  const { store, clock } = parts.services;
  const { log } = options;
  function onStart(run: Run): void {
    log?.(`Run ${run.id}: taken.`);
    run.result().then(
      ({ status }) => log?.(`Run ${run.id}: ${status}.`),
      () => {},
    );
  }

  const daemon = await daemonOfWorker(daemonHost, options);
  const serving = compute.serve({
    ...options,
    signal: AbortSignal.any([options.signal, parts.closing]),
    async perform(job, signal) {
      const isDone = await host.work(job, { signal, onStart });
      // The job may have freed a place. If this fails, the next search for due jobs makes up for it.
      const woken = parts.quotas.guard ? await parts.quotas.wake().catch(() => []) : [];
      for (const runId of woken) await dispatchIfDue(parts, runId);
      return isDone;
    },
    async due() {
      const jobs: Job[] = [];
      for await (const run of nextRuns(parts.services, await parts.quotas.wake())) {
        const job = await dueJob(parts, run);
        if (job) jobs.push(job);
      }
      return jobs;
    },
    async next(runId) {
      // Read first, so that a time which passes meanwhile is given as a job or as a time, and never as neither.
      const now = clock.now();
      const run = await store.get(runId);
      const job = run && (await dueJob(parts, run));
      const at = run?.state.wake?.at ?? 0;
      return job || at <= now ? { job } : { at };
    },
  });
  await serving.finally(() => daemon?.stop());
}

async function daemonOfWorker(own: DaemonHost, { log }: WorkerOptions): Promise<Daemon | undefined> {
  const { triggers, notify } = own.parts.settings.config;
  if (!triggers && !notify) return undefined;
  const { startDaemon } = await import("../daemon/daemon.ts");
  return startDaemon(own, { log }, "worker");
}
