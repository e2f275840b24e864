import type { JSONObject, SharedV4ProviderMetadata } from "@ai-sdk/provider";
import type { Usage } from "@reins/core";
import type { Finish } from "./target.ts";

/** One reply's billed tokens. `input` includes the cache's, `output` includes `reasoning`, and 0 is "not reported". */
export interface Counts {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  longCacheWrite: number;
  output: number;
  reasoning: number;
}

const xaiTicksPerDollar = 1e10;

/** Where `nonStandardUsageReader` leaves what it finds, in a reply's provider metadata. */
const nonStandardUsageKey = "reins-usage";

/** Every reply is read by the same few dozen paths. */
const splitPaths = new Map<string, string[]>();

/** The value at a dotted path, in data of any shape. */
function valueAt(data: unknown, path: string): unknown {
  let names = splitPaths.get(path);
  if (!names) {
    names = path.split(".");
    splitPaths.set(path, names);
  }
  return names.reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], data);
}

function isAmount(value: unknown): value is number {
  return typeof value === "number" && Number.isFinite(value) && value >= 0;
}

/** The first count above zero at any of these paths, or else 0. */
function countAt(data: unknown, ...paths: string[]): number {
  for (const path of paths) {
    const value = valueAt(data, path);
    if (isAmount(value) && value > 0) return value;
  }
  return 0;
}

/** The usage in the vendor's own shape. Anthropic's package for specification version 2 has it only as metadata. */
function rawUsage(finish: Finish | undefined): unknown {
  const metadata = finish?.providerMetadata;
  return valueAt(finish, "usage.raw") ?? metadata?.[nonStandardUsageKey] ?? metadata?.anthropic?.usage;
}

/** Groq may put a stream's usage under `x_groq`, and Moonshot in a choice. The provider package reads neither. */
export function nonStandardUsageReader(): {
  processChunk(chunk: unknown): void;
  buildMetadata(): SharedV4ProviderMetadata | undefined;
} {
  let found: JSONObject | undefined;
  return {
    processChunk(chunk) {
      const { x_groq: groq, choices } = Object(chunk);
      found = groq?.usage ?? choices?.[0]?.usage ?? found;
    },
    buildMetadata: () => (found ? { [nonStandardUsageKey]: found } : undefined),
  };
}

/** The provider package's counts, completed from the vendor's own fields where the package missed some. */
export function countsIn(finish: Finish | undefined): Counts {
  const data = { sdk: finish?.usage, raw: rawUsage(finish) };
  const counts: Counts = {
    input: countAt(data, "sdk.inputTokens.total", "sdk.inputTokens", "raw.prompt_tokens"),
    cacheRead: countAt(
      data,
      "sdk.inputTokens.cacheRead",
      "sdk.cachedInputTokens",
      "raw.prompt_tokens_details.cached_tokens",
      "raw.prompt_cache_hit_tokens", // DeepSeek
      "raw.cached_tokens", // Moonshot
      "raw.cache_read_input_tokens", // gateways in front of Claude
    ),
    cacheWrite: countAt(
      data,
      "sdk.inputTokens.cacheWrite",
      "raw.cache_creation_input_tokens", // gateways in front of Claude
      "raw.prompt_tokens_details.cache_creation_input_tokens", // Alibaba
    ),
    longCacheWrite: countAt(
      data.raw,
      "cache_creation.ephemeral_1h_input_tokens", // Anthropic
      "input_tokens_details.cache_write_tokens_details.ttl_12h_tokens", // OpenAI
    ),
    output: countAt(data, "sdk.outputTokens.total", "sdk.outputTokens", "raw.completion_tokens"),
    reasoning: countAt(
      data,
      "sdk.outputTokens.reasoning",
      "sdk.reasoningTokens",
      "raw.completion_tokens_details.reasoning_tokens",
      "raw.reasoning_tokens",
    ),
  };

  if (finish?.providerMetadata?.anthropic) addAnthropicPasses(counts, data.raw);
  // The cache's tokens are part of the input. If they exceed it, the server has counted them separately.
  if (counts.cacheRead + counts.cacheWrite > counts.input) counts.input += counts.cacheRead + counts.cacheWrite;
  addRestOfTotal(counts, countAt(data, "raw.total_tokens", "sdk.totalTokens"), data.raw);
  if (counts.reasoning > counts.output) counts.output += counts.reasoning;
  counts.longCacheWrite = Math.min(counts.longCacheWrite, counts.cacheWrite);
  return counts;
}

/** Whether the output was counted at all, since a provider package gives 0 for a count that is missing. */
export function reportsOutputTokens(finish: Finish | undefined): boolean {
  const raw = rawUsage(finish);
  const stated = raw
    ? ["completion_tokens", "output_tokens", "candidatesTokenCount"].map((name) => valueAt(raw, name))
    : [valueAt(finish, "usage.outputTokens.total"), valueAt(finish, "usage.outputTokens")];
  return stated.some(isAmount);
}

function iterationsIn(raw: unknown): unknown[] {
  const iterations = valueAt(raw, "iterations");
  return Array.isArray(iterations) ? iterations : [];
}

/**
 * Anthropic may sample several times for one request: to compact, to ask an advisor, or to fall back to another model.
 * Each pass is billed, with its own cache reads and writes. A pass that wrote nothing is usually not billed.
 */
function addAnthropicPasses(counts: Counts, raw: unknown): void {
  const passes = iterationsIn(raw).filter((pass) => countAt(pass, "output_tokens") > 0);
  const sum = (path: string): number =>
    Math.max(
      countAt(raw, path),
      passes.reduce<number>((total, pass) => total + countAt(pass, path), 0),
    );
  counts.cacheRead = Math.max(counts.cacheRead, sum("cache_read_input_tokens"));
  counts.cacheWrite = Math.max(counts.cacheWrite, sum("cache_creation_input_tokens"));
  counts.longCacheWrite = sum("cache_creation.ephemeral_1h_input_tokens");
  counts.input = Math.max(counts.input, sum("input_tokens") + counts.cacheRead + counts.cacheWrite);
  counts.output = Math.max(counts.output, sum("output_tokens"));
}

/** xAI, and Gemini's OpenAI-compatible endpoint, bill reasoning that is in the total but not in the output's count. */
function addRestOfTotal(counts: Counts, total: number, raw: unknown): void {
  let rest = total - counts.input - counts.output;
  if (rest <= 0 || counts.input === 0) return;
  if (rest === counts.cacheRead + counts.cacheWrite && rest !== counts.reasoning) {
    // Some gateways leave the cache's tokens out of the input's count instead.
    counts.input += rest;
    return;
  }
  // A model that orchestrates others reports their input beside its own.
  const orchestration = Math.min(rest, countAt(raw, "input_tokens_details.orchestration_input_tokens"));
  counts.input += orchestration;
  counts.cacheRead += Math.min(orchestration, countAt(raw, "input_tokens_details.orchestration_input_cached_tokens"));
  rest -= orchestration;
  counts.output += rest;
  if (counts.reasoning === 0 && orchestration === 0) counts.reasoning = rest;
}

/** What the vendor says of the reply's cost. */
export function chargeIn(finish: Finish | undefined): Pick<Usage, "costUsd" | "costEstimated"> {
  const raw = rawUsage(finish);
  const types = iterationsIn(raw).map((pass) => valueAt(pass, "type"));
  // Such passes are billed at another model's rates, which the host's price does not cover.
  if (types.includes("advisor_message") || types.includes("fallback_message")) return { costEstimated: true };

  const ticks = valueAt(raw, "cost_in_usd_ticks");
  if (isAmount(ticks)) return { costUsd: ticks / xaiTicksPerDollar };
  // Perplexity states `cost.total_cost`, and OpenRouter states `cost`.
  const cost = valueAt(raw, "cost.total_cost") ?? valueAt(raw, "cost");
  if (!isAmount(cost)) return {};
  if (valueAt(raw, "is_byok") !== true) return { costUsd: cost };
  // With the user's own key, OpenRouter's `cost` is only its fee, and the provider behind it bills the rest.
  const upstream = valueAt(raw, "cost_details.upstream_inference_cost");
  return isAmount(upstream) ? { costUsd: cost + upstream } : { costUsd: cost, costEstimated: true };
}
