import type { Tool as RemoteTool } from "@modelcontextprotocol/client";
import { type ConnectionConfig, didYouMean, isJsonObject, ReinsError, type Tool } from "@reins/core";
import type { Link } from "./link.ts";
import { qualifiedName } from "./qualified-name.ts";
import { toolOutput } from "./result.ts";
import { type ConnectionSetup, describeServer, type Server } from "./setup.ts";

export interface Connection {
  tools: (Tool & { remoteName: string })[];
  /** Names in `tools` or `readTools` that the server does not offer. */
  warnings: string[];
  close(): Promise<void>;
}

/** Starts or reaches an MCP server and lists its tools. `config` is already expanded, with any `file` resolved. */
export async function connect(name: string, config: ConnectionConfig, setup: ConnectionSetup): Promise<Connection> {
  const server = describeServer(name, config, setup);
  const link = await (await import("./link.ts")).openLink(server);
  const listed = new Map(link.tools.map((remote) => [remote.name, remote]));
  const tools = [...listed.values()]
    .filter((remote) => config.tools?.includes(remote.name) ?? true)
    .map((remote) => asTool(server, link, remote))
    .filter((tool) => config.mode !== "read" || tool.kind === "read");
  const warnings = [...new Set([...(config.tools ?? []), ...(config.readTools ?? [])])]
    .filter((wanted) => !listed.has(wanted))
    .map((wanted) =>
      `The connection "${name}" has no tool "${wanted}". ${didYouMean(wanted, listed.keys()) ?? ""}`.trim(),
    );
  return { tools, warnings, close: link.close };
}

function asTool(server: Server, link: Link, remote: RemoteTool): Tool & { remoteName: string } {
  const { name, config } = server;
  // The server's annotations are its own claims, so they are not read.
  const onlyReads = config.readTools?.includes(remote.name) ?? false;
  const inputSchema: unknown = { properties: {}, ...remote.inputSchema };
  const outputSchema: unknown = remote.outputSchema;
  return {
    id: `${name}__${remote.name}`,
    name: qualifiedName(name, remote.name),
    remoteName: remote.name,
    description: remote.description ?? remote.title ?? "",
    inputSchema: isJsonObject(inputSchema) ? inputSchema : {},
    ...(isJsonObject(outputSchema) && { outputSchema }),
    source: "mcp",
    realm: name,
    kind: onlyReads ? "read" : "write",
    risk: "low",
    irreversible: false,
    recovery: onlyReads ? "retry" : "ask",
    timeoutMs: () => config.toolTimeoutMs,
    async run(input, { signal }) {
      if (!isJsonObject(input)) {
        throw new ReinsError("INVALID_ARGUMENTS", `The arguments of ${remote.name} must be an object.`, {
          hint: "Pass {} if it takes none.",
        });
      }
      return toolOutput(server, remote.name, await link.call(remote.name, input, signal));
    },
  };
}
