import { callsOf, messageSchema, resultsMessage, textMessage, textOf } from "@reins/core";
import { describe, expect, test, vi } from "vitest";
import { apiKey, ask, failureOf, lookup, question, serve, types } from "./support.ts";

const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const tide = { name: "lookup", input: { word: "tide" } };
const calling = (...ids) => ({
  role: "assistant",
  content: ids.map((id) => ({ type: "tool-call", call: { id, ...tide } })),
});

describe.each(types)("%s", (type) => {
  test("streams text and reports usage", async () => {
    const usage = { inputTokens: 100, outputTokens: 20, cachedInputTokens: 60 };
    const { model, requests } = await serve(type, [{ text: "The moon pulls.", usage }], { headers: { "x-team": "a" } });
    const deltas = [];

    const reply = await ask(model, { maxOutputTokens: 500 }, { onText: (text) => deltas.push(text) });

    expect(deltas).toEqual(["The moon", " pulls."]);
    expect(textOf(reply.message)).toBe("The moon pulls.");
    expect(reply).toMatchObject({ finishReason: "stop", usage: { ...usage, totalTokens: 120 } });
    expect(requests).toMatchObject([
      { instructions: "Be brief.", prompt: "What is a tide?", maxOutputTokens: 500, headers: { "x-team": "a" } },
    ]);
    expect(JSON.stringify(requests[0].headers)).toContain(apiKey);
  });

  test("sends back reasoning, signatures, calls and results after a trip through JSON", async () => {
    const { model, requests } = await serve(type, [{ reasoning: "Look it up.", calls: [tide, tide] }, "Done."]);
    const first = await ask(model, { tools: [lookup], reasoning: "high" });
    const [a, b] = callsOf(first.message);
    const results = [
      { callId: a.id, name: "lookup", output: { meaning: "sea" } },
      { callId: b.id, name: "lookup", error: { code: "DENIED", message: "No.", hint: "Ask." } },
    ];
    const recorded = messageSchema.parse(JSON.parse(JSON.stringify(first.message)));

    await ask(model, { tools: [lookup], reasoning: "high", messages: [question, recorded, resultsMessage(results)] });

    expect(first.finishReason).toBe("tool-calls");
    expect(first.message).toStrictEqual(recorded);
    expect(requests[1]).toMatchObject({ turn: 2, tools: ["lookup"], results });
    expect(requests[1].messages[1].content).toMatchObject([
      { type: "reasoning", text: "Look it up." },
      { call: a },
      { call: b },
    ]);
    if (type !== "openai-compatible") expect(JSON.stringify(requests[1].body)).toContain("scripted-signature");
  });

  test("gives each call exactly one result, whatever the history holds", async () => {
    const { model, requests } = await serve(type, ["Done."]);
    const result = (callId, output) => ({ callId, name: "lookup", output });
    const messages = [
      question,
      resultsMessage([result("gone", "orphan")]),
      calling("a", "b"),
      textMessage("user", "Hurry."),
      resultsMessage([result("b", "first"), result("b", "second")]),
    ];

    await ask(model, { tools: [lookup], messages });

    expect(requests[0].messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"]);
    expect(requests[0].results).toMatchObject([
      { callId: "a", error: { code: "NO_RESULT" } },
      { callId: "b", output: "first" },
    ]);
  });

  test("sends images as images, text files as text, and no file of a type that would be refused", async () => {
    const { model, requests } = await serve(type, ["Done."]);
    const image = { type: "image", mediaType: "image/png", data: png };
    const notes = { type: "file", name: "notes.md", mediaType: "text/markdown", data: btoa("High at noon.") };
    const media = [image, { type: "file", mediaType: "application/zip", data: "UEsDBA==" }];
    const messages = [
      { role: "user", content: [image, notes] },
      calling("a"),
      resultsMessage([{ callId: "a", name: "lookup", output: "A chart.", media }]),
    ];

    await ask(model, { tools: [lookup], messages });

    expect(requests[0].messages[0].content).toEqual([image, { type: "text", text: "File notes.md:\nHigh at noon." }]);
    const body = JSON.stringify(requests[0].body);
    expect(body.split(png)).toHaveLength(3);
    expect(body).not.toContain("UEsDBA==");
    expect(JSON.stringify(requests[0].results)).not.toContain(png);
  });

  test("makes repeated call ids unique", async () => {
    const { model } = await serve(type, [{ calls: ["old", "new", "new"].map((id) => ({ ...tide, id })) }]);
    const reply = await ask(model, { tools: [lookup], messages: [question, calling("old")] });
    expect(new Set(["old", ...callsOf(reply.message).map(({ id }) => id)]).size).toBe(4);
  });

  test("keeps call ids unique over many turns", async () => {
    const { model } = await serve(type, () => ({ calls: [{ ...tide, id: "same" }] }));
    const messages = [question];
    for (let turn = 0; turn < 4; turn++) {
      const { message } = await ask(model, { tools: [lookup], messages: [...messages] });
      messages.push(message);
    }
    expect(new Set(messages.flatMap(callsOf).map(({ id }) => id)).size).toBe(4);
  });

  // Google's protocol has no way to carry them.
  if (type !== "google")
    test("keeps arguments that are not JSON, as written", async () => {
      const { model } = await serve(type, [{ calls: [{ name: "lookup", input: "{word: tide}" }] }]);
      const reply = await ask(model, { tools: [lookup] });
      expect(callsOf(reply.message)).toMatchObject([{ input: {}, unparsed: "{word: tide}" }]);
    });

  test("returns no call from a reply that hit the token limit", async () => {
    const { model } = await serve(type, [
      { calls: [{ name: "lookup", input: '{"word":"ti' }], finishReason: "length" },
    ]);
    const reply = await ask(model, { tools: [lookup] });
    expect(reply.finishReason).toBe("length");
    expect(callsOf(reply.message)).toEqual([]);
  });

  test.each([{ text: "The moon pulls." }, { calls: [tide] }])("a cut stream can be retried: %j", async (reply) => {
    const { model } = await serve(type, [{ ...reply, cut: true }]);
    expect(await failureOf(ask(model, { tools: [lookup] }))).toMatchObject({ code: "MODEL_UNAVAILABLE", retry: {} });
  });

  test("a connection that breaks, or is refused, can be retried", async () => {
    const { model, server } = await serve(type, [{ text: "The moon pulls.", stall: true }]);
    const unavailable = { code: "MODEL_UNAVAILABLE", retry: {} };
    expect(await failureOf(ask(model, {}, { onText: server.close }))).toMatchObject(unavailable);
    expect(await failureOf(ask(model))).toMatchObject(unavailable);
  });

  test("a stalled stream can be retried", async () => {
    const { model } = await serve(type, [{ text: "The moon pulls.", stall: true }]);
    expect(await failureOf(ask(model, {}, { idleMs: 150 }))).toMatchObject({ code: "MODEL_STALLED", retry: {} });
  });

  test("cancelling throws the reason and hangs up", async () => {
    const { model, requests } = await serve(type, [{ text: "The moon pulls.", stall: true }]);
    const controller = new AbortController();
    const error = await failureOf(
      ask(model, {}, { signal: controller.signal, onText: () => controller.abort("stop") }),
    );
    expect(error).toBe("stop");
    await vi.waitFor(() => expect(requests[0].signal.aborted).toBe(true), 10_000);
  });

  test.each([
    [{ status: 429, headers: { "retry-after": "20" } }, "RATE_LIMITED", { afterMs: 20_000 }],
    [{ status: 429, headers: { "retry-after-ms": "250", "retry-after": "1" } }, "RATE_LIMITED", { afterMs: 250 }],
    [{ status: 429, headers: { "retry-after": "-1" } }, "RATE_LIMITED", {}],
    [{ status: 529, text: "Overloaded" }, "MODEL_UNAVAILABLE", {}],
    [{ status: 408 }, "MODEL_UNAVAILABLE", {}],
    [{ status: 401 }, "MODEL_AUTH", undefined],
    [{ status: 403 }, "MODEL_AUTH", undefined],
    [{ status: 400, text: "API key not valid. Please pass a valid API key." }, "MODEL_AUTH", undefined],
    [{ status: 404 }, "MODEL_NOT_FOUND", undefined],
    [{ status: 400 }, "MODEL_REJECTED", undefined],
    [{ status: 400, text: "Your credit balance is too low." }, "MODEL_CREDIT", undefined],
    [{ status: 429, text: "insufficient_quota" }, "MODEL_CREDIT", undefined],
    [{ status: 400, text: "prompt is too long: 210000 tokens > 200000 maximum" }, "CONTEXT_OVERFLOW", undefined],
    [{ status: 400, text: "This model's maximum context length is 8192 tokens." }, "CONTEXT_OVERFLOW", undefined],
    [
      { status: 400, text: "The input token count (9) exceeds the maximum number of tokens allowed (8)." },
      "CONTEXT_OVERFLOW",
      undefined,
    ],
  ])("%j is %s, after one request", async (reply, code, retry) => {
    const { model, requests } = await serve(type, [reply]);
    const error = await failureOf(ask(model));
    expect([error.code, error.retry, requests.length]).toEqual([code, retry, 1]);
  });

  test("an error says what to fix, in plain text and without the key", async () => {
    const { model } = await serve(type, [{ status: 401, text: `Bad key ${apiKey}.\n\u001b[2J` }]);
    const error = await failureOf(ask(model));
    expect(error.message).toBe(`${model.id} answered 401: Bad key [redacted]. [2J`);
    expect(error.hint).toBe("Check the key in WORK_KEY.");
    expect(error.cause).toBeUndefined();
  });

  test("never sends a vendor's key from the environment to a provider that has none", async ({ onTestFinished }) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"])
      vi.stubEnv(name, "vendor-key");
    const { model, requests } = await serve(type, ["Done."], { apiKey: undefined });
    await ask(model);
    expect(JSON.stringify(requests[0].headers)).not.toContain("vendor-key");
  });
});
