import type { FinishReason, Usage } from "../schemas/events.ts";
import type { JsonObject } from "../schemas/json.ts";
import type { Message } from "../schemas/message.ts";
import type { Reasoning } from "../schemas/policy.ts";
import type { ToolDefinition } from "./tool.ts";

export interface ModelRequest {
  instructions: string;
  /** No system messages. By the time a model sees them, the engine has replaced `artifact`s with their content. */
  messages: Message[];
  tools: ToolDefinition[];
  outputSchema?: JsonObject;
  maxOutputTokens?: number;
  reasoning?: Reasoning;
  providerOptions?: Record<string, JsonObject>;
}

export interface ModelReply {
  /** The assistant's message. Whatever the provider needs back, such as signatures, is in `providerOptions`. */
  message: Message;
  finishReason: FinishReason;
  /**
   * With `content-filter`, why the answer was withheld. With `other`, why the reply is no answer, whatever it holds:
   * the engine then counts its usage and asks again, as it does for an empty reply that ends with `other`.
   */
  finishDetail?: string;
  usage: Usage;
}

/** Changes that made a provider accept requests it had refused. They are recorded, so a resumed run keeps them. */
export interface RepairLog {
  names(): string[];
  /** The name is the adapter's own. The user is told `notice`, once. */
  add(name: string, notice: string): void;
}

export interface ModelCallOptions {
  signal: AbortSignal;
  /** Silence for this long is a stalled stream. */
  idleMs: number;
  onText(text: string): void;
  repairs?: RepairLog;
}

/**
 * Never retries, though it may repair a request that was refused and send that. A failure is a `ReinsError`, with
 * `retry` set if another try may help (429, 5xx, a stalled or cut stream). `CONTEXT_OVERFLOW` says that the request
 * did not fit the model's window.
 */
export interface Model {
  /** `provider/model`, as events show it. */
  id: string;
  call(request: ModelRequest, options: ModelCallOptions): Promise<ModelReply>;
}
