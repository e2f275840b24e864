import type { LanguageModelV4CallOptions, LanguageModelV4FunctionTool, LanguageModelV4Message } from "@ai-sdk/provider";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  type ModelRequest,
  type Reasoning,
  type ToolDefinition,
} from "@reins/core";
import { claudeBindsThinking, claudeTakesSchemas, knownToReason } from "./catalog.ts";
import { type SchemaFit, schemaFit } from "./schema-fit.ts";
import type { Target } from "./target.ts";
import { acceptedName } from "./tool-names.ts";

export function callOptions(
  target: Target,
  request: ModelRequest,
  messages: LanguageModelV4Message[],
): LanguageModelV4CallOptions {
  const { instructions, tools, outputSchema, maxOutputTokens } = request;
  const fit = outputSchema ? schemaFit(outputSchema) : "none";
  const native = outputSchema && takesSchema(target, fit, tools.length > 0);
  const providerOptions = providerOptionsFor(target, request, native ? fit : "none");
  const system: LanguageModelV4Message[] = instructions ? [{ role: "system", content: instructions }] : [];
  const marks = target.family === "anthropic" && providerOptions.anthropic?.cacheControl === undefined;
  // A single question with no tools is never sent again, so writing it to the cache would only cost more.
  const recurs = tools.length > 0 || messages.length > 1;
  return {
    prompt: (marks ? markLast(system) : system).concat(marks && recurs ? markLast(messages) : messages),
    tools: tools.length > 0 ? tools.map(functionTool) : undefined,
    responseFormat: native ? { type: "json", schema: outputSchema } : undefined,
    reasoning: effortFor(target, request.reasoning),
    maxOutputTokens,
    providerOptions,
    // Every event is a sign of life, pings included, and some hold what the provider wants back.
    includeRawChunks: true,
  };
}

function functionTool({ name, description, inputSchema }: ToolDefinition): LanguageModelV4FunctionTool {
  return { type: "function", name: acceptedName(name), description, inputSchema };
}

/** The provider's package turns this into its own effort, level or token budget. */
function effortFor({ family, modelId, reasoning }: Target, effort: Reasoning | undefined): Reasoning | undefined {
  if (!(reasoning ?? knownToReason(family, modelId))) return undefined;
  return family === "other" && effort === "max" ? "high" : effort;
}

function takesSchema({ family, modelId, takesSchemas }: Target, fit: SchemaFit, hasTools: boolean): boolean {
  if (!takesSchemas || fit === "none") return false;
  if (family === "anthropic") return fit === "strict" && claudeTakesSchemas(modelId);
  // Elsewhere a schema beside tools is refused, or keeps the model from calling them.
  return family === "openai" || !hasTools;
}

function providerOptionsFor(target: Target, request: ModelRequest, fit: SchemaFit): Record<string, JsonObject> {
  const { family, provider, reasoning } = target;
  const given = request.providerOptions ?? {};
  const key = family === "other" ? provider : family;
  const defaults = {
    // The journal holds the conversation, so nothing may depend on what OpenAI has stored.
    ...(family === "openai" && { store: false, ...(reasoning && { forceReasoning: true }) }),
    ...(fit === "loose" && family !== "google" && { strictJsonSchema: false }),
  };
  const merged: JsonObject = { ...defaults, ...given[key], ...given[provider] };
  if (family === "anthropic" && reasoning !== false && claudeBindsThinking(target.modelId)) {
    merged.thinking = droppingStaleBlocks(merged.thinking);
  }
  return Object.keys(merged).length > 0 ? { ...given, [key]: merged } : given;
}

/** Has Anthropic drop a thinking block whose conversation has changed. Only adaptive thinking takes that setting. */
function droppingStaleBlocks(thinking: Json = { type: "adaptive", display: "summarized" }): Json {
  if (!isJsonObject(thinking) || (thinking.type ?? "adaptive") !== "adaptive") return thinking;
  return { blockBinding: { prefixMismatchBehavior: "drop_block" }, ...thinking };
}

/** Anthropic caches a request up to each marker. The marked message is a copy, since the original is sent again. */
function markLast(messages: LanguageModelV4Message[]): LanguageModelV4Message[] {
  const last = messages.at(-1);
  if (!last) return messages;
  const anthropic = { cacheControl: { type: "ephemeral" }, ...last.providerOptions?.anthropic };
  return messages.with(-1, { ...last, providerOptions: { ...last.providerOptions, anthropic } });
}
