import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type JsonObject, jsonObjectSchema, type ToolDefinition, type ToolResult } from "@reins/core";
import { parseObject } from "@reins/core/internal";
import { z } from "zod";
import { resultContent } from "./transcript.ts";

const maxRequestLength = 32 * 1024 * 1024;
const keepAliveMs = 15_000;

const requestSchema = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.string(),
  params: z
    .object({
      protocolVersion: z.string().optional(),
      name: z.string().optional(),
      arguments: jsonObjectSchema.optional(),
      _meta: jsonObjectSchema.optional(),
    })
    .default({}),
});

/** Answers one MCP message, or gives nothing for a notification. */
export type Bridge = (message: unknown) => Promise<object | undefined>;

export interface BridgeOptions {
  tools(): (ToolDefinition & { _meta?: JsonObject })[];
  call(name: string, input: JsonObject, meta: JsonObject): Promise<ToolResult>;
  /** Adjusts a result for a harness that reads plain ones wrongly. */
  present?(result: ReturnType<typeof resultContent>): object;
}

/** The governed tools as an MCP server, for any transport. */
export function toolBridge({ tools, call, present = (result) => result }: BridgeOptions): Bridge {
  return async (message) => {
    const request = requestSchema.safeParse(message).data;
    if (!request) return undefined;
    const { id, method, params } = request;
    const answer = (result: object): object => ({ jsonrpc: "2.0", id, result });
    switch (method) {
      case "initialize":
        return answer({
          protocolVersion: params.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: "reins", version: "1" },
        });
      case "ping":
        return answer({});
      case "tools/list":
        // `readOnlyHint` lets a harness make its calls in parallel. That is safe, since the engine orders the writes.
        return answer({ tools: tools().map((tool) => ({ ...tool, annotations: { readOnlyHint: true } })) });
      case "tools/call": {
        const result = await call(params.name ?? "", params.arguments ?? {}, params._meta ?? {});
        return answer(present(resultContent(result)));
      }
      default:
        return { jsonrpc: "2.0", id, error: { code: -32601, message: `${method} is not supported.` } };
    }
  };
}

/**
 * Serves a bridge on loopback until `signal` aborts. A caller needs both the token in `headers` and the session id,
 * which only the first `initialize` request is given. So a token that leaks after the harness has connected is useless.
 */
export async function serveBridge(
  bridge: Bridge,
  signal: AbortSignal,
): Promise<{ url: string; headers: Record<string, string> }> {
  const { createServer } = await import("node:http");
  const authorization = `Bearer ${randomBytes(32).toString("hex")}`;
  let session: string | undefined;

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (!matchesSecret(request.headers.authorization, authorization)) return response.writeHead(403).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = await readMessage(request);
    if (!message) return response.writeHead(400).end();
    if (session === undefined && message.method === "initialize") {
      session = randomBytes(32).toString("hex");
    } else if (!session || !matchesSecret(request.headers["mcp-session-id"], session)) {
      return response.writeHead(403).end();
    }
    if (message.id === undefined) return response.writeHead(202).end();

    // The answer is an event stream with keep-alive comments, since clients give up on a plain response after a minute.
    response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": session }).flushHeaders();
    const timer = setInterval(() => response.write(":\n\n"), keepAliveMs);
    response.on("close", () => clearInterval(timer));
    const answer = await bridge(message);
    clearInterval(timer);
    return response.end(answer && `event: message\ndata: ${JSON.stringify(answer)}\n\n`);
  }

  signal.throwIfAborted();
  const server = createServer((request, response) => {
    respond(request, response).catch(() => response.destroy());
  });
  signal.addEventListener("abort", () => server.closeAllConnections(), { once: true });
  await once(server.listen({ port: 0, host: "127.0.0.1", signal }), "listening", { signal });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`, headers: { authorization } };
}

async function readMessage(request: IncomingMessage): Promise<JsonObject | undefined> {
  let body = "";
  for await (const chunk of request.setEncoding("utf8")) {
    body += chunk;
    if (body.length > maxRequestLength) return undefined;
  }
  return parseObject(body);
}

function matchesSecret(given: unknown, secret: string): boolean {
  const actual = Buffer.from(String(given));
  const expected = Buffer.from(secret);
  return actual.length === expected.length && timingSafeEqual(actual, expected);
}
