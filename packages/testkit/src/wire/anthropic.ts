import type { JsonObject, Part } from "@reins/core";
import { halves, type Reply } from "../script.ts";
import {
  blocks,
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

const stopReasons = {
  stop: "end_turn",
  "tool-calls": "tool_use",
  length: "max_tokens",
  "content-filter": "refusal",
  other: "other",
};
const errorTypes: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};
const signature = "scripted-signature";

export const anthropic: Wire = {
  path: /\/messages$/,

  read(body) {
    const { messages, add } = conversation();
    const instructions = [joinedText(body.system)];
    for (const { role, content } of objects(body.messages)) {
      if (role === "system") instructions.push(joinedText(content));
      else add(role === "assistant" ? "assistant" : "user", blocks(content).flatMap(partsOf));
    }
    return {
      model: string(body.model),
      instructions: instructions.filter(Boolean).join("\n"),
      messages,
      tools: objects(body.tools).map((tool) => string(tool.name)),
      maxOutputTokens: number(body.max_tokens),
      stream: body.stream === true,
    };
  },

  whole: (reply) => ({
    ...head(reply),
    content: contentOf(reply).map(({ whole }) => whole),
    stop_reason: stopReasons[reply.finishReason],
    usage: usageOf(reply),
  }),

  events: (reply): JsonObject[] => [
    {
      type: "message_start",
      message: { ...head(reply), content: [], stop_reason: null, usage: { ...usageOf(reply), output_tokens: 0 } },
    },
    ...contentOf(reply).flatMap(({ start, deltas }, index): JsonObject[] => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: stopReasons[reply.finishReason], stop_sequence: null },
      usage: usageOf(reply),
    },
    { type: "message_stop" },
  ],

  error: (status, message) => ({ type: "error", error: { type: errorTypes[status] ?? "api_error", message } }),
};

function partsOf(block: JsonObject): Part[] {
  switch (block.type) {
    case "text":
      return [{ type: "text", text: string(block.text) }];
    case "thinking":
      return [{ type: "reasoning", text: string(block.thinking), encrypted: string(block.signature) }];
    case "tool_use":
      return [callPart(string(block.id), string(block.name), block.input ?? {})];
    case "tool_result":
      return [
        resultPart(string(block.tool_use_id), "", structured(joinedText(block.content)), block.is_error === true),
      ];
    case "image":
    case "document": {
      const { url, data, media_type } = object(block.source);
      const source = url ? { url: string(url) } : { data: string(data), mediaType: string(media_type) };
      return [{ type: block.type === "image" ? "image" : "file", ...source }];
    }
    default:
      return [];
  }
}

interface Block {
  whole: JsonObject;
  start: JsonObject;
  deltas: JsonObject[];
}

function contentOf({ text, reasoning, calls }: Reply): Block[] {
  const content: Block[] = [];
  if (reasoning) {
    content.push({
      whole: { type: "thinking", thinking: reasoning, signature },
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [
        ...halves(reasoning).map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature },
      ],
    });
  }
  if (text) {
    const deltas = halves(text).map((half) => ({ type: "text_delta", text: half }));
    content.push({ whole: { type: "text", text }, start: { type: "text", text: "" }, deltas });
  }
  for (const call of calls) {
    const start = { type: "tool_use", id: call.id, name: call.name, input: {} };
    const deltas = halves(call.arguments).map((half) => ({ type: "input_json_delta", partial_json: half }));
    content.push({ whole: { ...start, input: structured(call.arguments) }, start, deltas });
  }
  return content;
}

function head({ model }: Reply): JsonObject {
  return { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model, stop_sequence: null };
}

function usageOf({ usage }: Reply): JsonObject {
  return {
    input_tokens: usage.inputTokens - usage.cachedInputTokens,
    cache_read_input_tokens: usage.cachedInputTokens,
    cache_creation_input_tokens: 0,
    output_tokens: usage.outputTokens,
  };
}
