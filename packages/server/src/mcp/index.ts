import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { createMcpHandler, type McpHttpHandler } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { ReinsError } from "@reins/core";
import type { Host, OpenRun, OpenRunOptions } from "@reins/host";
import { chooseToken, largestBody, listenOnLoopback, readJson, requireToken } from "../guard.ts";
import { serverOver } from "./protocol.ts";

export interface McpOptions extends OpenRunOptions {
  /** Serves on 127.0.0.1 in place of standard input and output. By default the port is free and the token random. */
  http?: { port?: number; token?: string };
}

export interface McpService {
  /** The server lasts as long as this run is open, so `run.close()` stops it. */
  run: OpenRun;
  http?: { url: string; token: string };
  /** Resolves once the run has stopped and the server with it. */
  closed: Promise<void>;
}

/** Serves the governed tools that a principal may see, and `run_code`, as one run. */
export async function serveMcp(host: Host, { http, ...options }: McpOptions = {}): Promise<McpService> {
  const open = (): Promise<OpenRun> => host.openRun({ name: "mcp", ...options });
  return http ? overHttp(open, http.port ?? 0, chooseToken(http.token)) : overStdio(await open());
}

function overStdio(run: OpenRun): McpService {
  // The transport closes itself when the client leaves, and its one callback for that is the SDK's own.
  class Transport extends StdioServerTransport {
    override close(): Promise<void> {
      run.close().catch(() => {});
      return super.close();
    }
  }
  const { close } = serveStdio(() => serverOver(run), { transport: new Transport() });
  return { run, closed: run.result().then(close, close) };
}

async function overHttp(open: () => Promise<OpenRun>, port: number, token: string): Promise<McpService> {
  const ready = Promise.withResolvers<McpHttpHandler>();
  // The port comes first, so that one in use leaves no run behind.
  const listener = await listenOnLoopback(port, async (request, response) => {
    requireToken(request, token);
    if (request.url?.split("?")[0] !== "/mcp") throw new ReinsError("NOT_FOUND", "MCP is served at /mcp.");
    await relay(await ready.promise, request, response);
  });
  const run = await open().catch(async (error) => {
    await listener.close();
    throw error;
  });
  const handler = createMcpHandler(() => serverOver(run));
  ready.resolve(handler);
  const close = (): Promise<void> => handler.close().finally(listener.close);
  return { run, http: { url: `${listener.url}/mcp`, token }, closed: run.result().then(close, close) };
}

async function relay(handler: McpHttpHandler, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const parsedBody = await readJson(request, 4 * largestBody);
  const left = new AbortController();
  response.on("close", () => left.abort());
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const asked = new Request(`http://${request.headers.host}/mcp`, {
    method: request.method,
    headers,
    signal: left.signal,
  });
  const reply = await handler.fetch(asked, { parsedBody });
  response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
  await pipeline(reply.body ?? [], response);
}
