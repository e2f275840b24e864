import type {
  Answer,
  Approval,
  Budget,
  ErrorInfo,
  Execution,
  Grant,
  Json,
  JsonObject,
  Label,
  PrincipalInput,
  Problem,
  RunEvent,
  Suspension,
  Usage,
  Wait,
} from "@reins/core";
import type { RunSummary } from "./summary.ts";

export type RunResult = { runId: string; usage: Usage } & (
  | { status: "completed"; output: Json }
  | { status: "failed"; error: ErrorInfo }
  | ({ status: "suspended"; approvals: Approval[]; waits?: Wait[] } & Suspension)
  | { status: "cancelled" }
);

/** A handle on one attempt at a run. The attempt goes on whether or not anyone reads its events or its result. */
export interface Run {
  id: string;
  /** Warnings about the definition and the host, found before the attempt started. */
  warnings: Problem[];
  /** All the events of this attempt, from the first to the last, with live `text.delta`s among them. */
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
  /** On a compute with a queue, an answer also queues a job that resumes the run, unless this is false. */
  wake?: boolean;
  /** Also grants such calls to the run's principal from now on, in this project. The approval's `grantable` says which. */
  always?: boolean;
  /** With `always`, widens a command's grant to the commands that start with these words. */
  prefix?: string;
}

/** An approval that has just been given. The further members come only with `always`. */
export interface Approved extends Approval {
  /** Absent if no grant can answer such an approval. A warning then says so. */
  grant?: Grant;
  /** The other pending approvals that the grant has answered. */
  covered?: Approval[];
  warnings?: Problem[];
}

export interface AttemptOptions {
  /** Replaces the run's budget, key by key. The host's `limits` still hold. */
  budget?: Budget;
  /**
   * Asks a person while the attempt waits, one approval at a time. Returning `undefined` leaves the approval pending.
   * `signal` aborts if the approval is answered elsewhere or the attempt ends. Without `ask`, the run suspends.
   */
  ask?(approval: Approval, signal: AbortSignal): Promise<({ approved: boolean } & AnswerOptions) | undefined>;
}

export interface RunOptions extends AttemptOptions {
  variables?: Record<string, Json>;
  /** Values as typed on a command line, each parsed by its variable's type. They override `variables`. */
  textVariables?: Record<string, string>;
  /** Labels for the starting variables, by name, such as `{ event: ["untrusted"] }`. The policy's `labels` act on them. */
  labels?: Record<string, Label[]>;
  /** The files that `variables`, or an Expert's question, were read from. One of `privatePaths` makes them private. */
  sourceFiles?: string[];
  runId?: string;
  /** The application's own notes, kept with the run. No model or rule sees them, and `ownerOf` gives them back. */
  metadata?: JsonObject;
  principal?: PrincipalInput;
  runtime?: string;
  model?: string;
  execution?: Execution;
  /** Tools that read run as usual. A tool that writes only reports what it would do. */
  dryRun?: boolean;
  /** The run works in a private copy of the workspace. Nothing reaches the user's files before `apply`. */
  worktree?: boolean;
  /** The run outlives this host and this process. An inline host gives it to a child process. `ask` is not called. */
  detach?: boolean;
}

export interface ExpertRunOptions extends Omit<RunOptions, "variables" | "textVariables"> {
  /**
   * A stopped run whose conversation this run continues. If it was unfinished, it is cancelled. Both must have the same
   * principal, which is the default.
   */
  continue?: string;
}

export interface AskOptions extends ExpertRunOptions {
  /** Material that is added after the text as it is, such as a log. The command passes its piped input here. */
  input?: string;
}

export interface RecoverOptions extends Omit<ResumeOptions, "runtime" | "model"> {
  /** Called with the reason when this host cannot resume a run that is ready. The other runs are still resumed. */
  onSkipped?(problem: Problem): void;
  /** Called as each run starts. */
  onResumed?(run: Run): void;
  /** How many runs go at once. 16 by default. */
  concurrency?: number;
  /** Aborting starts no more runs. Those that have started go on. */
  signal?: AbortSignal;
}

export interface ResumeOptions extends AttemptOptions {
  /** What to do with each tool call that had started, but had no recorded result, when the process died. */
  inDoubt?: "retry" | "skip" | "fail";
  /** The run goes on there, in mid-task and with its finished calls kept. Later attempts and forks follow. */
  runtime?: string;
  /** The same for a model. */
  model?: string;
}

export interface WorkOptions extends Pick<AttemptOptions, "ask"> {
  /** Aborting stops the attempt and releases the run, so that another worker can continue it. */
  signal?: AbortSignal;
  onStart?(run: Run): void;
}

export interface RunDetail extends RunSummary {
  forkedFrom?: { runId: string; stepId: string };
  /** The run whose conversation this one goes on with. */
  continues?: string;
  /** The follow-up that cancelled it before it had completed. If it had failed by then, `error` says why. */
  continuedBy?: string;
  /** What it was told to run on, at its start or by a resume. A fallback is not a choice. */
  chosen?: { runtime?: string; model?: string };
  /** The id of the comparison that it is part of. */
  comparison?: string;
  /** The run came from `openRun`, so only its client can continue it. */
  open?: boolean;
  attempts: number;
  usage: Usage;
  output?: Json;
  error?: ErrorInfo;
  approvals: Approval[];
  /** Answers that are stored, but that no attempt has read yet. Absent if there are none. */
  keptAnswers?: (Answer & { approval: Approval })[];
  /** The top-level steps, in manifest order. */
  steps: { id: string; type: string; status: "pending" | "started" | "completed" | "skipped" | "failed" }[];
}
