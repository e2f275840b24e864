import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { deadEnd, runtimeOf } from "./support.ts";

/** A real harness whose provider sends these server-sent events: one list for each request, of which the last repeats. */
export async function streaming(name, ...replies) {
  const requests = [];
  const server = createServer((request, response) => {
    request.resume();
    if (request.method !== "POST") return void response.writeHead(404).end();
    const events = replies[Math.min(requests.push(request.url), replies.length) - 1];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const provider = { type: "openai-compatible", baseUrl, apiKey: "key-of-the-test" };
  return { runtime: runtimeOf(name, { provider, env: (await deadEnd()).env }), requests };
}

/** Every reply below is billed for this. */
export const billed = { inputTokens: 100, cachedInputTokens: 20, outputTokens: 50, totalTokens: 150 };

export function anthropicReply(text, stop_reason) {
  const usage = { input_tokens: 50, cache_read_input_tokens: 20, cache_creation_input_tokens: 30, output_tokens: 1 };
  const blocks = [
    [
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking: "Red, perhaps." },
    ],
    [
      { type: "text", text: "" },
      { type: "text_delta", text },
    ],
  ];
  return [
    {
      type: "message_start",
      message: { id: "m", type: "message", role: "assistant", model: "claude", content: [], usage },
    },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason },
      usage: { output_tokens: 50, output_tokens_details: { thinking_tokens: 10 } },
    },
    { type: "message_stop" },
  ];
}

export const said = (text, phase) => ({
  type: "message",
  role: "assistant",
  phase,
  content: [{ type: "output_text", text }],
});

export function openAiReply(items, incompleteReason) {
  const usage = {
    input_tokens: 100,
    input_tokens_details: { cached_tokens: 20, cache_write_tokens: 30 },
    output_tokens: 50,
    output_tokens_details: { reasoning_tokens: 10 },
    total_tokens: 150,
  };
  const status = incompleteReason ? "incomplete" : "completed";
  const incomplete_details = incompleteReason ? { reason: incompleteReason } : null;
  return [
    { type: "response.created", response: { id: "r" } },
    ...items.map((item, index) => ({ type: "response.output_item.done", item: { id: `item_${index}`, ...item } })),
    { type: `response.${status}`, response: { id: "r", status, usage, incomplete_details } },
  ];
}

export function googleReply(part, finishReason) {
  const usageMetadata = {
    promptTokenCount: 100,
    cachedContentTokenCount: 20,
    candidatesTokenCount: 40,
    thoughtsTokenCount: 10,
    totalTokenCount: 150,
  };
  const content = { role: "model", parts: [typeof part === "string" ? { text: part } : part] };
  return [{ candidates: [{ content, finishReason }], modelVersion: "gemini-3-flash", usageMetadata }];
}
