import type {
  Answer,
  Approval,
  Artifact,
  Budget,
  CompiledPolicy,
  Decision,
  ErrorInfo,
  Execution,
  Expert,
  ExpertInput,
  Job,
  Json,
  ManifestInput,
  PrincipalInput,
  Problem,
  RunEvent,
  RunStatus,
  Suspension,
  Usage,
  WorkerOptions,
} from "@reins/core";
import type { OpenRun, OpenRunOptions } from "./runs/open-api.ts";
import type { ForkOptions, ReplayOptions, ReplayReport } from "./runs/replay-api.ts";
import type { PlannedStep, RunSummary } from "./runs/summary-api.ts";
import type { ToolTrace } from "./runs/trace.ts";

export type { PlannedStep, RunSummary };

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

export interface Validation {
  file: string;
  /** Absent if the file could not be read far enough to tell. */
  kind?: "manifest" | "run-manifest" | "experts" | "policy" | "config" | "mcp";
  problems: Problem[];
}

export interface Diagnosis {
  /** `model`, `store`, `sandbox`, `runtime codex`… */
  name: string;
  /** Only a live check is ever `failed`. */
  status: "ok" | "warning" | "missing" | "failed";
  detail: string;
  /** The command or setting that mends it. */
  fix?: string;
  /** Present on a live check. One that could not start has no usage. */
  live?: { durationMs: number; usage?: Usage };
}

export interface DoctorOptions {
  /** Also makes one small real run with a tool on each configured model and harness. That costs tokens. */
  live?: boolean;
  /** For each live check. They run at once. A minute by default. */
  timeoutMs?: number;
}

/**
 * A run is named by its id, by `last`, or by a unique prefix of at least eight characters of an id that Reins made.
 *
 * Bad input rejects with `INVALID_INPUT` before anything starts. Other codes: `RUN_NOT_FOUND`, `RUN_EXISTS`,
 * `RUN_BUSY`, `RUN_FINISHED`, `APPROVAL_NOT_FOUND`, `APPROVAL_ANSWERED` and the store's.
 */
export interface Host {
  /** Warnings about the host's configuration. */
  warnings: Problem[];
  /** Starts a manifest, given as a value or as the path of a manifest or run manifest. */
  run(manifest: ManifestInput | string, options?: RunOptions): Promise<Run>;
  /** Starts one Expert, given as a value, a key or a file. */
  runExpert(expert: ExpertInput | string, query: string, options?: ExpertRunOptions): Promise<Run>;
  /** Opens a run in which the caller makes the governed calls. `reins mcp` serves one. */
  openRun(options?: OpenRunOptions): Promise<OpenRun>;
  /** Goes on with a suspended, abandoned or failed run. A completed one gives its result again, with no new event. */
  resume(runId: string, options?: ResumeOptions): Promise<Run>;
  /**
   * Sees that a run's answers are taken up: by its live worker or, if it has none or that one suspends first, by a new
   * attempt, which is then the result.
   */
  proceed(runId: string, options?: AttemptOptions & { signal?: AbortSignal }): Promise<Run | undefined>;
  /** Resumes every run that was abandoned or interrupted, has its answers, or has waited out a rate limit. */
  recover(options?: RecoverOptions): Promise<Run[]>;
  /** Stops a run for good, from any process. Resolves once it has stopped. */
  cancel(runId: string, options?: { by?: string }): Promise<void>;

  /** Runs a stored run or an exported file again with no live call, and reports where it first differs. */
  replay(runOrFile: string, options?: ReplayOptions): Promise<ReplayReport>;
  /** Starts a new run that keeps the results of the top-level steps before `from`. */
  fork(runId: string, options: ForkOptions): Promise<Run>;
  /** Does a compute's job in this process, after any worker that still holds its run. False if it was handed back. */
  work(job: Job, options?: WorkOptions): Promise<boolean>;
  /** Takes jobs from the compute's queue until `signal` aborts, and then drains. */
  worker(options: WorkerOptions): Promise<void>;

  get(runId: string): Promise<RunDetail>;
  /** Newest first. */
  runs(filter?: { status?: RunStatus[]; limit?: number }): Promise<RunSummary[]>;
  /**
   * Recorded events after `seq` `after`. With `follow`, goes on until the run is no longer running, and with `deltas`
   * too, adds the live `text.delta`s of an attempt in this process.
   */
  events(
    runId: string,
    options?: { after?: number; follow?: boolean; deltas?: boolean; signal?: AbortSignal },
  ): AsyncIterable<RunEvent>;
  /** The derived graph of the manifest that the run pinned. */
  graph(runId: string): Promise<{ name: string; steps: PlannedStep[] }>;
  /** Every call with its arguments, decisions, approvals and result. */
  trace(runId: string): Promise<ToolTrace>;
  artifacts(runId: string): Promise<Artifact[]>;
  /** An artifact's content, by name or id, checked against its hash. Rejects with `ARTIFACT_NOT_FOUND`. */
  artifact(runId: string, reference: string): Promise<Uint8Array>;

  /** Unanswered approvals, oldest first. */
  approvals(runId?: string): Promise<Approval[]>;
  approve(approvalId: string, options?: AnswerOptions): Promise<Approval>;
  deny(approvalId: string, options?: AnswerOptions): Promise<Approval>;

  /** The lines of one file that holds the whole run, each ending in a newline. */
  export(runId: string): AsyncIterable<string>;
  import(file: string): Promise<RunSummary>;
  /** Removes finished runs that last changed at least this long ago, and gives their ids. */
  prune(options: { olderThanMs: number }): Promise<string[]>;

  /** Checks any kind of definition. What the host lacks is a warning. Never rejects over the file's content. */
  validate(file: string): Promise<Validation>;
  plan(manifest: ManifestInput | string): Promise<{ name: string; steps: PlannedStep[]; warnings: Problem[] }>;
  experts(filter?: { runtime?: string }): Promise<{ experts: (Expert & { file?: string })[]; warnings: Problem[] }>;
  /** The decision that a call would get. Nothing runs. */
  checkPolicy(
    tool: string,
    input: Json,
    principal?: PrincipalInput,
  ): Promise<Decision & { tool: string; warnings?: Problem[] }>;
  /** Writes a harness's own settings under `out`. With `check` it writes nothing. `changed` is the drift. */
  compilePolicy(
    target: string,
    options: { out: string; check?: boolean },
  ): Promise<{ fields: CompiledPolicy["fields"]; files: { path: string; changed: boolean }[] }>;
  /** The types of the code-mode SDK that this principal would see. */
  sdk(principal?: PrincipalInput): Promise<string>;
  doctor(options?: DoctorOptions): Promise<Diagnosis[]>;

  /** The same host, under which other tenants' runs do not exist. */
  forTenant(tenant: string): Host;
  /** Interrupts the attempts in flight, and releases connections and the store. */
  close(): Promise<void>;
}

/** For `openHost`: where the configuration is, and what a command line overrides. */
export interface OpenOptions {
  /** By default the nearest `reins.config.yaml` or `reins.config.ts`, from `cwd` up to the repository's root. */
  config?: string;
  cwd?: string;
  policy?: string;
  experts?: string;
  compute?: string;
  /** Serves the worker protocol, given `--config`, `--policy` and `--experts`. By default, `@reins/worker` does. */
  workerCommand?: string[];
}
