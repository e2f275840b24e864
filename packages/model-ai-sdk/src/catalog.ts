import type { Tier } from "@reins/core";

/** The providers whose habits are known. */
export type Family = "anthropic" | "openai" | "google" | "other";

/** The model for each tier, when the host names a provider and no model. */
export const defaultModels: Record<"anthropic" | "openai" | "google", Record<Tier, string>> = {
  anthropic: { fast: "claude-haiku-5-5", balanced: "claude-sonnet-5-5", powerful: "claude-opus-5-5" },
  openai: { fast: "gpt-6-luna", balanced: "gpt-6.2-sol", powerful: "gpt-6.2-astra" },
  google: { fast: "gemini-3.5-flash-lite", balanced: "gemini-3.8-flash", powerful: "gemini-pro-latest" },
};

// By family, and on the low side: too small a guess only summarises early.
const contextWindows: [RegExp, number][] = [
  [/(^|[/.])claude-/, 200_000],
  [/(^|\/)gemini-(?!.*(image|tts|audio|live|banana))/, 1_000_000],
  [/(^|\/)(gpt-(4o|4-turbo|.*-chat)|o1-(mini|preview))/, 128_000],
  [/(^|\/)gpt-4\.1/, 1_000_000],
  [/(^|\/)gpt-[5-9]/, 272_000],
  [/(^|\/)o[134](-|$)/, 200_000],
];

/** In tokens. The id may have a provider before it. */
export function knownContextWindow(modelId: string): number | undefined {
  return contextWindows.find(([pattern]) => pattern.test(modelId))?.[1];
}

const reasoners: Partial<Record<Family, RegExp>> = {
  anthropic: /claude-(?!2|instant|3-(?!7))/,
  openai: /^(o1(?!-(mini|preview))|o[3-9]|gpt-[5-9](?!.*-chat))/,
  google: /gemini-(2\.5|[3-9]|(flash|flash-lite|pro)-latest)(?!.*(image|tts|audio|live|transcribe))/,
};

/** Other models may answer 400 to a reasoning effort. */
export function knownToReason(family: Family, modelId: string): boolean {
  return reasoners[family]?.test(modelId) ?? false;
}

/** For older ones the provider package imitates a schema by forcing a tool call, which rules out thinking. */
export function claudeTakesSchemas(modelId: string): boolean {
  return /claude-[a-z]+-(4-[5-9]|[5-9])(?!\d)/.test(modelId);
}

/** These bind a thinking block to all that came before it, and refuse it once a summary or a new tool changes that. */
export function claudeBindsThinking(modelId: string): boolean {
  return /claude-(fable-5-[1-9]|(sonnet|opus)-5-[5-9]|(fable|sonnet|opus)-[6-9])(?!\d)/.test(modelId);
}
