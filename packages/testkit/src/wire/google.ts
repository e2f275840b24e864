import type { JsonObject, Part } from "@reins/core";
import { halves, type Reply } from "../script.ts";
import {
  callPart,
  conversation,
  joinedText,
  number,
  object,
  objects,
  resultPart,
  string,
  structured,
  type Wire,
} from "./wire.ts";

const finishReasons = {
  stop: "STOP",
  "tool-calls": "STOP",
  length: "MAX_TOKENS",
  "content-filter": "SAFETY",
  other: "OTHER",
};
const statuses: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  429: "RESOURCE_EXHAUSTED",
  503: "UNAVAILABLE",
};
const route = /\/models\/([^:]+):(streamGenerateContent|generateContent)$/;

export const google: Wire = {
  path: route,

  read(body, path) {
    const [, model = "", method] = route.exec(path) ?? [];
    const { messages, add } = conversation();
    for (const { role, parts } of objects(body.contents))
      add(role === "model" ? "assistant" : "user", objects(parts).map(partOf));
    return {
      model,
      instructions: joinedText(object(body.systemInstruction).parts),
      messages,
      tools: objects(body.tools).flatMap((tool) => objects(tool.functionDeclarations).map(({ name }) => string(name))),
      maxOutputTokens: number(object(body.generationConfig).maxOutputTokens),
      stream: method === "streamGenerateContent",
    };
  },

  whole: (reply) =>
    finalChunk(
      reply,
      partsOf(reply, (text) => (text ? [text] : [])),
    ),

  events: (reply) => [
    ...partsOf(reply, halves).map((part) => ({
      candidates: [{ index: 0, content: { role: "model", parts: [part] } }],
    })),
    finalChunk(reply, [{ text: "" }]),
  ],

  error: (code, message) => ({ error: { code, message, status: statuses[code] ?? "INTERNAL" } }),
};

function partOf(part: JsonObject): Part {
  if (part.functionCall) {
    const { id, name, args } = object(part.functionCall);
    return callPart(string(id ?? name), string(name), args ?? {});
  }
  if (part.functionResponse) {
    const { id, name, response } = object(part.functionResponse);
    // The protocol leaves the key to the client.
    const { content, output, error } = object(response);
    const value = content ?? output ?? error ?? response ?? null;
    return resultPart(
      string(id ?? name),
      string(name),
      typeof value === "string" ? structured(value) : value,
      value === error,
    );
  }
  if (part.inlineData || part.fileData) {
    const { mimeType, data, fileUri } = object(part.inlineData ?? part.fileData);
    const source = fileUri ? { url: string(fileUri) } : { data: string(data) };
    return { type: string(mimeType).startsWith("image") ? "image" : "file", mediaType: string(mimeType), ...source };
  }
  return { type: part.thought ? "reasoning" : "text", text: string(part.text) };
}

function partsOf(reply: Reply, split: (text: string) => string[]): JsonObject[] {
  return [
    ...split(reply.reasoning).map((text) => ({ text, thought: true })),
    ...split(reply.text).map((text) => ({ text })),
    ...reply.calls.map((call, index) => ({
      functionCall: { id: call.id, name: call.name, args: structured(call.arguments) },
      ...(index === 0 && { thoughtSignature: "scripted-signature" }),
    })),
  ];
}

function finalChunk({ model, finishReason, usage }: Reply, parts: JsonObject[]): JsonObject {
  return {
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: finishReasons[finishReason] }],
    modelVersion: model,
    usageMetadata: {
      promptTokenCount: usage.inputTokens,
      cachedContentTokenCount: usage.cachedInputTokens,
      candidatesTokenCount: usage.outputTokens - usage.reasoningTokens,
      thoughtsTokenCount: usage.reasoningTokens,
      totalTokenCount: usage.inputTokens + usage.outputTokens,
    },
  };
}
