import type { Problem } from "../error.ts";
import type { FinishReason, Usage } from "../schemas/events.ts";
import type { ProviderConfig, RuntimeConfig } from "../schemas/host-config.ts";
import type { Json, JsonObject } from "../schemas/json.ts";
import type { Message, ToolCall, ToolResult } from "../schemas/message.ts";
import type { Policy, Reasoning, Tier } from "../schemas/policy.ts";
import type { ModelReply, ModelRequest } from "./model.ts";
import type { ToolDefinition } from "./tool.ts";

export interface Task {
  /** The same in every attempt, and safe as a file name. */
  id: string;
  instructions: string;
  /** The conversation so far. For a task that is continued, this includes what earlier attempts did. */
  messages: Message[];
  tools: ToolDefinition[];
  tier: Tier;
  reasoning: Reasoning;
  /** For a harness: the model that the definition or `--model` names, as `provider/model` or by its own name. */
  model?: string;
  /** The instructions already ask for it. The engine checks the answer, and asks again if it does not fit. */
  outputSchema?: JsonObject;
  maxOutputTokens?: number;
  maxTurns: number;
}

export interface TaskResult {
  /** The final answer. */
  text: string;
  finishReason: FinishReason;
}

/**
 * When a run suspends, is cancelled or times out, `signal` aborts, and the calls that cannot go on never settle. So a
 * runtime cannot mistake any of those for a failure.
 */
interface BaseContext {
  signal: AbortSignal;
}

/** Each call is an effect. The same one in a later attempt gives the recorded result. */
export interface ReplayContext extends BaseContext {
  /** In tokens, as far as the host knows. */
  contextWindow: number;
  /** Model call number `turn`, from 1. `label` tells apart further calls of one turn; their text is not streamed. */
  callModel(turn: number, request: ModelRequest, label?: string): Promise<ModelReply>;
  /** One result for each call, in order. Reads run together and writes in turn. A bad call is an error result. */
  callTools(turn: number, calls: ToolCall[]): Promise<ToolResult[]>;
  /**
   * What a person has sent since the turn before, to add to the conversation ahead of model call number `turn`. A runtime
   * that never asks is run again with those messages once it has answered.
   */
  received?(turn: number): Promise<Message[]>;
  /** Runs `produce` once, and gives its recorded value from then on. It may use `callModel`. */
  once<Value extends Json>(name: string, produce: () => Value | Promise<Value>): Promise<Value>;
  compacted(turn: number, summary: { messages: number; tokensBefore: number; tokensAfter: number }): Promise<void>;
}

export interface ContinueContext extends BaseContext {
  /** Whether `task.messages` ends with what an earlier attempt did, rather than with a new request. */
  resumed: boolean;
  /** One governed call. Calls may overlap; the engine keeps writes in their order of arrival. */
  callTool(call: ToolCall): Promise<ToolResult>;
  text(delta: string): void;
  /** Records one reply of the harness's model, and counts it against the budget and the turn limit. */
  replied(reply: { model: string; text: string; usage: Usage }): Promise<void>;
  notice(level: "info" | "warning", message: string): void;
}

export interface RuntimeStatus {
  /** The program's version, if it was found. */
  version?: string;
  payer?: "login" | "key";
  /** An error stops a run before it starts. Each has the command that fixes it as its hint. */
  problems: Problem[];
}

export interface CompiledPolicy {
  /** The whole new content of each file, by its path under the output folder. */
  files: Record<string, string>;
  fields: { field: string; fidelity: "exact" | "stricter" | "not expressible"; note?: string }[];
}

interface BaseRuntime {
  /** Whether it is usable here, and can enforce this policy. */
  check?(policy: Policy): Promise<RuntimeStatus>;
  /**
   * The harness's own settings for a policy, merged into those that `read` finds. With `allowedHosts` the policy has
   * no network. A runtime that can open just those hosts does so, and reports the field `network.allow`.
   */
  compilePolicy?(
    policy: Policy,
    read: (path: string) => Promise<string | undefined>,
    allowedHosts?: string[],
  ): Promise<CompiledPolicy>;
}

/** Deterministic, and resumed by running it again over its recorded effects. Once `signal` aborts, it is dropped. */
export interface ReplayedRuntime extends BaseRuntime {
  durability: "replayed";
  run(task: Task, context: ReplayContext): Promise<TaskResult>;
}

/**
 * Calls its own model, and is resumed by giving it the transcript so far. Once `signal` aborts, it must end its
 * processes and then settle, however it likes. An error with `retry` set has it continued after a wait.
 */
export interface ContinuedRuntime extends BaseRuntime {
  durability: "continued";
  /** The model that it will ask for, by its own name. Events carry this until a reply says which model answered. */
  modelOf?(task: Task): string;
  run(task: Task, context: ContinueContext): Promise<TaskResult>;
}

/** Runs one task. It holds no authority: it can only propose calls. */
export type Runtime = ReplayedRuntime | ContinuedRuntime;

export interface RuntimeOptions extends Omit<RuntimeConfig, "package" | "provider" | "fallback"> {
  provider?: { type: ProviderConfig["type"]; baseUrl?: string; apiKey?: string; headers?: Record<string, string> };
  /** The user's project, in which to look for a package that is installed apart from the adapter. */
  projectDir?: string;
}

/** The default export of a runtime's package. */
export type RuntimeFactory = (options: RuntimeOptions) => Runtime;
