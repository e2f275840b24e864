import { resultsMessage, textOf } from "@reins/core";
import { scriptedModel } from "@reins/testkit";
import { MockLanguageModelV3, MockLanguageModelV4 } from "ai/test";
import { expect, test } from "vitest";
import { aiSdkModel } from "../src/index.ts";
import { ask, failureOf, lookup, question } from "./support.ts";

test.each([MockLanguageModelV3, MockLanguageModelV4])("a mock with only doGenerate works", async (Mock) => {
  const doGenerate = {
    content: [{ type: "text", text: "Hello." }],
    finishReason: { unified: "stop", raw: undefined },
    usage: { inputTokens: { total: 7 }, outputTokens: { total: 2 } },
    warnings: [],
  };
  const deltas = [];
  const reply = await ask(aiSdkModel(new Mock({ doGenerate })), {}, { onText: (text) => deltas.push(text) });
  expect([textOf(reply.message), deltas, reply.usage.totalTokens]).toEqual(["Hello.", ["Hello."], 9]);
});

test("a version 2 model gets its own form of files, and its usage is read", async () => {
  const sent = [];
  const usage = { inputTokens: 7, outputTokens: 2, cachedInputTokens: 3 };
  async function doStream({ prompt }) {
    sent.push(...prompt);
    return {
      stream: ReadableStream.from([
        { type: "text-delta", id: "1", delta: "A dot." },
        { type: "finish", finishReason: "stop", usage },
      ]),
    };
  }
  const model = aiSdkModel({ specificationVersion: "v2", provider: "old.chat", modelId: "m", doStream });

  const reply = await ask(model, {
    messages: [{ role: "user", content: [{ type: "image", mediaType: "image/png", data: "AAAA" }] }],
  });

  expect(sent[1].content).toMatchObject([{ type: "file", data: "AAAA" }]);
  expect(reply).toMatchObject({ finishReason: "stop", usage });
});

test.each([undefined, "openai/gpt-5", {}, { specificationVersion: "v1", provider: "p", modelId: "m", doStream() {} }])(
  "%j is refused",
  (value) => {
    expect(() => aiSdkModel(value)).toThrow(expect.objectContaining({ code: "INVALID_INPUT" }));
  },
);

test("a model that ignores its signal cannot hang a call", async () => {
  const model = aiSdkModel(new MockLanguageModelV4({ doStream: () => new Promise(() => {}) }));
  expect(await failureOf(ask(model, {}, { idleMs: 20 }))).toMatchObject({ code: "MODEL_STALLED" });
});

test("the scripted model is labelled, and fails as a provider would", async () => {
  const failure = (reply) =>
    failureOf(ask(aiSdkModel(scriptedModel([reply])), {}, { idleMs: reply.stall ? 20 : 20_000 }));
  expect(aiSdkModel(scriptedModel([])).id).toBe("scripted/model");
  expect((await failure({ status: 429, headers: { "Retry-After": "2" } })).retry).toEqual({ afterMs: 2000 });
  expect(await failure({ text: "Half", cut: true })).toMatchObject({ code: "MODEL_UNAVAILABLE", retry: {} });
  expect(await failure({ text: "Half", stall: true })).toMatchObject({ code: "MODEL_STALLED" });
});

test("a message is converted once, and again only when what follows it changes", async () => {
  const scripted = scriptedModel([{ calls: [{ name: "lookup", input: {}, id: "a" }] }, "Done."]);
  const model = aiSdkModel(scripted);
  const { message } = await ask(model, { tools: [lookup] });
  const answered = (output) => [question, message, resultsMessage([{ callId: "a", name: "lookup", output }])];

  await ask(model, { messages: answered("long") });
  await ask(model, { messages: answered("short") });

  const [first, second, third] = scripted.requests;
  expect(third.messages[0]).toBe(first.messages[0]);
  expect([second.results[0].output, third.results[0].output]).toEqual(["long", "short"]);
});
