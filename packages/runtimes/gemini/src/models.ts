import type { JsonObject, Reasoning, Tier } from "@reins/core";

export const title = "Gemini CLI";
export const tiers: Record<Tier, string> = { fast: "flash-lite", balanced: "flash", powerful: "pro" };

const levels: Record<Reasoning, string> = { low: "LOW", medium: "MEDIUM", high: "HIGH", max: "HIGH" };
const budgets: Record<Reasoning, number> = { low: 1024, medium: 8192, high: 16_384, max: 24_576 };

/**
 * Entries of `modelConfigs.customOverrides`. They match by family, since a model's alias matches nothing. A `model` that
 * the harness does not know has no family, so it is matched by name, unless it is older than thinking levels.
 */
export function reasoningOverrides(reasoning: Reasoning, model?: string): JsonObject[] {
  const byName =
    model === undefined || /^gemini-[12]\b/.test(model) || Object.values(tiers).includes(model) ? [] : [model];
  return [
    ...["chat-base-3", ...byName].map((name) =>
      override(name, { thinkingConfig: { thinkingLevel: levels[reasoning] } }),
    ),
    override("chat-base-2.5", { thinkingConfig: { thinkingBudget: budgets[reasoning] } }),
  ];
}

export function override(model: string, generateContentConfig: JsonObject): JsonObject {
  return { match: { model }, modelConfig: { generateContentConfig } };
}
