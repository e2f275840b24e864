import type {
  AgentPrincipal,
  Approval,
  Budget,
  Clock,
  ConditionLanguage,
  Decision,
  Envelope,
  ExecRequest,
  ExecResult,
  Expert,
  Isolate,
  Json,
  Label,
  Limits,
  Model,
  ModelChoice,
  ModelProfile,
  Permission,
  ProposedCall,
  Reasoning,
  RunEvent,
  Runtime,
  RuntimeName,
  Skill,
  Store,
  Tier,
  Tool,
  ToolInfo,
} from "@reins/core";
import type { Secrets } from "../journal/secrets.ts";
import type { Entry } from "../journal/tree.ts";
import type { Admit } from "./admission.ts";
import type { GuardedAttempt, QuotaGuard } from "./quota.ts";
import type { FileLog, ToolRequest, Workspace } from "./workspace.ts";

/** The engine has a default for every limit but these. */
type OptionalLimit = keyof Budget | "approvalTimeoutMs" | "maxActiveRuns" | "maxQueuedRuns";
export type EngineLimits = Pick<Limits, OptionalLimit> & Required<Omit<Limits, OptionalLimit>>;

export const defaultLimits: EngineLimits = {
  concurrency: 8,
  maxTurns: 100,
  maxRepeatedFailures: 6,
  maxDepth: 5,
  maxToolOutputBytes: 30_000,
  maxListedTools: 40,
  codeMemoryBytes: 1024 ** 3,
  toolTimeoutMs: 600_000,
  modelRetries: 5,
  modelIdleMs: 120_000,
  maxRetryAfterMs: 120_000,
  outputRepairs: 2,
  maxSleepMs: 60_000,
  leaseMs: 15_000,
};

/** Bounds on the files that `code` steps leave: those of one step, and those of a whole run. */
export interface ArtifactLimits {
  maxFiles: number;
  maxBytes: number;
  maxRunFiles: number;
  maxRunBytes: number;
}

export interface ResolvedModel extends Pick<ModelProfile, "maxOutputTokens" | "price" | "options"> {
  model: Model;
  contextWindow: number;
}

export type ServerSkill = Exclude<Skill, { type: "interactiveSkill" }>;

/** What any work on a stored run needs, even without running it. */
export interface RunServices {
  store: Store;
  clock: Clock;
  limits: EngineLimits;
  conditions: ConditionLanguage;
  /** The host's. Within an attempt, those of the run's principal too. */
  secrets: Secrets;
  /** The host's secrets and a principal's tokens. Tokens that come later count too, until `until` resolves. */
  secretsFor(principal: AgentPrincipal, until?: Promise<void>): Secrets;
  /** Sees every event once it is durable. */
  observe?(event: RunEvent): void;
  outbox?: Outbox;
}

/** What a task needs: its runtime and its model. */
export interface TaskServices {
  /** The most effort that the policy lets a model spend. */
  reasoning: Reasoning;
  runtime(name: RuntimeName): Promise<Runtime>;
  /** Says, at the start of a task on a harness, whose account pays. */
  payer(name: RuntimeName): Promise<string | undefined>;
  model(choice: ModelChoice | undefined): Promise<ResolvedModel>;
  /** What a choice means to a harness, which has its own models unless it is pointed at one of the host's providers. */
  harnessModel(choice: ModelChoice | undefined, runtime: RuntimeName): { tier: Tier; model?: string };
  /** The price of a model that a harness reports having used. */
  price(modelId: string, runtime: RuntimeName): ModelProfile["price"];
}

/** Where a task runs. Without a `model`, it has the one that its definition leads to on this runtime. */
export type Target = { runtime: RuntimeName; model?: string };

/** What moving a task to another runtime or model needs. */
export interface MoveServices {
  /** Where the operator lets a task go from here, in order. */
  fallbacks(runtime: RuntimeName, model: ModelChoice | undefined): Promise<Target[]>;
  /** The model as events name it. Two choices with the same name are the same model. */
  modelName(runtime: RuntimeName, model: ModelChoice | undefined): string;
  /** Rejects unless a task could start there, under the policy. */
  check(runtime: RuntimeName, model: ModelChoice | undefined): Promise<void>;
}

/** The part of an agent that no journal can hold. */
export interface AgentCode {
  tools: Tool[];
  /** Says what is wrong with an answer that fits the JSON Schema, such as a refinement that it fails. */
  checkOutput(value: Json): Promise<string | undefined>;
}

/** What a governed call needs, whichever workspace it is made in. */
export interface CallServices {
  /** For an Expert that has `agent`. */
  agent?(expert: Expert): Promise<AgentCode>;
  envelopes(principal: AgentPrincipal): Promise<Envelope[]>;
  /** The project's own `deny` and `ask` rules. Rejects if they cannot be read. */
  permissions(warn: (message: string) => void): Promise<Permission[]>;
  /** False if every call of the tool would be denied. */
  offers(tool: ToolInfo, envelopes: Envelope[]): boolean;
  /** What an answer of "always" to this `ask` would grant, for a call in this folder. */
  grantable?(call: ProposedCall, decision: Decision, workspace: string): Promise<Approval["grantable"]>;
  /** `launch` is what the operator must approve first. It is absent if the host already has the connection. */
  skill(
    name: string,
    skill: ServerSkill,
  ): { launch?: string; open(request: Omit<ToolRequest, "names">): Promise<Tool[]> };
  /** Sees each result before it is recorded. */
  redactResult?(output: Json, call: ProposedCall): Promise<Json>;
  /** Where programs run. */
  isolate(): Promise<Isolate>;
}

/** What a `webhook` step needs. */
export interface WebhookServices {
  allows(url: URL): boolean;
  secret(): string | undefined;
  fetch: typeof fetch;
}

/** What following labels needs, whichever workspace the work is in. */
export interface LabelServices {
  /** The labels that the policy puts on a webhook's answer. */
  ofWebhook(): Promise<Label[]>;
  authorizeWebhook(call: Pick<ProposedCall, "input" | "principal" | "labels">): Promise<Decision>;
}

/** What a `code` step needs. */
export interface CodeServices {
  /** Runs the code offline. `env` has passed the host's allow-list. */
  exec(request: Omit<ExecRequest, "confinement">): Promise<ExecResult>;
  allowsEnvironment(name: string): boolean;
  artifactLimits: ArtifactLimits;
}

/** All that the engine needs from outside, by who needs it. The host supplies it. */
export interface Services extends RunServices {
  tasks: TaskServices;
  moves: MoveServices;
  calls: CallServices;
  webhooks: WebhookServices;
  code: CodeServices;
  /** Present if the policy has `labels`. */
  labels?: LabelServices;
  /** Without it, every attempt works at once. */
  admit?: Admit;
  /** Present if the host has quotas. */
  quotas?(attempt: GuardedAttempt): QuotaGuard;
  /** The host's own folder, with nothing recorded. */
  workspace: Omit<Workspace, "worktree">;
  /** Where an attempt starts: that folder or a copy of it, checked against what the run has recorded. */
  openWorkspace(log: FileLog): Promise<Workspace>;
}

/** For what must follow a record even if the process dies just after its commit. */
export interface Outbox {
  /** The commit waits for this, and fails with it. */
  beforeCommit(runId: string, records: Entry[]): Promise<void>;
  committed(runId: string, records: Entry[]): void;
}
