import { type Model, ReinsError } from "@reins/core";
import type { Family } from "./catalog.ts";
import { modelFor } from "./model.ts";
import type { SdkModel } from "./target.ts";

/** Wraps an AI SDK language model, of specification version 2, 3 or 4. */
export function aiSdkModel(languageModel: unknown, options: { reasoning?: boolean } = {}): Model {
  const model = requireSdkModel(languageModel);
  const [provider = ""] = model.provider.split(".");
  return modelFor({
    id: `${provider}/${model.modelId}`,
    provider,
    modelId: model.modelId,
    family: familyOf(model.provider),
    reasoning: options.reasoning,
    takesSchemas: true,
    secrets: [],
    load: () => model,
  });
}

function requireSdkModel(candidate: unknown): SdkModel {
  const { specificationVersion, provider, modelId, doStream, doGenerate }: Record<string, unknown> = Object(candidate);
  const callable = typeof doStream === "function" || typeof doGenerate === "function";
  if (!callable || typeof provider !== "string" || typeof modelId !== "string") {
    throw new ReinsError("INVALID_INPUT", "The model is not an AI SDK language model.", {
      hint: 'Pass what a provider returns, such as anthropic("claude-sonnet-5-5").',
    });
  }
  if (!["v2", "v3", "v4"].includes(String(specificationVersion))) {
    throw new ReinsError(
      "INVALID_INPUT",
      `The model ${modelId} follows version ${specificationVersion} of the AI SDK's specification.`,
      {
        hint: "Use a provider package made for AI SDK 5, 6 or 7 (versions v2 to v4).",
      },
    );
  }
  return candidate as SdkModel;
}

function familyOf(provider: string): Family {
  if (/(^|\.)anthropic(\.|$)/.test(provider)) return "anthropic";
  if (/^openai(\.|$)/.test(provider)) return "openai";
  if (/^google(\.|$)/.test(provider)) return "google";
  return "other";
}
