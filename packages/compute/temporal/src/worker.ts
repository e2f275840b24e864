import { setTimeout as delay } from "node:timers/promises";
import { type Job, messageOf, ReinsError, type Workload } from "@reins/core";
import { workflowBundle } from "./bundle.ts";
import type { TemporalClient } from "./client.ts";
import { connect, type Settings, unavailable } from "./options.ts";
import { load } from "./sdk.ts";

type Log = (line: string) => void;
const permanentErrorCodes = ["RUN_NOT_FOUND", "STORE_DAMAGED"];
const workflowTasksAtOnce = 8;

/** A process has one Temporal runtime. The default one would handle signals itself, and log too much. */
function installRuntime({ projectDir }: Settings, log: Log): void {
  const { Runtime, DefaultLogger, IllegalStateError, makeTelemetryFilterString } = load(
    "@temporalio/worker",
    projectDir,
  );
  try {
    Runtime.install({
      shutdownSignals: [],
      logger: new DefaultLogger("ERROR", ({ message }) => log(`Temporal: ${message}`)),
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: "ERROR", other: "ERROR" }), forward: {} },
      },
    });
  } catch (error) {
    // The application has installed its own.
    if (!(error instanceof IllegalStateError)) throw error;
  }
}

/** A message could quote the run or the configuration, so only the code goes into Temporal's history. */
function failureOf({ projectDir }: Settings, error: unknown): Error {
  const { ApplicationFailure } = load("@temporalio/activity", projectDir);
  const type = ReinsError.is(error) ? error.code : "WORKER_FAILED";
  return ApplicationFailure.create({
    type,
    message: `A worker reported ${type}.`,
    nonRetryable: permanentErrorCodes.includes(type),
  });
}

/** Queues the run's job if it is due, or else starts its timer if it has one, and gives that timer's time. */
async function scheduleNext(client: TemporalClient, workload: Workload, runId: string): Promise<number | undefined> {
  const { job, at } = (await workload.next?.(runId)) ?? {};
  if (job) await client.dispatch(job);
  else if (at !== undefined) await client.startTimer(runId, at);
  return at;
}

/** A job's one activity. It throws to make Temporal give the job to a worker again. */
async function runAttempt(
  settings: Settings,
  client: TemporalClient,
  workload: Workload,
  job: Job,
  log: Log,
): Promise<void> {
  const { ApplicationFailure, Context } = load("@temporalio/activity", settings.projectDir);
  const context = Context.current();
  const heartbeatTimeout = context.info.heartbeatTimeoutMs ?? settings.heartbeatTimeout;
  const heartbeatTimer = setInterval(() => context.heartbeat(), heartbeatTimeout / 4);
  try {
    const finished = await workload.perform(job, context.cancellationSignal);
    if (finished) {
      // Inside the activity, so that it is done again if this worker dies first.
      await scheduleNext(client, workload, job.runId);
      return;
    }
  } catch (error) {
    log(`Run ${job.runId}: ${messageOf(error)}`);
    throw failureOf(settings, error);
  } finally {
    clearInterval(heartbeatTimer);
  }
  log(`Run ${job.runId}: handed back.`);
  throw ApplicationFailure.create({
    type: "HANDED_BACK",
    message: "The worker handed the run back.",
    nextRetryDelay: 100,
  });
}

/** Keeps dispatching the jobs that have become due. The interval is random, so that workers do not look all at once. */
async function sweep(
  workload: Workload,
  everyMs: number,
  dispatch: (job: Job) => Promise<void>,
  signal: AbortSignal,
  log: Log,
): Promise<void> {
  while (!signal.aborted) {
    try {
      for (const job of await workload.due()) {
        if (!signal.aborted) await dispatch(job);
      }
    } catch (error) {
      log(`The sweep failed, and will be tried again: ${messageOf(error)}`);
    }
    await delay(everyMs * (0.75 + Math.random() / 2), undefined, { signal }).catch(() => {});
  }
}

/** Runs a Temporal worker until the workload's signal aborts, then gives its runs the `drain` time to finish. */
export async function serve(settings: Settings, workload: Workload, client: TemporalClient): Promise<void> {
  const { address, namespace, taskQueue, projectDir } = settings;
  const { signal, concurrency = settings.concurrency, log = () => {} } = workload;
  const { NativeConnection, Worker } = load("@temporalio/worker", projectDir);
  const code = await workflowBundle(projectDir);
  installRuntime(settings, log);
  const connection = await connect(settings, NativeConnection);

  /** A timer's activity. False if the run still waits for that time. */
  async function reinsWake(runId: string, at: number): Promise<boolean> {
    try {
      return (await scheduleNext(client, workload, runId)) !== at;
    } catch (error) {
      log(`Run ${runId}: ${messageOf(error)}`);
      throw failureOf(settings, error);
    }
  }

  const stopped = new AbortController();
  let sweeping: Promise<void> | undefined;
  try {
    const worker = await Worker.create({
      connection,
      namespace,
      taskQueue,
      shutdownGraceTime: settings.drain,
      maxConcurrentActivityTaskExecutions: concurrency,
      // One thread does them in turn, and each times out 10 s after it was taken. So they wait at the server instead.
      maxConcurrentWorkflowTaskExecutions: workflowTasksAtOnce,
      // The default sends a heartbeat only when four fifths of the timeout have passed, which a busy worker misses.
      maxHeartbeatThrottleInterval: Math.ceil(settings.heartbeatTimeout / 4),
      // A cached workflow is tied to its worker, and waits if that worker dies. With two short tasks, it needs no
      // cache.
      maxCachedWorkflows: 0,
      workflowBundle: { code },
      activities: { reinsAttempt: (job: Job) => runAttempt(settings, client, workload, job, log), reinsWake },
    }).catch((cause) => Promise.reject(unavailable(address, cause)));
    if (signal.aborted) return await worker.runUntil(Promise.resolve());

    log(`Serving "${taskQueue}" at ${address}, ${concurrency} runs at once.`);
    sweeping = sweep(workload, settings.sweepEvery, client.dispatch, AbortSignal.any([signal, stopped.signal]), log);
    const drain = (): void => {
      log(`Draining: runs in hand have ${settings.drain / 1000} s to finish.`);
      worker.shutdown();
    };
    signal.addEventListener("abort", drain, { signal: stopped.signal });
    await worker.run().catch((cause) => Promise.reject(unavailable(address, cause)));
  } finally {
    stopped.abort();
    await sweeping;
    await connection.close();
  }
}
