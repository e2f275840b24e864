import type {
  Action,
  AgentPrincipal,
  Clock,
  Compute,
  ConditionLanguage,
  Decision,
  EnvelopeInput,
  ExpertInput,
  HostConfigInput,
  Isolate,
  Json,
  ModelProfile,
  ProposedCall,
  QuotaInput,
  RunEvent,
  Runtime,
  RuntimeConfig,
  Sandbox,
  Store,
  Telemetry,
} from "@reins/core";
import type { AiSdkTool } from "./api/agent.ts";

type Awaitable<Value> = Value | Promise<Value>;

/** An AI SDK language model, or a `Model` of `@reins/core`. */
export type ModelObject = { modelId: string } | { id: string; call: unknown };

/** What `authorize` may answer. Nothing, `true` and `allow` leave the host's own decision as it is. */
export type Verdict = undefined | boolean | Decision["decision"] | (Partial<Decision> & Pick<Decision, "decision">);

/** The settings for which code may give more than a configuration file can hold. */
type WidenedKeys =
  | "models"
  | "store"
  | "compute"
  | "sandbox"
  | "runtimes"
  | "actions"
  | "envelope"
  | "instructions"
  | "experts"
  | "quotas"
  | "codeMode";

/** The host configuration, in which code may also give adapter objects and callbacks. */
export interface HostOptions extends Omit<HostConfigInput, WidenedKeys> {
  models?: Record<string, string | ModelProfile | ModelObject | (Omit<ModelProfile, "id"> & { model: ModelObject })>;
  /** A store given as an object stays open when the host closes. */
  store?: string | Store;
  sandbox?: HostConfigInput["sandbox"] | Sandbox;
  /** A compute given as an object stays open when the host closes. */
  compute?: HostConfigInput["compute"] | Compute;
  runtimes?: Record<string, RuntimeConfig | Runtime>;
  actions?:
    | string
    | Action<Record<string, unknown>>[]
    | (Action<Record<string, unknown>> | (AiSdkTool & { name: string }))[];
  envelope?: EnvelopeInput | ((principal: AgentPrincipal) => Awaitable<EnvelopeInput>);
  instructions?:
    | string
    | ((task: { principal: AgentPrincipal; stepId?: string; expert?: string }) => Awaitable<string | undefined>);
  experts?: string | (string | ExpertInput)[];
  codeMode?: HostConfigInput["codeMode"] | Isolate;
  /** A function is asked as each attempt at a run starts, and while a run waits. If it throws, the run fails. */
  quotas?: QuotaInput[] | ((principal: AgentPrincipal) => Awaitable<QuotaInput[]>);
  conditions?: ConditionLanguage;
  /** Such as `testClock()` of `@reins/testkit`. Workers in other processes do not share it. */
  clock?: Clock;
  /**
   * Sees each call that the host does not deny, and can make the decision stricter but never looser. The call is denied
   * if this throws or gives no answer in 10 s.
   */
  authorize?(call: ProposedCall & { decision: Decision }): Awaitable<Verdict> | Awaitable<void>;
  /** Replaces a tool's result before it is recorded or shown. If it throws, the result is withheld. */
  redactResult?(output: Json, call: ProposedCall): Awaitable<Json>;
  /** Sees the events of every run in this process. If it throws, the run is not affected. */
  onEvent?(event: RunEvent): unknown;
  /** Such as `openTelemetry()` of `@reins/otel`. It takes the place of export by the OTEL_* variables. */
  telemetry?: Telemetry;
  /** Supplies the token for a connection whose `auth.type` is `oauth`. Only this principal's runs will use it. */
  credentials?(request: { connection: string; profile: string; principal: AgentPrincipal }): Promise<string>;
}

export type OfferedServer =
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { url: string; transport?: "streamable-http" | "sse"; headers?: Record<string, string> };

/** For `openHost`: where the configuration is, and what a command line overrides. */
export interface OpenOptions {
  /** By default the nearest `reins.config.yaml` or `reins.config.ts`, from `cwd` up to the repository's root. */
  config?: string;
  cwd?: string;
  /** With no configuration, the project is the repository's root and not `cwd`, as it is for `reins ask`. */
  wholeRepository?: boolean;
  policy?: string;
  experts?: string;
  compute?: string;
  /** Serves the worker protocol, given `--config`, `--policy` and `--experts`. By default, `@reins/worker` does. */
  workerCommand?: string[];
  /**
   * MCP servers that a client, such as an editor, offers to each Expert that it starts. Like a skill's, a server starts
   * only once a person has approved it. No `${NAME}` is filled in.
   */
  offeredServers?: Record<string, OfferedServer>;
}

/** Gives a `reins.config.ts` its types. */
export function defineConfig(options: HostOptions): HostOptions {
  return options;
}
