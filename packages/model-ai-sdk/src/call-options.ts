import type { LanguageModelV4CallOptions, LanguageModelV4FunctionTool, LanguageModelV4Message } from "@ai-sdk/provider";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  type ModelRequest,
  type Reasoning,
  type ToolDefinition,
} from "@reins/core";
import { callSettingsIn, withoutCallSettings } from "./call-settings.ts";
import { claudeBindsThinking, claudeTakesSchemas, knownToReason } from "./catalog.ts";
import { type SchemaFit, schemaFit } from "./schema-fit.ts";
import type { Target } from "./target.ts";
import { acceptedName } from "./tool-names.ts";

/** Builds the options of one AI SDK call from a request and its converted messages. */
export function callOptions(
  target: Target,
  request: ModelRequest,
  messages: LanguageModelV4Message[],
): LanguageModelV4CallOptions {
  const { instructions, tools, outputSchema } = request;
  const settings = callSettingsIn(ownOptions(target, request));
  const fit = outputSchema ? schemaFit(outputSchema) : "none";
  const sendsSchema = outputSchema && takesSchema(target, fit, tools.length > 0);
  const providerOptions = providerOptionsFor(target, request, sendsSchema ? fit : "none");

  const system: LanguageModelV4Message[] = instructions ? [{ role: "system", content: instructions }] : [];
  const addsCacheMarkers = target.family === "anthropic" && providerOptions.anthropic?.cacheControl === undefined;
  const systemPrompt = addsCacheMarkers ? withCacheMarker(system) : system;
  const conversation = addsCacheMarkers && mayBeSentAgain({ tools, messages }) ? withCacheMarker(messages) : messages;

  return {
    ...settings,
    prompt: systemPrompt.concat(conversation),
    tools: tools.length > 0 ? tools.map(functionTool) : undefined,
    responseFormat: sendsSchema ? { type: "json", schema: outputSchema } : undefined,
    reasoning: effortFor(target, request.reasoning),
    maxOutputTokens: lowerLimit(request.maxOutputTokens, settings.maxOutputTokens),
    providerOptions,
    // Raw events reset the idle timer, pings included, and some hold reasoning that the provider wants sent back.
    includeRawChunks: true,
  };
}

/** A single question with no tools is never sent again, so writing it to a cache would only cost more. */
export function mayBeSentAgain({ tools, messages }: Record<"tools" | "messages", unknown[]>): boolean {
  return tools.length > 0 || messages.length > 1;
}

/** The name under which the provider's package looks for its options. */
export function optionsKeyOf({ family, provider }: Target): string {
  return family === "other" ? provider : family;
}

/** The user's options for this provider, given under the host's name for it or under the package's. */
function ownOptions(target: Target, { providerOptions }: ModelRequest): JsonObject {
  return { ...providerOptions?.[optionsKeyOf(target)], ...providerOptions?.[target.provider] };
}

/** An option may not raise the limit of the step or the profile, which the context window is planned around. */
function lowerLimit(first: number | undefined, second: number | undefined): number | undefined {
  return first && second ? Math.min(first, second) : (first ?? second);
}

function functionTool({ name, description, inputSchema }: ToolDefinition): LanguageModelV4FunctionTool {
  return { type: "function", name: acceptedName(name), description, inputSchema };
}

/** The reasoning effort to send, if any. The provider's package turns it into its own effort, level or token budget. */
function effortFor({ family, modelId, reasoning }: Target, effort: Reasoning | undefined): Reasoning | undefined {
  if (!(reasoning ?? knownToReason(family, modelId))) return undefined;
  return family === "other" && effort === "max" ? "high" : effort;
}

function takesSchema({ family, modelId, takesSchemas }: Target, fit: SchemaFit, hasTools: boolean): boolean {
  if (!takesSchemas || fit === "none") return false;
  if (family === "anthropic") return fit === "strict" && claudeTakesSchemas(modelId);
  // Other providers refuse a schema together with tools, or their model then never calls the tools.
  return family === "openai" || !hasTools;
}

function providerOptionsFor(target: Target, request: ModelRequest, fit: SchemaFit): Record<string, JsonObject> {
  const { family, reasoning } = target;
  const given = request.providerOptions ?? {};

  const defaults: JsonObject = {};
  if (family === "openai") {
    // The journal holds the conversation, so nothing may depend on what OpenAI has stored.
    defaults.store = false;
    if (reasoning) defaults.forceReasoning = true;
  }
  if (fit === "loose" && family !== "google") defaults.strictJsonSchema = false;

  const merged: JsonObject = { ...defaults, ...withoutCallSettings(ownOptions(target, request)) };
  if (family === "anthropic" && reasoning !== false && claudeBindsThinking(target.modelId)) {
    merged.thinking = withStaleBlocksDropped(merged.thinking);
  }
  const key = optionsKeyOf(target);
  return Object.keys(merged).length > 0 || key in given ? { ...given, [key]: merged } : given;
}

/** Has Anthropic drop a thinking block whose conversation has changed. Only adaptive thinking takes that setting. */
function withStaleBlocksDropped(thinking: Json = { type: "adaptive", display: "summarized" }): Json {
  if (!isJsonObject(thinking) || (thinking.type ?? "adaptive") !== "adaptive") return thinking;
  return { blockBinding: { prefixMismatchBehavior: "drop_block" }, ...thinking };
}

/** Anthropic caches a request up to each marker. The marked message is a copy, since the original is sent again. */
function withCacheMarker(messages: LanguageModelV4Message[]): LanguageModelV4Message[] {
  const last = messages.at(-1);
  if (!last) return messages;
  const anthropic = { cacheControl: { type: "ephemeral" }, ...last.providerOptions?.anthropic };
  return messages.with(-1, { ...last, providerOptions: { ...last.providerOptions, anthropic } });
}
