import { type Model, messageOf, type ProviderConfig, ReinsError } from "@reins/core";
import { modelFor } from "./model.ts";
import type { SdkModel } from "./target.ts";
import { nonStandardUsageReader } from "./vendor-usage.ts";
import { watchedFetch } from "./watched-fetch.ts";

type Provider = ProviderConfig & { name: string; apiKey?: string };

/** A model of a configured provider. That provider's package is loaded at the first call, and no other ever is. */
export function providerModel(
  provider: Provider,
  modelId: string,
  options: { reasoning?: boolean; fetch?: typeof globalThis.fetch } = {},
): Model {
  const { name, type, apiKey = "", headers = {} } = provider;
  const compatible = type === "openai-compatible";
  // A header such as `Bearer abc` may be quoted back without its first word.
  const headerWords = Object.values(headers).flatMap((value) => value.split(/\s+/));
  const fetch = watchedFetch(options.fetch);
  const loadFrom = (settings: Provider): Promise<SdkModel> => load(settings, modelId, fetch);
  const asksUsage = compatible && provider.includeUsage !== false;

  return modelFor({
    id: `${name}/${modelId}`,
    provider: name,
    modelId,
    family: compatible ? "other" : type,
    reasoning: options.reasoning,
    takesSchemas: !compatible || provider.supportsStructuredOutputs === true,
    apiKeyEnv: provider.apiKeyEnv,
    secrets: [
      ...apiKey.split(/\s+/).filter((word) => word.length >= 4),
      ...headerWords.filter((word) => word.length >= 8),
    ],
    load: () => loadFrom(provider),
    loadWithoutUsage: asksUsage ? () => loadFrom({ ...provider, includeUsage: false }) : undefined,
  });
}

/** The providers' packages are optional, so that an application installs only the one that it uses. */
function explainMissing({ name, type }: Provider, error: unknown): unknown {
  const needed = `@ai-sdk/${type}`;
  if (!messageOf(error).startsWith(`Cannot find package '${needed}'`)) return error;
  return new ReinsError("INVALID_INPUT", `The provider ${name} needs the package ${needed}, which is not installed.`, {
    hint: `Run \`npm install ${needed}\`.`,
  });
}

async function load(provider: Provider, modelId: string, fetch: typeof globalThis.fetch): Promise<SdkModel> {
  const { name, type, baseUrl: baseURL, headers } = provider;
  const apiKey = provider.apiKey?.trim() || undefined;
  const isHttpUrl = /^https?:$/.test(URL.parse(baseURL ?? "")?.protocol ?? "");
  const usesVendorUrl = baseURL === undefined && type !== "openai-compatible";
  if (!isHttpUrl && !usesVendorUrl) {
    throw new ReinsError("INVALID_INPUT", `The provider ${name} has no usable baseUrl.`, {
      hint: `Set providers.${name}.baseUrl to a URL such as http://127.0.0.1:8080/v1.`,
    });
  }

  if (!apiKey && !baseURL && !headers) {
    const variable = provider.apiKeyEnv ?? `the variable that providers.${name}.apiKeyEnv names`;
    throw new ReinsError("MODEL_AUTH", `The provider ${name} has no API key.`, {
      hint: `Set ${variable}. A program that calls providerModel itself passes the key as apiKey.`,
    });
  }

  // Given no key, a package would read the vendor's own from the environment and send it to this base URL.
  const settings = { baseURL, headers, apiKey: apiKey ?? "none", fetch };
  // A `catch` on the import itself also tells a bundler that the package may be absent.
  const explain = (error: unknown): Promise<never> => Promise.reject(explainMissing(provider, error));
  switch (type) {
    case "anthropic":
      return (await import("@ai-sdk/anthropic").catch(explain)).createAnthropic(settings)(modelId);
    case "openai":
      return (await import("@ai-sdk/openai").catch(explain)).createOpenAI(settings)(modelId);
    case "google":
      return (await import("@ai-sdk/google").catch(explain)).createGoogle(settings)(modelId);
    case "openai-compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible").catch(explain);
      const { includeUsage = true, supportsStructuredOutputs } = provider;
      return createOpenAICompatible({
        name,
        baseURL: baseURL ?? "",
        headers,
        apiKey,
        fetch,
        includeUsage,
        supportsStructuredOutputs,
        metadataExtractor: { extractMetadata: async () => undefined, createStreamExtractor: nonStandardUsageReader },
      })(modelId);
    }
  }
}
