import type { McpServer } from "@agentclientprotocol/sdk";
import { ReinsError } from "@reins/core";
import type { OfferedServer } from "@reins/host";

/** The editor's MCP servers as the host takes them, by names that can be part of a tool's. */
export function offeredServersOf(servers: McpServer[]): Record<string, OfferedServer> {
  const offered = new Map<string, OfferedServer>();
  for (const server of servers) {
    const name = server.name.replace(/[^A-Za-z0-9-]+/g, "_").replace(/^_|_$/g, "") || "server";
    if (offered.has(name)) {
      throw new ReinsError(
        "INVALID_INPUT",
        `The editor offers two MCP servers whose tools would be named ${name}__….`,
        {
          hint: `Rename ${JSON.stringify(server.name)} in the editor's settings.`,
        },
      );
    }
    offered.set(name, settingsOf(server));
  }
  return Object.fromEntries(offered);
}

function settingsOf(server: McpServer): OfferedServer {
  if ("command" in server) return { command: server.command, args: server.args, env: recordOf(server.env) };
  const transport = server.type === "sse" ? "sse" : "streamable-http";
  return { url: server.url, transport, headers: recordOf(server.headers) };
}

function recordOf(pairs: { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}
