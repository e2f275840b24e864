import type {
  LanguageModelV4,
  LanguageModelV4CallOptions,
  LanguageModelV4FinishReason,
  LanguageModelV4Usage,
  SharedV4ProviderMetadata,
} from "@ai-sdk/provider";
import type { Family } from "./catalog.ts";

/**
 * An AI SDK language model. For this package, versions 2 and 3 differ from 4 only in files, usage and the finish
 * reason.
 */
export interface SdkModel extends Pick<LanguageModelV4, "provider" | "modelId"> {
  specificationVersion: "v2" | "v3" | "v4";
  doStream?: LanguageModelV4["doStream"];
  doGenerate?: LanguageModelV4["doGenerate"];
}

/** A model, and what is known of it before its package is loaded. */
export interface Target {
  /** `provider/model` */
  id: string;
  /** The host's name for the provider. */
  provider: string;
  modelId: string;
  family: Family;
  /** Whether to send a reasoning effort, if the profile says. */
  reasoning: boolean | undefined;
  /** Whether the provider has a field for an output schema. */
  takesSchemas: boolean;
  apiKeyEnv?: string;
  /** Never to appear in an error. */
  secrets: string[];
  load(): SdkModel | Promise<SdkModel>;
  /** Loads the same model set not to send `stream_options`. Absent unless Reins is what asks for them. */
  loadWithoutUsage?(): Promise<SdkModel>;
}

/** How a reply ended. Specification version 2 has flat counts, and a plain string for the reason. */
export interface Finish {
  providerMetadata?: SharedV4ProviderMetadata;
  finishReason: LanguageModelV4FinishReason | string;
  usage?: {
    inputTokens?: LanguageModelV4Usage["inputTokens"] | number;
    outputTokens?: LanguageModelV4Usage["outputTokens"] | number;
    cachedInputTokens?: number;
    reasoningTokens?: number;
  };
}

/** A request as it is handed to the provider's package. */
export interface OutgoingRequest {
  options: LanguageModelV4CallOptions;
  streamed: boolean;
  /** Whether a chat completion asks for its usage. */
  asksUsage: boolean;
}
