import { once } from "node:events";
import { createServer } from "node:http";
import { anthropicModelCapabilities } from "@ai-sdk/anthropic";
import { googleModelCapabilities } from "@ai-sdk/google";
import { openaiModelCapabilities } from "@ai-sdk/openai";
import { textMessage } from "@reins/core";
import { expect, onTestFinished, test } from "vitest";
import { defaultModels, knownContextWindow, providerModel } from "../src/index.ts";
import { ask, failureOf, lookup, question, serve } from "./support.ts";

async function bodyOf(type, request, settings = {}) {
  const { model, requests } = await serve(type, ["{}"], settings);
  await ask(model, request);
  return requests[0].body;
}

async function answering(type, status, body, headers = {}) {
  const server = createServer((_, response) => response.writeHead(status, headers).end(body));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return providerModel({ name: "work", type, baseUrl: `http://127.0.0.1:${server.address().port}/v1` }, "m");
}

test.each([
  ["anthropic", {}, { thinking: { type: "adaptive" }, output_config: { effort: "max" } }],
  ["anthropic", { modelId: "claude-haiku-4-5" }, { thinking: { type: "enabled" } }],
  ["openai", {}, { reasoning: { effort: "max" }, store: false }],
  ["openai", { modelId: "gpt-5" }, { reasoning: { effort: "high" } }],
  ["openai", { modelId: "my-deployment", reasoning: true }, { reasoning: { effort: expect.any(String) } }],
  ["google", {}, { generationConfig: { thinkingConfig: { thinkingLevel: "high" } } }],
  ["openai-compatible", { reasoning: true }, { reasoning_effort: "high" }],
])("%s %j gets the reasoning effort in its own terms", async (type, settings, expected) => {
  expect(await bodyOf(type, { reasoning: "max" }, settings)).toMatchObject(expected);
});

test.each([
  ["anthropic", { modelId: "claude-3-5-haiku-latest" }],
  ["anthropic", { reasoning: false }],
  ["openai", { modelId: "gpt-4o" }],
  ["google", { modelId: "gemini-2.0-flash" }],
  ["openai-compatible", {}],
])("%s %j gets no reasoning effort", async (type, settings) => {
  expect(JSON.stringify(await bodyOf(type, { reasoning: "high" }, settings))).not.toMatch(/thinking|effort/);
});

test("Anthropic's cache markers are on the instructions and the newest message only", async () => {
  const { model, requests } = await serve("anthropic", ["Yes."]);
  const first = await ask(model, { tools: [lookup] });
  await ask(model, { tools: [lookup], messages: [question, first.message, textMessage("user", "Sure?")] });
  await ask(model);

  const marked = ({ body }) =>
    [body.system, ...body.messages].map((item) => JSON.stringify(item).includes("cache_control"));
  expect(requests.map(marked)).toEqual([
    [true, true],
    [true, false, false, true],
    [true, false],
  ]);
});

test.each([
  ["anthropic", { anthropic: { effort: "low" } }, { output_config: { effort: "low" } }],
  ["openai", { work: { store: true } }, { store: true }],
  ["openai-compatible", { work: { top_k: 5 } }, { top_k: 5 }],
])("%s takes the options %j", async (type, providerOptions, expected) => {
  expect(await bodyOf(type, { providerOptions, reasoning: "high" })).toMatchObject(expected);
});

const loose = { type: "object", properties: { height: { type: "number" } } };
const strict = { ...loose, required: ["height"], additionalProperties: false };

test.each([
  ["openai", strict, { text: { format: { strict: true, schema: strict } } }],
  ["openai", loose, { text: { format: { strict: false, schema: loose } } }],
  ["anthropic", strict, { output_config: { format: { schema: strict } } }],
  ["google", loose, { generationConfig: { responseJsonSchema: loose } }],
  ["openai-compatible", loose, { response_format: { json_schema: { strict: false, schema: loose } } }],
])("%s is sent an output schema that it can take", async (type, outputSchema, expected) => {
  expect(await bodyOf(type, { outputSchema }, { supportsStructuredOutputs: true })).toMatchObject(expected);
});

test.each([
  ["openai", { outputSchema: { type: "array", items: strict } }],
  ["openai", { outputSchema: { ...strict, not: { required: ["x"] } } }],
  ["anthropic", { outputSchema: loose }],
  ["google", { outputSchema: strict, tools: [lookup] }],
  ["openai-compatible", { outputSchema: strict }],
])("%s is not sent an output schema that it might refuse", async (type, request) => {
  expect(JSON.stringify(await bodyOf(type, request))).not.toMatch(/height|json_object/);
});

test("a schema that the provider refuses is left out from then on", async () => {
  const { model, requests } = await serve("openai", ({ body }) =>
    body.text?.format ? { status: 400, text: "Invalid schema." } : "{}",
  );
  expect(await ask(model, { outputSchema: strict })).toMatchObject({ finishReason: "stop" });
  expect(await ask(model, { outputSchema: strict })).toMatchObject({ finishReason: "stop" });
  expect(requests.map(({ body }) => body.text?.format !== undefined)).toEqual([true, false, false]);
});

test("Retry-After may be a date", async () => {
  const headers = { "retry-after": new Date(Date.now() + 3 * 86_400_000).toUTCString() };
  const { retry } = await failureOf(ask(await answering("openai", 429, "", headers)));
  expect(retry.afterMs / 86_400_000).toBeCloseTo(3, 2);
});

test("Google's rate limit is a wait, though it speaks of billing", async () => {
  const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "34.5s" }];
  const message = "You exceeded your current quota, please check your plan and billing details.";
  const model = await answering(
    "google",
    429,
    JSON.stringify({ error: { code: 429, message, status: "RESOURCE_EXHAUSTED", details } }),
  );
  expect(await failureOf(ask(model))).toMatchObject({ code: "RATE_LIMITED", retry: { afterMs: 34_500 } });
});

test.each([
  ["anthropic", { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }, "MODEL_UNAVAILABLE"],
  ["openai-compatible", { error: { message: "Overloaded" } }, "MODEL_UNAVAILABLE"],
  [
    "openai",
    {
      type: "error",
      sequence_number: 1,
      error: { type: "invalid_request_error", code: "context_length_exceeded", message: "Too much.", param: "input" },
    },
    "CONTEXT_OVERFLOW",
  ],
  [
    "openai",
    {
      type: "error",
      sequence_number: 1,
      error: { type: "insufficient_quota", code: "insufficient_quota", message: "None left.", param: null },
    },
    "MODEL_CREDIT",
  ],
])("an error inside a stream from %s is read like any other", async (type, event, code) => {
  const model = await answering(type, 200, `data: ${JSON.stringify(event)}\n\n`, {
    "content-type": "text/event-stream",
  });
  expect(await failureOf(ask(model))).toMatchObject({ code, message: expect.stringContaining(event.error.message) });
});

test("an error body of an unknown shape is still shown", async () => {
  const error = await failureOf(ask(await answering("openai-compatible", 422, '{"detail":"No such adapter."}')));
  expect(error.message).toContain("No such adapter.");
});

test("a server that gives neither call ids nor usage still works", async () => {
  const delta = { tool_calls: [{ index: 0, function: { name: "lookup", arguments: "" } }] };
  const body = `data: ${JSON.stringify({ choices: [{ delta, finish_reason: "stop" }] })}\n\n`;
  const model = await answering("openai-compatible", 200, body, { "content-type": "text/event-stream" });
  const reply = await ask(model, { messages: [textMessage("user", "word ".repeat(800))] });
  expect(reply).toMatchObject({
    finishReason: "tool-calls",
    message: { content: [{ call: { id: expect.stringMatching(/./), input: {} } }] },
  });
  expect(reply.usage.inputTokens / 1000).toBeCloseTo(1, 1);
  expect(reply.usage.outputTokens).toBeGreaterThan(0);
});

test("a provider with no base URL says what to set", async () => {
  const error = await failureOf(ask(providerModel({ name: "local", type: "openai-compatible" }, "qwen")));
  expect(error.hint).toContain("providers.local.baseUrl");
});

test("a program that names only the key's variable is told to pass the key", async () => {
  const { server } = await serve("anthropic", ["Yes."]);
  const fetch = (_url, init) => globalThis.fetch(`${server.url}/messages`, init);
  const askWith = (key) => ask(providerModel({ name: "work", type: "anthropic", ...key }, "m", { fetch }));

  const { hint } = await failureOf(askWith({ apiKeyEnv: "WORK_KEY" }));

  const field = /passes the key as (\w+)/.exec(hint)[1];
  expect(await askWith({ [field]: "a-key" })).toMatchObject({ finishReason: "stop" });
});

test("the default models are ones that the provider packages know", () => {
  const catalogs = {
    anthropic: anthropicModelCapabilities,
    openai: openaiModelCapabilities,
    google: googleModelCapabilities,
  };
  for (const [type, tiers] of Object.entries(defaultModels)) {
    for (const id of Object.values(tiers)) {
      expect(catalogs[type](id), id).toBeDefined();
      expect(knownContextWindow(`${type}/${id}`), id).toBeGreaterThanOrEqual(200_000);
    }
  }
  expect(knownContextWindow("qwen")).toBeUndefined();
});
