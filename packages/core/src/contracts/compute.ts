import type { Answer, EventOf } from "../schemas/events.ts";

/** A request that some worker go on with a run. All else about it is in the store, so it is safe in any queue or log. */
export interface Job {
  runId: string;
  /** The same request has the same id. Doing a job twice does no harm. */
  id: string;
}

/** The client that waits for a job. It reads recorded events and the result from the store. */
export interface JobListener {
  /** Aborts when the client stops listening. The job is not stopped. */
  signal: AbortSignal;
  /** The journal now holds the event with this `seq`. */
  recorded(seq: number): void;
  delta(event: EventOf<"text.delta">): void;
  /** Present if the client can ask a person in place. `undefined` leaves the approval pending. */
  ask?(approvalId: string, signal: AbortSignal): Promise<Omit<Answer, "respondedAt"> | undefined>;
  /** The job is done, or cannot be waited for. `WORKER_FAILED` says that no worker will try it again. */
  ended(error?: unknown): void;
}

export interface WorkerOptions {
  /** Take no more jobs, and return once the current ones are done or back in the queue. */
  signal: AbortSignal;
  /** How many jobs may run at once. */
  concurrency?: number;
  /** Writes a line to the worker's log. */
  log?(line: string): void;
}

/** What a worker's host gives to `Compute.serve`, which takes jobs from the queue. */
export interface Workload extends WorkerOptions {
  /** Does the job. False if `signal` stopped it first, so that another worker must go on. */
  perform(job: Job, signal: AbortSignal): Promise<boolean>;
  /** Jobs that may have missed the queue, such as for an answer that was given while the queue was down. */
  due(): Promise<Job[]>;
  /** For a compute with timers of its own: the run's job if it is due, or else the time at which it will be. */
  next?(runId: string): Promise<{ job?: Job; at?: number }>;
}

/** Runs whole runs elsewhere: gets a worker to call `host.work(job)`, and another if that one dies. */
export interface Compute {
  /** Computes with the same name share their workers. */
  name: string;
  /** Where the workers are, which decides the stores that they can open. */
  reach: "machine" | "network";
  /** The operator's promise that workers across the network all see the same workspace. */
  sharedWorkspace?: boolean;
  /** Whether it calls the listener's `recorded` and `delta`, in order. If not, the client watches the store. */
  streams: boolean;
  /** Hands the job to a worker. Without a listener, resolves only once the job no longer needs this process. */
  dispatch(job: Job, listener?: JobListener): Promise<void>;
  /** Takes jobs from a queue. With such a compute, an answer or a signal wakes its run. */
  serve?(workload: Workload): Promise<void>;
  close(): Promise<void>;
}

/** What the host tells an adapter's factory, besides the adapter's own options. */
export interface ComputeContext {
  /** Where the configuration's relative paths start, and where an SDK may be installed. */
  projectDir: string;
  /** How to start a worker with this host's own configuration. Throws if that cannot be done. */
  ownWorker(): { command: string[]; cwd: string };
}
