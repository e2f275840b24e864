import { createMcpHandler, type McpHttpHandler } from "@modelcontextprotocol/server";
import { ReinsError } from "@reins/core";
import type { OpenRun } from "@reins/host";
import { listenOnLoopback } from "../listen.ts";
import { readJson } from "../read-json.ts";
import { chooseToken, requireToken } from "../token.ts";
import { createMcpServer } from "./protocol.ts";
import type { McpOptions, McpService } from "./types.ts";

const maxBodyBytes = 4 * 1024 * 1024;

export async function serveOverHttp(
  openRun: () => Promise<OpenRun>,
  options: NonNullable<McpOptions["http"]>,
): Promise<McpService> {
  const token = chooseToken(options.token);
  const handlerReady = Promise.withResolvers<McpHttpHandler>();

  async function handle(request: Request): Promise<Response> {
    requireToken(request, token);
    if (new URL(request.url).pathname !== "/mcp") throw new ReinsError("NOT_FOUND", "MCP is served at /mcp.");
    const handler = await handlerReady.promise;
    const parsedBody = await readJson(request, maxBodyBytes);
    // The body has been read, so the SDK gets a request without one.
    const { url, method, headers, signal } = request;
    return handler.fetch(new Request(url, { method, headers, signal }), { parsedBody });
  }

  // Listen before opening the run, so that a port in use leaves no run behind.
  const listener = await listenOnLoopback(options.port ?? 0, handle);
  const run = await openRun().catch(async (error) => {
    await listener.close();
    throw error;
  });
  const handler = createMcpHandler(() => createMcpServer(run));
  handlerReady.resolve(handler);

  const close = (): Promise<void> => handler.close().finally(listener.close);
  return {
    run,
    http: { url: `${listener.url}/mcp`, token },
    closed: run.result().then(close, close),
  };
}
