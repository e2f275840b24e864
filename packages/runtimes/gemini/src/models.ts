import type { JsonObject, Reasoning, Tier } from "@reins/core";

export const title = "Gemini CLI";
export const tiers: Record<Tier, string> = { fast: "flash-lite", balanced: "flash", powerful: "pro" };

const levels: Record<Reasoning, string> = { low: "LOW", medium: "MEDIUM", high: "HIGH", max: "HIGH" };
const budgets: Record<Reasoning, number> = { low: 1024, medium: 8192, high: 16_384, max: 24_576 };

/**
 * The entries of `modelConfigs.customOverrides` that set the reasoning. They match by family, since an alias such as
 * `flash` matches nothing. A model that the harness does not know has no family, so it is also matched by name.
 */
export function reasoningOverrides(reasoning: Reasoning, model?: string): JsonObject[] {
  const byLevel = { thinkingConfig: { thinkingLevel: levels[reasoning] } };
  const overrides = [override("chat-base-3", byLevel)];
  // Gemini 1 and 2 have no thinking levels.
  if (model !== undefined && !/^gemini-[12]\b/.test(model) && !Object.values(tiers).includes(model)) {
    overrides.push(override(model, byLevel));
  }
  overrides.push(override("chat-base-2.5", { thinkingConfig: { thinkingBudget: budgets[reasoning] } }));
  return overrides;
}

export function override(model: string, generateContentConfig: JsonObject): JsonObject {
  return { match: { model }, modelConfig: { generateContentConfig } };
}
