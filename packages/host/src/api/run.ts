import type {
  Answer,
  Approval,
  Budget,
  ErrorInfo,
  Execution,
  Json,
  PrincipalInput,
  Problem,
  RunEvent,
  Suspension,
  Usage,
} from "@reins/core";
import type { RunSummary } from "./summary.ts";

export type RunResult = { runId: string; usage: Usage } & (
  | { status: "completed"; output: Json }
  | { status: "failed"; error: ErrorInfo }
  | ({ status: "suspended"; approvals: Approval[] } & Suspension)
  | { status: "cancelled" }
);

/** One attempt at a run. It goes on whether or not anyone listens. */
export interface Run {
  id: string;
  /** Warnings about the definition and the host, found before it started. */
  warnings: Problem[];
  /** This attempt's events from its first, with live `text.delta`s, until its last. */
  events(): AsyncIterable<RunEvent>;
  /** Rejects only if the attempt could not record how it ended (`LEASE_LOST`, `STORE_UNAVAILABLE`). */
  result(): Promise<RunResult>;
  /** Ends the run for good. */
  cancel(): Promise<void>;
  /** Stops this attempt and leaves the run resumable. */
  interrupt(): void;
}

export interface AnswerOptions {
  by?: string;
  note?: string;
  /** The answer to a question, or the `response` of an approval step. */
  response?: Json;
  /** On a compute with a queue, an answer wakes its run unless this is false. */
  wake?: boolean;
}

export interface AttemptOptions {
  /** Replaces the run's budget, key by key. The host's `limits` still hold. */
  budget?: Budget;
  /**
   * Asks a person in place, one approval at a time; `undefined` leaves it pending. `signal` aborts if it is answered
   * elsewhere or the attempt ends. Without this, the run suspends.
   */
  ask?(approval: Approval, signal: AbortSignal): Promise<({ approved: boolean } & AnswerOptions) | undefined>;
}

export interface RunOptions extends AttemptOptions {
  variables?: Record<string, Json>;
  /** Values as typed on a command line, each parsed by its variable's type. They override `variables`. */
  textVariables?: Record<string, string>;
  runId?: string;
  principal?: PrincipalInput;
  runtime?: string;
  model?: string;
  execution?: Execution;
  /** Reads run, and each write yields its dry run. */
  dryRun?: boolean;
  /** The run outlives this host and this process. An inline host gives it to a child process. Nothing is asked in place. */
  detach?: boolean;
}

export interface ExpertRunOptions extends Omit<RunOptions, "variables" | "textVariables"> {
  /** An earlier run whose conversation this one goes on from. It must be the same principal's, which is the default. */
  continue?: string;
}

export interface RecoverOptions extends ResumeOptions {
  /** Told why a run that is ready cannot be taken up by this host. The others still are. */
  onSkipped?(problem: Problem): void;
}

export interface ResumeOptions extends AttemptOptions {
  /** The answer for every call that a crash left in doubt. */
  inDoubt?: "retry" | "skip" | "fail";
}

export interface WorkOptions extends Pick<AttemptOptions, "ask"> {
  /** Hands the run back, for another worker to go on with. */
  signal?: AbortSignal;
  onStart?(run: Run): void;
}

export interface RunDetail extends RunSummary {
  forkedFrom?: { runId: string; stepId: string };
  /** It came from `openRun`, so only its client can move it on. */
  open?: boolean;
  attempts: number;
  usage: Usage;
  output?: Json;
  error?: ErrorInfo;
  approvals: Approval[];
  /** Answers that were given and wait for the run to take them up, if there are any. */
  keptAnswers?: (Answer & { approval: Approval })[];
  /** The top-level steps, in manifest order. */
  steps: { id: string; type: string; status: "pending" | "started" | "completed" | "skipped" | "failed" }[];
}
