import type { JSONObject } from "@ai-sdk/provider";
import type { Outgoing, Target } from "../target.ts";

// Repairs to a request's settings.

function withOptions(outgoing: Outgoing, provider: string, values: JSONObject): Outgoing {
  const { providerOptions } = outgoing.options;
  const merged = { ...providerOptions, [provider]: { ...providerOptions?.[provider], ...values } };
  return { ...outgoing, options: { ...outgoing.options, providerOptions: merged } };
}

/** The package asks for summaries with any effort. If the operator asked for them, the refusal is theirs to see. */
export function withoutSummaries(outgoing: Outgoing): Outgoing {
  const { reasoning, providerOptions } = outgoing.options;
  const { reasoningSummary, reasoningEffort = reasoning } = providerOptions?.openai ?? {};
  if (!reasoningEffort || reasoningSummary !== undefined) return outgoing;
  return withOptions(outgoing, "openai", { reasoningSummary: null });
}

export function withoutBlockBinding(outgoing: Outgoing): Outgoing {
  const { blockBinding, ...thinking } = Object(outgoing.options.providerOptions?.anthropic?.thinking);
  if (!blockBinding) return outgoing;
  return withOptions(outgoing, "anthropic", { thinking: thinking.type ? thinking : undefined });
}

export function withCompletionTokens(outgoing: Outgoing, { provider }: Target): Outgoing {
  const { maxOutputTokens, ...options } = outgoing.options;
  if (maxOutputTokens === undefined) return outgoing;
  return withOptions({ ...outgoing, options }, provider, { max_completion_tokens: maxOutputTokens });
}

export function withoutEffort(outgoing: Outgoing): Outgoing {
  const plain = { ...outgoing, options: { ...outgoing.options, reasoning: undefined } };
  const isForced = outgoing.options.providerOptions?.openai?.forceReasoning;
  return isForced ? withOptions(plain, "openai", { forceReasoning: undefined }) : plain;
}
