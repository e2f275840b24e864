import type { JsonObject, Part } from "@reins/core";
import { halves, type Reply } from "../script.ts";
import {
  blocks,
  callPart,
  conversation,
  joinedText,
  mediaPart,
  number,
  object,
  objects,
  resultPart,
  string,
  structured,
  type Wire,
} from "./wire.ts";

const finishReasons = {
  stop: "stop",
  "tool-calls": "tool_calls",
  length: "length",
  "content-filter": "content_filter",
  other: "other",
};

export const openAiChat: Wire = {
  path: /\/chat\/completions$/,

  read(body) {
    const { messages, add } = conversation();
    const instructions: string[] = [];
    for (const message of objects(body.messages)) {
      if (message.role === "system" || message.role === "developer") instructions.push(joinedText(message.content));
      else if (message.role === "tool")
        add("tool", [resultPart(string(message.tool_call_id), "", structured(joinedText(message.content)))]);
      else add(message.role === "assistant" ? "assistant" : "user", partsOf(message));
    }
    return {
      model: string(body.model),
      instructions: instructions.join("\n"),
      messages,
      tools: objects(body.tools).map((tool) => string(object(tool.function).name)),
      maxOutputTokens: number(body.max_completion_tokens ?? body.max_tokens),
      stream: body.stream === true,
    };
  },

  whole(reply) {
    const calls = reply.calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
    const message = {
      role: "assistant",
      content: reply.text || null,
      ...(reply.reasoning && { reasoning_content: reply.reasoning }),
      ...(calls.length > 0 && { tool_calls: calls }),
    };
    const choices = [{ index: 0, message, finish_reason: finishReasons[reply.finishReason] }];
    return { ...head(reply, "chat.completion"), choices, usage: usageOf(reply) };
  },

  events(reply) {
    const common = head(reply, "chat.completion.chunk");
    const chunk = (delta: JsonObject, reason: string | null = null): JsonObject => ({
      ...common,
      choices: [{ index: 0, delta, finish_reason: reason }],
    });
    return [
      chunk({ role: "assistant", content: "" }),
      ...halves(reply.reasoning).map((text) => chunk({ reasoning_content: text })),
      ...halves(reply.text).map((content) => chunk({ content })),
      ...reply.calls.flatMap((call, index) => [
        chunk({ tool_calls: [{ index, id: call.id, type: "function", function: { name: call.name, arguments: "" } }] }),
        ...halves(call.arguments).map((text) => chunk({ tool_calls: [{ index, function: { arguments: text } }] })),
      ]),
      chunk({}, finishReasons[reply.finishReason]),
      { ...common, choices: [], usage: usageOf(reply) },
      "[DONE]",
    ];
  },

  error: (status, message) => ({
    error: { message, type: status >= 500 ? "server_error" : "invalid_request_error", param: null, code: null },
  }),
};

function partsOf(message: JsonObject): Part[] {
  const reasoning = string(message.reasoning_content);
  const thoughts: Part[] = reasoning ? [{ type: "reasoning", text: reasoning }] : [];
  const content = blocks(message.content).flatMap((block): Part[] => {
    if (block.type === "image_url") return [mediaPart("image", string(object(block.image_url).url))];
    if (block.type === "file") return [mediaPart("file", string(object(block.file).file_data))];
    return block.text ? [{ type: "text", text: string(block.text) }] : [];
  });
  const calls = objects(message.tool_calls).map((call) => {
    const called = object(call.function);
    return callPart(string(call.id), string(called.name), structured(string(called.arguments)));
  });
  return [...thoughts, ...content, ...calls];
}

function head(reply: Reply, kind: string): JsonObject {
  return {
    id: `chatcmpl-${crypto.randomUUID()}`,
    object: kind,
    created: Math.floor(Date.now() / 1000),
    model: reply.model,
  };
}

function usageOf({ usage }: Reply): JsonObject {
  return {
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    prompt_tokens_details: { cached_tokens: usage.cachedInputTokens },
    completion_tokens_details: { reasoning_tokens: usage.reasoningTokens },
  };
}
