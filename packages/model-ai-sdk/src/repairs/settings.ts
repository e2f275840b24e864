import type { JSONObject } from "@ai-sdk/provider";
import type { OutgoingRequest, Target } from "../target.ts";

// Repairs to a request's settings.

function withOptions(outgoing: OutgoingRequest, provider: string, values: JSONObject): OutgoingRequest {
  const { providerOptions } = outgoing.options;
  const merged = { ...providerOptions, [provider]: { ...providerOptions?.[provider], ...values } };
  return { ...outgoing, options: { ...outgoing.options, providerOptions: merged } };
}

/**
 * OpenAI's package asks for summaries whenever an effort is set. If the operator asked for them, the refusal is
 * reported.
 */
export function withoutSummaries(outgoing: OutgoingRequest): OutgoingRequest {
  const { reasoning, providerOptions } = outgoing.options;
  const { reasoningSummary, reasoningEffort = reasoning } = providerOptions?.openai ?? {};
  if (!reasoningEffort || reasoningSummary !== undefined) return outgoing;
  return withOptions(outgoing, "openai", { reasoningSummary: null });
}

export function withoutBlockBinding(outgoing: OutgoingRequest): OutgoingRequest {
  const { blockBinding, ...thinking } = Object(outgoing.options.providerOptions?.anthropic?.thinking);
  if (!blockBinding) return outgoing;
  return withOptions(outgoing, "anthropic", { thinking: thinking.type ? thinking : undefined });
}

export function withCompletionTokens(outgoing: OutgoingRequest, { provider }: Target): OutgoingRequest {
  const { maxOutputTokens, ...options } = outgoing.options;
  if (maxOutputTokens === undefined) return outgoing;
  return withOptions({ ...outgoing, options }, provider, { max_completion_tokens: maxOutputTokens });
}

export function withoutEffort(outgoing: OutgoingRequest): OutgoingRequest {
  const plain = { ...outgoing, options: { ...outgoing.options, reasoning: undefined } };
  const isForced = outgoing.options.providerOptions?.openai?.forceReasoning;
  return isForced ? withOptions(plain, "openai", { forceReasoning: undefined }) : plain;
}
