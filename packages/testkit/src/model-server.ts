import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { isJsonObject, type JsonObject, messageOf } from "@reins/core";
import { delivered, play, type Script, type ScriptedRequest, scriptedRequest } from "./script.ts";
import { anthropic } from "./wire/anthropic.ts";
import { google } from "./wire/google.ts";
import { openAiChat } from "./wire/openai-chat.ts";
import { openAiResponses } from "./wire/openai-responses.ts";
import type { Wire } from "./wire/wire.ts";

export interface ModelServer {
  /** A provider's base URL. It ends in `/v1`. */
  url: string;
  origin: string;
  /** Every model request so far, in order of arrival. */
  requests: ScriptedRequest[];
  close(): Promise<void>;
}

const wires = [openAiChat, openAiResponses, anthropic, google];

/** Plays a script on loopback, over OpenAI chat completions and Responses, Anthropic Messages and Google's API. */
export async function startModelServer(script: Script): Promise<ModelServer> {
  const { createServer } = await import("node:http");
  const requests: ScriptedRequest[] = [];

  async function answer(wire: Wire, path: string, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const hungUp = new AbortController();
    response.on("close", () => {
      if (!response.writableEnded) hungUp.abort();
    });
    // Codex compresses its requests when it uses a login.
    const compressed = incoming.headers["content-encoding"] === "zstd";
    const body = await json(compressed ? incoming.pipe((await import("node:zlib")).createZstdDecompress()) : incoming);
    if (!isJsonObject(body)) throw new Error("The request's body is not a JSON object.");
    const { stream, ...received } = wire.read(body, path);
    const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
    const request = scriptedRequest({ ...received, signal: hungUp.signal, body, headers });
    requests.push(request);

    const reply = await play(script, request);
    if (reply.failure) {
      const { status, message } = reply.failure;
      return sendJson(response, status, wire.error(status, message), reply.headers);
    }
    response.writeHead(200, { "content-type": stream ? "text/event-stream" : "application/json", ...reply.headers });
    response.flushHeaders();
    const chunks = stream ? wire.events(reply).map(serverSentEvent) : [JSON.stringify(wire.whole(reply))];
    for (const chunk of delivered(chunks, reply)) response.write(chunk);
    if (reply.ending !== "stall") response.end();
  }

  const server = createServer((incoming, response) => {
    const [path = ""] = (incoming.url ?? "").split("?");
    const wire = wires.find((candidate) => candidate.path.test(path));
    if (!wire || incoming.method !== "POST") {
      return sendJson(response, 404, openAiChat.error(404, `The scripted server has no ${incoming.method} ${path}.`));
    }
    // A 400, since clients retry a 500 and would hide the script's own mistake.
    answer(wire, path, incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, wire.error(400, `The script failed: ${messageOf(error)}`));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/v1`,
    origin,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function sendJson(
  response: ServerResponse,
  status: number,
  body: JsonObject,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function serverSentEvent(event: JsonObject | string): string {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}
