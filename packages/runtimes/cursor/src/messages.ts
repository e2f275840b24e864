import type { ModelSelection, SDKModel, SDKUserMessage, TokenUsage } from "@cursor/sdk";
import type { Json, ToolDefinition } from "@reins/core";
import type { Content } from "@reins/harness-kit";

// The messages between the host and the SDK's process, each sent as one line of JSON.

export type Counts = Omit<TokenUsage, "totalTokens">;

export interface CallResult {
  content: Content[];
  isError: boolean;
}

export interface RunRequest {
  type: "run";
  model: ModelSelection;
  message: SDKUserMessage;
  tools: Pick<ToolDefinition, "name" | "description" | "inputSchema">[];
}

export interface SdkFailure {
  message: string;
  name?: string | undefined;
  code?: string | undefined;
  status?: number | undefined;
  retryAfterMs?: number | undefined;
}

export type ToSdk = RunRequest | { type: "result"; id: number; result: CallResult };

export type FromSdk =
  | { type: "catalog"; models: SDKModel[] }
  | { type: "text"; text: string }
  | { type: "call"; id: number; name: string; input: Json; callId: string | undefined }
  | { type: "replied"; usage: Counts }
  | { type: "turn-ended"; usage: Counts | undefined }
  | { type: "finished" }
  | { type: "failed"; failure: SdkFailure };
