import type {
  Approval,
  Artifact,
  CompiledPolicy,
  Decision,
  Expert,
  ExpertInput,
  Grant,
  Job,
  Json,
  Label,
  ManifestInput,
  PrincipalInput,
  Problem,
  RunEvent,
  RunStatus,
  WorkerOptions,
} from "@reins/core";
import type { Agent, AgentRun } from "./agent.ts";
import type {
  ApplyOptions,
  ApplyResult,
  DiffOptions,
  RunChanges,
  RunDiff,
  UndoOptions,
  UndoResult,
} from "./changes.ts";
import type { CompareOptions, Comparison, StartedComparison } from "./comparison.ts";
import type { Conversation, FollowUpOptions, MessageInput, SendOptions, Sent } from "./conversation.ts";
import type { Diagnosis, DoctorOptions, PolicySuggestion, Validation } from "./diagnostics.ts";
import type { Erasure } from "./erasure.ts";
import type { LoginOptions, LoginResult, LogoutResult } from "./logins.ts";
import type { OpenRun, OpenRunOptions } from "./open-run.ts";
import type { OwnedRuns, RunOwner } from "./owners.ts";
import type { QuotaUsage } from "./quotas.ts";
import type { ForkOptions, ReplayOptions, ReplayReport } from "./replay.ts";
import type {
  AnswerOptions,
  Approved,
  AskOptions,
  AttemptOptions,
  ExpertRunOptions,
  RecoverOptions,
  ResumeOptions,
  Run,
  RunDetail,
  RunOptions,
  WorkOptions,
} from "./run.ts";
import type { Signalled, SignalOptions } from "./signals.ts";
import type { PlannedStep, RunSummary } from "./summary.ts";
import type { ToolTrace } from "./trace.ts";
import type { Daemon, DaemonOptions, TriggerStatus, WebhookDelivery, WebhookReceipt } from "./triggers.ts";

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
  /** Starts an agent. The result's `output` has the type of the agent's. */
  runExpert<Output>(agent: Agent<Output>, query: MessageInput, options?: ExpertRunOptions): Promise<AgentRun<Output>>;
  /** Starts one Expert, given as a value, a key or a file. */
  runExpert(expert: ExpertInput | string, query: string, options?: ExpertRunOptions): Promise<Run>;
  /** The question may hold images and files. */
  runExpert(expert: ExpertInput | string, query: MessageInput, options?: ExpertRunOptions): Promise<Run>;
  /**
   * Starts the project's Expert `coder`, or else the built-in one. If the host has no model and the options choose none,
   * it runs on a harness that is configured or logged in.
   */
  ask(text: string, options?: AskOptions): Promise<Run>;
  /** The text may come with images and files. */
  ask(text: MessageInput, options?: AskOptions): Promise<Run>;
  /** Starts the coder's task on each runtime at once, each in a worktree. One that fails does not stop the others. */
  compare(text: string, options: CompareOptions): Promise<StartedComparison>;
  /** How the comparison that a run is part of stands now. Rejects with `COMPARISON_NOT_FOUND`. */
  comparison(runId: string): Promise<Comparison>;
  /** Opens a run in which the caller makes the governed calls. `reins mcp` serves one. */
  openRun(options?: OpenRunOptions): Promise<OpenRun>;
  /** Runs an agent to its end. Rejects with the run's error, or with `RUN_INCOMPLETE` if it suspends or is cancelled. */
  generate<Output>(agent: Agent<Output>, query: MessageInput, options?: ExpertRunOptions): Promise<Output>;
  /** Has this host use the agent's tools for any stored run of its key, as listing it in `experts` does. */
  addAgent(agent: Agent): void;
  /** Continues a run with the tools of `agent`, and gives a result of its type. */
  resume<Output>(runId: string, options: ResumeOptions & { agent: Agent<Output> }): Promise<AgentRun<Output>>;
  /** Continues a suspended, abandoned or failed run. A completed run gives its result again, with no new event. */
  resume(runId: string, options?: ResumeOptions): Promise<Run>;
  /**
   * Makes sure that a run reads its answers and signals. Resolves to `undefined` if a live worker reads them. If
   * there is no worker, or the worker suspends first, this starts a new attempt and resolves to that.
   */
  proceed(runId: string, options?: AttemptOptions & { signal?: AbortSignal }): Promise<Run | undefined>;
  /**
   * Resumes every run that was abandoned or interrupted, has an answer or a signal that it waits for, or whose time has
   * come. Only `concurrency` of them go at once, and it resolves when the last has started. That includes the runs in
   * line for a place under a quota, for as long as those that it has started free places.
   */
  recover(options?: RecoverOptions): Promise<Run[]>;
  /**
   * Gives a running or suspended run a message, from any process. Its model reads it at its next turn. Rejects with
   * `RUN_FINISHED` if the run has stopped or has given its last answer.
   */
  send(runId: string, message: MessageInput, options?: SendOptions): Promise<Sent>;
  /** Gives a run a signal, which is kept until a `wait` step or a program's `waitFor` takes it. */
  signal(runId: string, name: string, data?: Json, options?: SignalOptions): Promise<Signalled>;
  /** Stops a run for good, from any process. Resolves once it has stopped. */
  cancel(runId: string, options?: { by?: string }): Promise<void>;

  /** Runs a stored run or an exported file again with no live call, and reports where it first differs. */
  replay(runOrFile: string, options?: ReplayOptions): Promise<ReplayReport>;
  /** Starts a new run that keeps the results of the top-level steps before `from`. */
  fork(runId: string, options: ForkOptions): Promise<Run>;
  /**
   * Performs a compute's job in this process, after waiting for any worker that still holds the run. Resolves to false
   * if the run was released unfinished, for another worker to continue.
   */
  work(job: Job, options?: WorkOptions): Promise<boolean>;
  /**
   * Takes jobs from the compute's queue until `signal` aborts, and then lets the running jobs drain. It also fires
   * schedules and sends notifications, as a daemon does.
   */
  worker(options: WorkerOptions): Promise<void>;
  /**
   * Checks the triggers, and from then on wakes due runs, fires schedules and sends notifications. Any number of
   * daemons may share a store.
   */
  daemon(options?: DaemonOptions): Promise<Daemon>;
  /** The configured triggers, each with its last and next firing. */
  triggers(): Promise<TriggerStatus[]>;
  /**
   * Checks a webhook's signature and records its run, which a daemon then takes up. Rejects with `TRIGGER_NOT_FOUND`,
   * `BAD_SIGNATURE`, `BODY_TOO_LARGE`, `TOO_MANY_DELIVERIES` or `TRIGGER_FAILED`.
   */
  receiveWebhook(trigger: string, delivery: WebhookDelivery): Promise<WebhookReceipt>;

  get(runId: string): Promise<RunDetail>;
  /** Newest first. */
  runs(filter?: { status?: RunStatus[]; limit?: number }): Promise<RunSummary[]>;
  /** With `origins`, each has its `origin`. */
  runs(filter?: { status?: RunStatus[]; limit?: number; origins?: boolean }): Promise<RunSummary[]>;
  /**
   * The recorded events whose `seq` is above `after`. With `follow`, waits for more until the run is no longer running.
   * With both `follow` and `deltas`, adds the live `text.delta`s of an attempt in this process.
   */
  events(
    runId: string,
    options?: { after?: number; follow?: boolean; deltas?: boolean; signal?: AbortSignal },
  ): AsyncIterable<RunEvent>;
  /**
   * What was said in a run and in those that it continues. For the whole thread, ask again for its `latest`.
   * In an `outline`, each run has its `origin` and no `messages`.
   */
  conversation(runId: string, options?: { outline?: boolean }): Promise<Conversation>;
  /** Continues a stopped run with its own Expert, principal, policy, budget, runtime and model. */
  followUp(runId: string, message: MessageInput, options?: FollowUpOptions): Promise<Run>;
  /** The dependency graph of the manifest that the run was started with. */
  graph(runId: string): Promise<{ name: string; steps: PlannedStep[] }>;
  /** Every call with its arguments, decisions, approvals and result. */
  trace(runId: string): Promise<ToolTrace>;
  artifacts(runId: string): Promise<Artifact[]>;
  /** An artifact's content, by name or id, checked against its hash. Rejects with `ARTIFACT_NOT_FOUND`. */
  artifact(runId: string, reference: string): Promise<Uint8Array>;

  /** The folders that a run worked in, each call's part in their changes, and what has been undone or applied. */
  changes(runId: string): Promise<RunChanges>;
  /** What the run's calls changed, as a patch. Rejects with `NO_SNAPSHOTS` if that was not recorded. */
  diff(runId: string, options?: DiffOptions): Promise<RunDiff>;
  /** Takes a stopped run's changes out of the workspace, and keeps later edits. On `CONFLICT`, no file has changed. */
  undo(runId: string, options?: UndoOptions): Promise<UndoResult>;
  /** Merges a stopped run's worktrees into the workspace, or makes branches. On `CONFLICT`, no file has changed. */
  apply(runId: string, options?: ApplyOptions): Promise<ApplyResult>;

  /** Unanswered approvals, oldest first. */
  approvals(runId?: string): Promise<Approval[]>;
  /** With `always`, it also gives the grant. */
  approve(approvalId: string, options: AnswerOptions & { always: true }): Promise<Approved>;
  approve(approvalId: string, options?: AnswerOptions): Promise<Approval>;
  deny(approvalId: string, options?: AnswerOptions): Promise<Approval>;
  /** What answers of `always` have granted in this project, oldest first. */
  grants(): Promise<Grant[]>;
  /** Takes a grant back, also from runs that are going. Rejects with `GRANT_NOT_FOUND`. */
  revokeGrant(grantId: string): Promise<Grant>;

  /** What is used of each quota. A tenant's view has its own and its principals', and not the host's. */
  quotas(): Promise<QuotaUsage[]>;

  /** Signs a principal in to a connection's server, by OAuth in a browser. */
  login(connection: string, options: LoginOptions): Promise<LoginResult>;
  /** Forgets that sign-in, also in runs that are going. */
  logout(connection: string, options?: Pick<LoginOptions, "principal">): Promise<LogoutResult>;

  /** The lines of one file that holds the whole run, each ending in a newline. `onWarning` hears what it leaves out. */
  export(runId: string, options?: { onWarning?(problem: Problem): void }): AsyncIterable<string>;
  import(file: string): Promise<RunSummary>;
  /** Removes finished runs that last changed at least this long ago, and gives their ids. */
  prune(options: { olderThanMs: number }): Promise<string[]>;
  /** On a tenant's view: cancels and removes all that the tenant has, for good. If it rejects, call it again. */
  erase(): Promise<Erasure>;

  /** Checks any kind of definition. What the host lacks is a warning. Never rejects over the file's content. */
  validate(file: string): Promise<Validation>;
  /** `labels` are those that the starting variables will have. */
  plan(
    manifest: ManifestInput | string,
    options?: Pick<RunOptions, "labels">,
  ): Promise<{ name: string; steps: PlannedStep[]; warnings: Problem[] }>;
  experts(filter?: { runtime?: string }): Promise<{ experts: (Expert & { file?: string })[]; warnings: Problem[] }>;
  /** The commands and skills that `ask` takes as `/name`. Each `file` starts at the workspace. */
  commands(): Promise<{ name: string; file: string }[]>;
  /** Writes a built-in Expert into the project, where it then takes the built-in one's place. Overwrites nothing. */
  copyExpert(key: string): Promise<{ file: string }>;
  /** Rules that would have spared the asks that people approved in these runs, or in all. It changes nothing. */
  suggestPolicy(runIds?: string[]): Promise<PolicySuggestion>;
  /** The decision that a call would get. Nothing runs. */
  checkPolicy(
    tool: string,
    input: Json,
    principal?: PrincipalInput,
    /** Those that the call's task would hold. */
    labels?: Label[],
  ): Promise<Decision & { tool: string; warnings?: Problem[] }>;
  /**
   * Writes a harness's own settings under `out`. With `check` it writes nothing. `changed` marks a file that differed.
   */
  compilePolicy(
    target: string,
    options: { out: string; check?: boolean },
  ): Promise<{ fields: CompiledPolicy["fields"]; files: { path: string; changed: boolean }[] }>;
  /** The types of the code-mode SDK that this principal would see. */
  sdk(principal?: PrincipalInput): Promise<string>;
  doctor(options?: DoctorOptions): Promise<Diagnosis[]>;

  /** Whose a run is, and what it was started with. */
  ownerOf(runId: string): Promise<RunOwner>;
  /** The runs that have this principal's `tenant`, `id` and `actsFor`. */
  ownedBy(principal: PrincipalInput): OwnedRuns;
  /** The application's Actions. `name` is what models and events call one. */
  actions(): Promise<{ id: string; name: string }[]>;

  /** A view of this host in which other tenants' runs do not exist. */
  forTenant(tenant: string): Host;
  /** Interrupts the attempts in flight, and releases connections and the store. */
  close(): Promise<void>;
}
