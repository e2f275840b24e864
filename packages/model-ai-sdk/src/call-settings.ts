import type { LanguageModelV4CallOptions } from "@ai-sdk/provider";
import type { JsonObject } from "@reins/core";

// A profile's `options` hold two kinds of setting under one provider's name. The AI SDK takes its standard ones as
// arguments of the call, and a provider package that finds one among its own options discards it.

const standardNames = [
  "temperature",
  "topP",
  "topK",
  "seed",
  "stopSequences",
  "presencePenalty",
  "frequencyPenalty",
  "maxOutputTokens",
] as const;

export type CallSettings = Pick<LanguageModelV4CallOptions, (typeof standardNames)[number]>;

export function isCallSetting(name: string): boolean {
  return standardNames.some((standard) => standard === name);
}

/** The standard settings among `options`. Their values are not checked here: the provider refuses a wrong one. */
export function callSettingsIn(options: JsonObject): CallSettings {
  return Object.fromEntries(Object.entries(options).filter(([name]) => isCallSetting(name)));
}

export function withoutCallSettings(options: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !isCallSetting(name)));
}
