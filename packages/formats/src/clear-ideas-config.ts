// Reads a host configuration written for Clear Ideas' agent-runtime, and translates it into one for Reins.
import {
  type ConnectionConfig,
  type HostConfig,
  isJsonObject,
  type ModelProfile,
  type Problem,
  type ProviderConfig,
  providerOptionsSchema,
} from "@reins/core";
import { z } from "zod";
import { error, warning } from "./problems.ts";
import { type Checked, check } from "./schema.ts";

/** Vendors that Reins reaches through their OpenAI-compatible endpoints. */
const compatibleVendors = new Map<string, ProviderConfig>([
  ["xai", { type: "openai-compatible", baseUrl: "https://api.x.ai/v1", apiKeyEnv: "XAI_API_KEY" }],
  ["groq", { type: "openai-compatible", baseUrl: "https://api.groq.com/openai/v1", apiKeyEnv: "GROQ_API_KEY" }],
  [
    "cohere",
    { type: "openai-compatible", baseUrl: "https://api.cohere.ai/compatibility/v1", apiKeyEnv: "COHERE_API_KEY" },
  ],
]);

const name = z.string().min(1);
const flag = z.boolean().optional();
const count = z
  .int()
  .positive()
  .max(2 ** 31 - 1);
const envReference = z.strictObject({ env: name });
/** Plain text, or `{ env: NAME }`, which becomes a reference that the host expands. */
const text = z.union([name, envReference.transform(({ env }) => `\${${env}}`)]);
const headers = z.record(name, text).optional();

const providerSchema = z.strictObject({
  driver: z.enum(["openai", "anthropic", "google", "xai", "groq", "cohere", "openai-compatible"]),
  baseURL: name.optional(),
  apiKey: envReference.optional(),
  headers,
  includeUsage: flag,
  supportsStructuredOutputs: flag,
});

const modelSchema = z.strictObject({
  provider: name,
  model: name,
  options: providerOptionsSchema.optional(),
  capabilities: z
    .strictObject({
      streaming: flag,
      tools: flag,
      structuredOutput: flag,
      reasoning: flag,
      imageInput: flag,
      maxInputTokens: count.optional(),
      maxOutputTokens: count.optional(),
    })
    .optional(),
});

const connectionSchema = z.strictObject({
  driver: z.literal("mcp"),
  url: text,
  transport: z.enum(["streamable-http", "sse"]).optional(),
  tools: z.array(name),
  readTools: z.array(name).optional(),
  mode: z.enum(["read", "read_write"]).default("read"),
  required: flag,
  headers,
  connectTimeoutMs: count.default(10_000),
  toolTimeoutMs: count.default(30_000),
  auth: z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.literal("none") }),
      z.strictObject({ type: z.literal("bearer"), token: text }),
      z.strictObject({ type: z.literal("oauth"), profile: name }),
      z.strictObject({
        type: z.literal("client_credentials"),
        clientId: text,
        clientSecret: text,
        scopes: z.array(name).optional(),
      }),
    ])
    .optional(),
});

const configSchema = z.strictObject({
  version: z.literal(["1.0", 1], 'The only version is "1.0".'),
  providers: z.record(name, providerSchema).default({}),
  models: z.record(name, modelSchema).default({}),
  connections: z.record(name, connectionSchema).default({}),
});

/** A Reins configuration has no `version`. If it has one by mistake, its other keys show that it is for Reins. */
export function isClearIdeasConfig(data: unknown): boolean {
  if (!isJsonObject(data) || data.version === undefined) return false;
  const entries = [data.providers, data.models, data.connections].filter(isJsonObject).flatMap(Object.values);
  if (entries.some((entry) => isJsonObject(entry) && ("driver" in entry || "provider" in entry))) return true;
  return entries.length === 0 && Object.keys(data).every((key) => key in configSchema.shape);
}

export function translateClearIdeasConfig(data: unknown): Checked<HostConfig> {
  const { value: config, problems } = check(configSchema, data);
  if (!config) return { problems };
  const declared = mapValues(config.providers, (provider, key) => toProvider(provider, key, problems));
  return {
    value: {
      providers: { ...Object.fromEntries(compatibleVendors), ...declared },
      models: mapValues(config.models, (model, key) => toProfile(model, key, problems)),
      connections: mapValues(config.connections, ({ driver: _, ...connection }): ConnectionConfig => connection),
    },
    problems,
  };
}

function toProvider(provider: z.infer<typeof providerSchema>, key: string, problems: Problem[]): ProviderConfig {
  const { driver, baseURL, apiKey, ...settings } = provider;
  if (driver === "openai-compatible" && !baseURL) {
    problems.push(error(["providers", key], "An openai-compatible provider needs baseURL.", "Add it."));
  }
  return {
    type: driver === "openai" || driver === "anthropic" || driver === "google" ? driver : "openai-compatible",
    ...compatibleVendors.get(driver),
    ...(baseURL && { baseUrl: baseURL }),
    ...(apiKey && { apiKeyEnv: apiKey.env }),
    ...settings,
  };
}

function toProfile(profile: z.infer<typeof modelSchema>, key: string, problems: Problem[]): ModelProfile {
  const { maxInputTokens, maxOutputTokens, reasoning, ...unchecked } = profile.capabilities ?? {};
  for (const [capability, present] of Object.entries(unchecked)) {
    if (present) continue;
    const message = `Reins does not check ${capability} before it calls a model, so this has no effect.`;
    problems.push(warning(["models", key, "capabilities", capability], message));
  }
  return {
    id: `${profile.provider}/${profile.model}`,
    ...(profile.options && { options: profile.options }),
    ...(maxInputTokens && { contextWindow: maxInputTokens }),
    ...(maxOutputTokens && { maxOutputTokens }),
    ...(reasoning !== undefined && { reasoning }),
  };
}

function mapValues<From, To>(map: Record<string, From>, change: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}
