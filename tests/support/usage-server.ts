import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** The shortest reply of each API, with the usage that a test gives it. */
export const streams = {
  chat: (last) => [
    { choices: [{ index: 0, delta: { role: "assistant", content: "Hi." } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: "stop" }], ...last },
  ],
  google: (usageMetadata) => [
    { candidates: [{ content: { role: "model", parts: [{ text: "Hi." }] }, finishReason: "STOP" }], usageMetadata },
  ],
  responses: (usage) => [
    { type: "response.output_item.added", output_index: 0, item: { type: "message", id: "m" } },
    { type: "response.output_text.delta", item_id: "m", output_index: 0, delta: "Hi." },
    { type: "response.output_item.done", output_index: 0, item: { type: "message", id: "m" } },
    { type: "response.completed", response: { usage } },
  ],
  anthropic: (first, last) => [
    { type: "message_start", message: { id: "m", model: "m", role: "assistant", usage: first } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Hi." } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: last },
    { type: "message_stop" },
  ],
};

/** Streams the events that `next` gives to each request, and gives the server's address. */
export async function serveUsage(next) {
  const server = createServer((request, response) => {
    request.resume().on("end", () => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of next()) response.write(`data: ${JSON.stringify(event)}\n\n`);
      response.end();
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
