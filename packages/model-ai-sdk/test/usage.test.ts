import * as fc from "fast-check";
import { expect, test } from "vitest";
import { serveUsage, streams } from "../../../tests/support/usage-server.ts";
import { aiSdkModel, providerModel } from "../src/index.ts";
import { ask } from "./support.ts";

async function usageFrom(type, events) {
  const baseUrl = await serveUsage(() => events);
  return (await ask(providerModel({ name: "work", type, baseUrl, apiKey: "secret-key" }, "m"))).usage;
}

const chat = (usage) => usageFrom("openai-compatible", streams.chat({ usage }));
const plain = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };
const counted = { inputTokens: 100, outputTokens: 20, totalTokens: 120 };

test.each([
  [
    "xAI's reasoning, outside completion_tokens",
    {
      prompt_tokens: 12,
      completion_tokens: 2,
      total_tokens: 354,
      completion_tokens_details: { reasoning_tokens: 340 },
    },
    { inputTokens: 12, outputTokens: 342, totalTokens: 354, reasoningTokens: 340 },
  ],
  [
    "reasoning outside completion_tokens that is shorter than the answer",
    { ...plain, total_tokens: 125, completion_tokens_details: { reasoning_tokens: 5 } },
    { inputTokens: 100, outputTokens: 25, totalTokens: 125, reasoningTokens: 5 },
  ],
  [
    "reasoning outside completion_tokens, with no total",
    { prompt_tokens: 100, completion_tokens: 20, completion_tokens_details: { reasoning_tokens: 50 } },
    { inputTokens: 100, outputTokens: 70, totalTokens: 170, reasoningTokens: 50 },
  ],
  [
    "reasoning inside completion_tokens",
    { ...plain, completion_tokens_details: { reasoning_tokens: 15 } },
    { ...counted, reasoningTokens: 15 },
  ],
  [
    "Gemini's thoughts, which only its total shows",
    { ...plain, total_tokens: 700 },
    { inputTokens: 100, outputTokens: 600, totalTokens: 700, reasoningTokens: 580 },
  ],
  [
    "DeepSeek's cache hits",
    { ...plain, prompt_cache_hit_tokens: 64, prompt_cache_miss_tokens: 36 },
    { ...counted, cachedInputTokens: 64 },
  ],
  [
    "a gateway's cache writes",
    { ...plain, cache_creation_input_tokens: 30, cache_read_input_tokens: 50 },
    { ...counted, cachedInputTokens: 50, cacheWriteTokens: 30 },
  ],
  [
    "cache hits outside prompt_tokens",
    { ...plain, total_tokens: 170, prompt_tokens_details: { cached_tokens: 50 } },
    { inputTokens: 150, outputTokens: 20, totalTokens: 170, cachedInputTokens: 50 },
  ],
  [
    "OpenRouter's cost",
    { ...plain, cost: 0.5, is_byok: false, cost_details: { upstream_inference_cost: 0.5 } },
    { ...counted, costUsd: 0.5 },
  ],
  [
    "OpenRouter's fee and the provider's bill, with the user's own key",
    { ...plain, cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
    { ...counted, costUsd: 5.25 },
  ],
  [
    "that fee alone, as an estimate",
    { ...plain, cost: 0.25, is_byok: true },
    { ...counted, costUsd: 0.25, costEstimated: true },
  ],
  [
    "an output that is stated to be nothing",
    { prompt_tokens: 100, completion_tokens: 0 },
    { inputTokens: 100, outputTokens: 0, totalTokens: 100 },
  ],
  ["a free model's cost", { ...plain, cost: 0 }, { ...counted, costUsd: 0 }],
  ["xAI's cost", { ...plain, cost_in_usd_ticks: 25_000_000 }, { ...counted, costUsd: 0.0025 }],
  ["Perplexity's cost", { ...plain, cost: { request_cost: 0.005, total_cost: 0.006 } }, { ...counted, costUsd: 0.006 }],
])("a chat completion counts %s", async (_name, usage, expected) => {
  expect(await chat(usage)).toEqual(expected);
});

test.each([
  ["Groq's x_groq", { x_groq: { id: "req_1", usage: plain } }],
  ["Groq's x_groq and the usual place", { x_groq: { usage: plain }, usage: plain }],
  ["its last choice", { choices: [{ index: 0, delta: {}, finish_reason: "stop", usage: plain }] }],
])("usage in %s is counted once", async (_name, last) => {
  expect(await usageFrom("openai-compatible", streams.chat(last))).toEqual(counted);
});

test.each([
  ["nothing", undefined],
  ["zeros", { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }],
  ["only the input", { prompt_tokens: 100 }],
])("a server that reports %s gets an estimate, which says so", async (_name, usage) => {
  const { inputTokens, outputTokens, estimated } = await chat(usage);
  expect([inputTokens > 0, outputTokens > 0, estimated]).toEqual([true, true, true]);
});

test("Gemini's thoughts are output, and its tools' prompts are input", async () => {
  const usageMetadata = {
    promptTokenCount: 100,
    cachedContentTokenCount: 40,
    toolUsePromptTokenCount: 30,
    candidatesTokenCount: 5,
    thoughtsTokenCount: 200,
    totalTokenCount: 335,
  };
  expect(await usageFrom("google", streams.google(usageMetadata))).toEqual({
    inputTokens: 130,
    cachedInputTokens: 40,
    outputTokens: 205,
    reasoningTokens: 200,
    totalTokens: 335,
  });
});

test("OpenAI's cache writes are told apart by how long they are kept", async () => {
  const writes = { cache_write_tokens: 50, cache_write_tokens_details: { ttl_30m_tokens: 20, ttl_12h_tokens: 30 } };
  const usage = { input_tokens: 100, output_tokens: 20, input_tokens_details: { cached_tokens: 10, ...writes } };
  expect(await usageFrom("openai", streams.responses(usage))).toEqual({
    ...counted,
    cachedInputTokens: 10,
    cacheWriteTokens: 50,
    longCacheWriteTokens: 30,
  });
});

test("what a model spends on orchestrating others is counted", async () => {
  const usage = {
    input_tokens: 100,
    output_tokens: 20,
    total_tokens: 1420,
    input_tokens_details: {
      cached_tokens: 0,
      orchestration_input_tokens: 1000,
      orchestration_input_cached_tokens: 400,
    },
    output_tokens_details: { reasoning_tokens: 0, orchestration_output_tokens: 300 },
  };
  expect(await usageFrom("openai", streams.responses(usage))).toEqual({
    inputTokens: 1100,
    cachedInputTokens: 400,
    outputTokens: 320,
    totalTokens: 1420,
  });
});

const pass = (type, input_tokens, output_tokens, more = {}) => ({ type, input_tokens, output_tokens, ...more });
const longWrite = { cache_creation_input_tokens: 500, cache_creation: { ephemeral_1h_input_tokens: 200 } };

test.each([
  [
    "a compaction, with its own use of the cache",
    [pass("compaction", 1000, 300, { cache_read_input_tokens: 7000, ...longWrite }), pass("message", 100, 20)],
    {
      inputTokens: 8600,
      outputTokens: 320,
      totalTokens: 8920,
      cachedInputTokens: 7000,
      cacheWriteTokens: 500,
      longCacheWriteTokens: 200,
    },
  ],
  [
    "an advisor, whose rates are not the model's",
    [pass("message", 100, 20), pass("advisor_message", 900, 80, { model: "other" })],
    { inputTokens: 1000, outputTokens: 100, totalTokens: 1100, costEstimated: true },
  ],
  [
    "a fallback, without an attempt that wrote nothing",
    [pass("message", 110, 0), pass("fallback_message", 100, 20, { model: "other" })],
    { ...counted, costEstimated: true },
  ],
  [
    "a fallback, with an attempt that was declined part of the way",
    [pass("message", 110, 7), pass("fallback_message", 100, 20, { model: "other" })],
    { inputTokens: 210, outputTokens: 27, totalTokens: 237, costEstimated: true },
  ],
])("Anthropic's iterations count %s", async (_name, iterations, expected) => {
  const events = streams.anthropic({ input_tokens: 100 }, { output_tokens: 20, iterations });
  expect(await usageFrom("anthropic", events)).toEqual(expected);
});

/** A model of specification version 2 that gives this usage. */
function reporting(result) {
  const doGenerate = async () => ({ content: [{ type: "text", text: "Hi." }], finishReason: "stop", ...result });
  return aiSdkModel({ specificationVersion: "v2", provider: "old", modelId: "m", doGenerate });
}

test("Anthropic's package for AI SDK 5, which leaves the cache out of the input, is counted in full", async () => {
  const usage = { input_tokens: 100, output_tokens: 20, cache_read_input_tokens: 40, cache_creation_input_tokens: 10 };
  const model = reporting({
    usage: { ...counted, cachedInputTokens: 40 },
    providerMetadata: { anthropic: { usage } },
  });
  expect((await ask(model)).usage).toMatchObject({ inputTokens: 150, outputTokens: 20, cacheWriteTokens: 10 });
});

test("whatever a server reports, each part fits its whole and the total is no less than the server's", async () => {
  const count = fc.oneof(fc.nat(500), fc.constantFrom(0, -3, null, "7", Number.NaN));
  const raw = fc.record(
    {
      prompt_tokens: fc.integer({ min: 1, max: 500 }),
      completion_tokens: count,
      total_tokens: count,
      prompt_cache_hit_tokens: count,
      cache_creation_input_tokens: count,
      cache_creation: fc.record({ ephemeral_1h_input_tokens: count }),
      completion_tokens_details: fc.record({ reasoning_tokens: count }),
      cost: count,
    },
    { requiredKeys: ["prompt_tokens"] },
  );
  const property = fc.asyncProperty(raw, async (raw) => {
    const { usage } = await ask(reporting({ usage: { raw } }));
    const { cachedInputTokens = 0, cacheWriteTokens = 0, longCacheWriteTokens = 0, reasoningTokens = 0 } = usage;
    expect(cachedInputTokens + cacheWriteTokens).toBeLessThanOrEqual(usage.inputTokens);
    expect(longCacheWriteTokens).toBeLessThanOrEqual(cacheWriteTokens);
    expect(reasoningTokens).toBeLessThanOrEqual(usage.outputTokens);
    expect(usage.totalTokens).toBeGreaterThanOrEqual(Number.isInteger(raw.total_tokens) ? raw.total_tokens : 0);
    expect(usage.costUsd ?? 0).toBeGreaterThanOrEqual(0);
  });
  await fc.assert(property, { seed: 9, numRuns: 300 });
});
