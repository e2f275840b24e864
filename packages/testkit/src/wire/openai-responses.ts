import type { JsonObject, Part } from "@reins/core";
import { halves, type Reply } from "../script.ts";
import { openAiChat } from "./openai-chat.ts";
import {
  blocks,
  callPart,
  conversation,
  joinedText,
  mediaPart,
  number,
  objects,
  resultPart,
  string,
  structured,
  type Wire,
} from "./wire.ts";

export const openAiResponses: Wire = {
  path: /\/responses$/,

  read(body) {
    const { messages, add } = conversation();
    const instructions = [string(body.instructions)];
    const input = typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input;
    for (const item of objects(input)) {
      const id = string(item.call_id);
      if (item.type === "function_call")
        add("assistant", [callPart(id, string(item.name), structured(string(item.arguments)))]);
      else if (item.type === "function_call_output")
        add("tool", [resultPart(id, "", structured(joinedText(item.output)))]);
      else if (item.type === "reasoning")
        add("assistant", [
          { type: "reasoning", text: joinedText(item.summary), encrypted: string(item.encrypted_content) },
        ]);
      else if (item.role === "system" || item.role === "developer") instructions.push(joinedText(item.content));
      else if (item.role === "user" || item.role === "assistant") add(item.role, blocks(item.content).map(partOf));
    }
    return {
      model: string(body.model),
      instructions: instructions.filter(Boolean).join("\n"),
      messages,
      tools: [body, ...objects(input).filter((item) => item.type === "additional_tools")].flatMap(toolNames),
      maxOutputTokens: number(body.max_output_tokens),
      stream: body.stream === true,
    };
  },

  whole: (reply) => response(reply, outputOf(reply)),

  events(reply) {
    const output = outputOf(reply);
    const done = response(reply, output);
    const events: JsonObject[] = [
      {
        type: "response.created",
        response: { ...done, status: "in_progress", output: [], usage: null, incomplete_details: null },
      },
      ...output.flatMap(itemEvents),
      { type: `response.${done.status}`, response: done },
    ];
    return events.map((event, index) => ({ ...event, sequence_number: index }));
  },

  error: openAiChat.error,
};

/** Codex sends its tools as an input item, in namespaces. */
function toolNames({ tools }: JsonObject): string[] {
  return objects(tools).flatMap((tool) =>
    tool.type === "namespace" ? toolNames(tool) : string(tool.name ?? tool.type),
  );
}

function partOf(block: JsonObject): Part {
  if (block.type === "input_image") return mediaPart("image", string(block.image_url));
  if (block.type === "input_file") return mediaPart("file", string(block.file_data ?? block.file_url));
  return { type: "text", text: string(block.text) };
}

function outputOf({ text, reasoning, calls }: Reply): JsonObject[] {
  const unique = crypto.randomUUID();
  const output: JsonObject[] = [];
  if (reasoning) {
    const summary = [{ type: "summary_text", text: reasoning }];
    output.push({ type: "reasoning", id: `rs_${unique}`, summary, encrypted_content: "scripted-signature" });
  }
  if (text) {
    const content = [{ type: "output_text", text, annotations: [] }];
    output.push({ type: "message", id: `msg_${unique}`, role: "assistant", status: "completed", content });
  }
  for (const [index, { id, ...call }] of calls.entries()) {
    output.push({ type: "function_call", id: `fc_${index}_${unique}`, call_id: id, status: "completed", ...call });
  }
  return output;
}

function itemEvents(item: JsonObject, index: number): JsonObject[] {
  const place = { item_id: string(item.id), output_index: index };
  const deltas = (kind: string, text: string, more: JsonObject = {}): JsonObject[] =>
    halves(text).map((delta) => ({ type: `response.${kind}.delta`, ...place, ...more, delta }));
  const framed = (empty: JsonObject, events: JsonObject[]): JsonObject[] => [
    { type: "response.output_item.added", output_index: index, item: { ...item, ...empty } },
    ...events,
    { type: "response.output_item.done", output_index: index, item },
  ];
  if (item.type === "message") {
    return framed(
      { content: [], status: "in_progress" },
      deltas("output_text", joinedText(item.content), { content_index: 0 }),
    );
  }
  if (item.type === "reasoning") {
    const summary = { ...place, summary_index: 0 };
    return framed({ summary: [] }, [
      { type: "response.reasoning_summary_part.added", ...summary, part: { type: "summary_text", text: "" } },
      ...deltas("reasoning_summary_text", joinedText(item.summary), summary),
      { type: "response.reasoning_summary_part.done", ...summary, part: objects(item.summary)[0] ?? null },
    ]);
  }
  return framed({ arguments: "", status: "in_progress" }, deltas("function_call_arguments", string(item.arguments)));
}

function response({ model, finishReason, usage }: Reply, output: JsonObject[]): JsonObject {
  const reason = {
    length: "max_output_tokens",
    "content-filter": "content_filter",
    other: "other",
    stop: "",
    "tool-calls": "",
  }[finishReason];
  return {
    id: `resp_${crypto.randomUUID()}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model,
    status: reason ? "incomplete" : "completed",
    incomplete_details: reason ? { reason } : null,
    output,
    usage: {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cachedInputTokens },
      output_tokens: usage.outputTokens,
      output_tokens_details: { reasoning_tokens: usage.reasoningTokens },
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  };
}
