import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Host, OpenRun } from "@reins/host";
import { createMcpServer } from "./protocol.ts";
import type { McpOptions, McpService } from "./types.ts";

export type { McpOptions, McpService };

/** Serves the governed tools that a principal may see, and `run_code`, as one run. */
export async function serveMcp(host: Host, { http, ...options }: McpOptions = {}): Promise<McpService> {
  const openRun = (): Promise<OpenRun> => host.openRun({ name: "mcp", ...options });
  if (!http) return serveOverStdio(await openRun());

  // Loaded here, so that a server on standard input and output does not load the HTTP libraries.
  const { serveOverHttp } = await import("./over-http.ts");
  return serveOverHttp(openRun, http);
}

function serveOverStdio(run: OpenRun): McpService {
  // The transport closes itself when the client leaves. The SDK takes its only `onclose` callback, hence the subclass.
  class Transport extends StdioServerTransport {
    override close(): Promise<void> {
      run.close().catch(() => {});
      return super.close();
    }
  }
  const { close } = serveStdio(() => createMcpServer(run), { transport: new Transport() });
  return { run, closed: run.result().then(close, close) };
}
