import { resultsMessage } from "@reins/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { readChatReasoning } from "../src/chat-reasoning.ts";
import { watchOptions } from "../src/ignored-options.ts";
import { providerModel } from "../src/index.ts";
import { splitThinking, thinkingStyle, withoutThinking } from "../src/inline-thinking.ts";
import { plainSchema } from "../src/repairs/tools.ts";
import { acceptedName, realName } from "../src/tool-names.ts";
import { ask, lookup, question } from "./support.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 13, numRuns: 500 });
const words = fc.constantFrom("<think>", "</think>", "[THINK]", "[/THINK]", "<thi", "<", "\n", " ", "```", "teal", "é");
const text = fc.array(words, { maxLength: 10 }).map((parts) => parts.join(""));
const style = thinkingStyle({ family: "other", modelId: "qwen" }, false);
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

function cut(whole, lengths) {
  const pieces = [];
  for (let at = 0; at < whole.length; at += pieces.at(-1).length) {
    pieces.push(whole.slice(at, at + lengths[pieces.length % lengths.length]));
  }
  return pieces;
}

test("splitting off the thinking loses no character", async () => {
  await check(text, (whole) => {
    const split = splitThinking(whole, style);
    fc.pre(split !== undefined);
    expect(split.before + split.thinking + split.after + split.answer).toBe(whole);
  });
});

test("the live text is the answer, however it is cut", async () => {
  await check(text, sizes, (whole, lengths) => {
    const split = splitThinking(whole, style);
    let shown = "";
    const live = withoutThinking((delta) => (shown += delta), style);
    for (const piece of cut(whole, lengths)) live.write(piece);
    live.end();
    // Thinking with no opening tag cannot be known for what it is until it has been shown.
    expect(shown).toBe(split?.before ? split.answer : whole);
  });
});

test("signed blocks of reasoning come back whole, however they are cut", async () => {
  const block = fc.record({ text: fc.string({ minLength: 1 }), signature: fc.string({ minLength: 1 }) });
  await check(fc.array(block), sizes, fc.boolean(), (blocks, lengths, isNumbered) => {
    const found = { details: [] };
    const whole = blocks.map((fields, index) => ({ type: "reasoning.text", index: isNumbered ? index : 0, ...fields }));
    for (const { text, signature, ...common } of whole) {
      const pieces = [...cut(text, lengths).map((piece) => ({ text: piece })), { signature }];
      for (const piece of pieces)
        readChatReasoning(found, { choices: [{ delta: { reasoning_details: [{ ...common, ...piece }] } }] });
    }
    expect(found.details).toEqual(whole);
  });
});

test("every tool gets a name that providers take, and is found again by it", async () => {
  await check(fc.uniqueArray(fc.string({ unit: "binary", maxLength: 90, size: "max" })), (names) => {
    const tools = names.map((name) => ({ name }));
    for (const name of names) {
      expect(acceptedName(name)).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
      expect(realName(acceptedName(name), tools)).toBe(name);
    }
  });
});

test("a plainer schema allows all that the real one does", async () => {
  const key = fc.constantFrom("a", "b", "c[d]");
  const { sample } = fc.letrec((tie) => ({
    sample: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(
        { schema: { type: "string", enum: ["x", ""] }, value: "" },
        { schema: { type: "string", enum: ["x", "y"] }, value: "y" },
        { schema: { type: ["integer", "null"], minimum: 1 }, value: null },
        { schema: { anyOf: [{ type: "boolean" }, { type: "number" }] }, value: 2 },
        { schema: { type: "array", prefixItems: [{ type: "number" }], items: { type: "string" } }, value: [1, "x"] },
      ),
      tie("sample").map(({ schema, value }) => ({ schema: { type: "array", items: schema }, value: [value] })),
      fc.tuple(key, tie("sample")).map(([name, { schema, value }]) => ({
        schema: { type: "object", properties: { [name]: schema }, required: [name], additionalProperties: false },
        value: { [name]: value },
      })),
    ),
  }));
  await check(sample, ({ schema, value }) => {
    expect(z.fromJSONSchema(plainSchema(schema, 0)).safeParse(value).success).toBe(true);
  });
});

test("whatever a provider refuses, at most one request is sent again and no repair is recorded", async () => {
  const reasons = [
    "Bad Request",
    "stream_options",
    "reasoning_content",
    "Invalid schema for function 'lookup'",
    "image",
    "Tool call id",
    "roles must alternate",
    "reasoning_effort",
    "Corrupted thought signature",
    "cache_control",
    "reasoning.summary",
  ];
  const messages = [
    question,
    {
      role: "assistant",
      content: [
        { type: "reasoning", text: "Look." },
        {
          type: "tool-call",
          call: { id: "a", name: "lookup", input: {} },
          providerOptions: { google: { thoughtSignature: "s" } },
        },
      ],
    },
    resultsMessage([{ callId: "a", name: "lookup", media: [{ type: "image", mediaType: "image/png", data: "AAAA" }] }]),
  ];
  const tools = [{ ...lookup, inputSchema: { ...lookup.inputSchema, minProperties: 1 } }];
  const refusals = fc.array(fc.constantFrom(...reasons), { minLength: 1 });
  const property = fc.asyncProperty(refusals, async (said) => {
    const sent = [];
    const recorded = [];
    const fetch = async (_url, { body }) => {
      sent.push(body);
      return Response.json({ error: { message: said[sent.length % said.length] } }, { status: 400 });
    };
    const model = providerModel({ name: "work", type: "openai-compatible", baseUrl: "http://127.0.0.1:1/v1" }, "m", {
      fetch,
      reasoning: true,
    });
    const repairs = { names: () => [], add: (name) => recorded.push(name) };

    await expect(ask(model, { messages, tools, reasoning: "high" }, { repairs })).rejects.toMatchObject({
      code: "MODEL_REJECTED",
    });

    expect(sent.length - new Set(sent).size).toBeLessThanOrEqual(1);
    expect(recorded).toEqual([]);
  });
  await fc.assert(property, { seed: 13, numRuns: 100 });
});

test("an option is reported exactly when the package's schema strips it", async () => {
  const schema = z.object({ a: z.unknown(), b: z.object({ a: z.number() }).partial() }).partial();
  const flat = fc.dictionary(fc.constantFrom("a", "c", "a.b"), fc.integer(), { noNullPrototype: true });
  const target = { id: "work/m", provider: "work", family: "openai" };

  await check(flat, flat, (outer, inner) => {
    const own = { ...outer, b: inner };
    const watched = watchOptions(target, { options: { providerOptions: { openai: own } } }, { work: own });

    const parsed = schema.parse(watched.outgoing.options.providerOptions.openai);

    expect(parsed).toEqual(schema.parse(own));
    const stripped = [
      ...Object.keys(outer).filter((key) => !(key in parsed)),
      ...Object.keys(inner).flatMap((key) => (key in parsed.b ? [] : `b.${key}`)),
    ];
    expect(watched.ignoredOptions([]).map(({ name }) => name)).toEqual(stripped.map((path) => `options.work.${path}`));
  });
});
