import type { Tier } from "@reins/core";

/** The vendor whose API a model is called through. `other` is any server that speaks chat completions. */
export type Family = "anthropic" | "openai" | "google" | "other";

/** The model for each tier, when the host names a provider and no model. */
export const defaultModels: Record<"anthropic" | "openai" | "google", Record<Tier, string>> = {
  anthropic: { fast: "claude-haiku-5-5", balanced: "claude-sonnet-5-5", powerful: "claude-opus-5-5" },
  openai: { fast: "gpt-6-luna", balanced: "gpt-6.2-sol", powerful: "gpt-6.2-astra" },
  google: { fast: "gemini-3.5-flash-lite", balanced: "gemini-3.8-flash", powerful: "gemini-pro-latest" },
};

// These are on the low side, since too small a window only makes the history be summarised early.
const contextWindows: [RegExp, number][] = [
  [/(^|[/.])claude-/, 200_000],
  [/(^|\/)gemini-(?!.*(image|tts|audio|live|banana))/, 1_000_000],
  [/(^|\/)(gpt-(4o|4-turbo|.*-chat)|o1-(mini|preview))/, 128_000],
  [/(^|\/)gpt-4\.1/, 1_000_000],
  [/(^|\/)gpt-[5-9]/, 272_000],
  [/(^|\/)o[134](-|$)/, 200_000],
];

/** A model's context window in tokens, if it is a Claude, GPT or Gemini model. The id may start with `provider/`. */
export function knownContextWindow(modelId: string): number | undefined {
  return contextWindows.find(([pattern]) => pattern.test(modelId))?.[1];
}

const reasoningModels: Partial<Record<Family, RegExp>> = {
  anthropic: /claude-(?!2|instant|3-(?!7))/,
  openai: /^(o1(?!-(mini|preview))|o[3-9]|gpt-[5-9](?!.*-chat))/,
  google: /gemini-(2\.5|[3-9]|(flash|flash-lite|pro)-latest)(?!.*(image|tts|audio|live|transcribe))/,
};

/** Whether the model is known to take a reasoning effort. Other models may refuse one with a 400. */
export function knownToReason(family: Family, modelId: string): boolean {
  return reasoningModels[family]?.test(modelId) ?? false;
}

/**
 * Whether the model takes an output schema. For older ones the package forces a tool call, which rules out thinking.
 */
export function claudeTakesSchemas(modelId: string): boolean {
  return /claude-[a-z]+-(4-[5-9]|[5-9])(?!\d)/.test(modelId);
}

/**
 * Whether the model ties a thinking block to all earlier input, and refuses it once a summary or a new tool changes
 * that.
 */
export function claudeBindsThinking(modelId: string): boolean {
  return /claude-(fable-5-[1-9]|(sonnet|opus)-5-[5-9]|(fable|sonnet|opus)-[6-9])(?!\d)/.test(modelId);
}
