import { type ConnectionConfig, didYouMean, isJsonObject, ReinsError, type Tool } from "@reins/core";
import { qualifiedName } from "./qualified-name.ts";
import type { ReconnectingClient } from "./reconnecting-client.ts";
import { type RemoteTool, readTools } from "./remote-tool.ts";
import { type ResourceTool, resourceTools } from "./resources.ts";
import { toolOutput } from "./result.ts";
import { type ConnectionSetup, describeServer, type Server, withoutSecrets } from "./setup.ts";
import type { ToolList } from "./tool-list.ts";

export interface Connection {
  tools: (Tool & { remoteName: string })[];
  /** The name of every tool that the server lists, including those that the connection's settings filter out. */
  listed: string[];
  /** Problems in the server's list, and names in `tools` or `readTools` that it does not offer. */
  warnings: string[];
  /** Replaces `tools` and `warnings` if the server's list has changed. Tools taken earlier stay as they were. */
  refresh(): Promise<void>;
  close(): Promise<void>;
}

/** Starts or reaches an MCP server and lists its tools. `config` is already expanded, with any `file` resolved. */
export async function connect(name: string, config: ConnectionConfig, setup: ConnectionSetup): Promise<Connection> {
  const server = describeServer(name, config, setup);
  // The MCP SDK is loaded only when a server is used.
  const { openReconnectingClient } = await import("./reconnecting-client.ts");
  const client = await openReconnectingClient(server);
  let list = await client.list();
  const connection: Connection = {
    ...offeredTools(server, client, list),
    async refresh() {
      const latest = await client.list();
      if (latest !== list) Object.assign(connection, offeredTools(server, client, latest));
      list = latest;
    },
    close: client.close,
  };
  return connection;
}

/** Filters a server's list by the connection's `tools`, `readTools` and `mode`. */
function offeredTools(
  server: Server,
  client: ReconnectingClient,
  list: ToolList,
): Pick<Connection, "tools" | "listed" | "warnings"> {
  const { name, config } = server;
  const { tools: listed, warnings } = readTools(list.entries);
  if (config.resources && !client.hasResources()) warnings.push({ text: "declares no resources" });
  for (const tool of config.resources && client.hasResources() ? resourceTools(server, client) : []) {
    if (!listed.has(tool.name)) listed.set(tool.name, tool);
    else warnings.push({ tool: tool.name, text: `has its own tool "${tool.name}", which is used in place of Reins's` });
  }

  function isWanted(tool: string): boolean {
    if (config.tools && !config.tools.includes(tool)) return false;
    return config.mode !== "read" || isReadOnly(server, listed.get(tool) ?? { name: tool });
  }

  const tools = [...listed.values()]
    .filter((remote) => isWanted(remote.name))
    .map((remote) => asTool(server, client, remote));

  const toolWarnings = warnings.filter(({ tool }) => tool === undefined || isWanted(tool)).map(({ text }) => text);
  const serverWarnings = [...list.warnings, ...toolWarnings].map((warning) =>
    withoutSecrets(server, `The MCP server "${name}" ${warning}.`),
  );
  const absent = [...(config.tools ?? []), ...(config.readTools ?? [])]
    .filter((wanted) => !listed.has(wanted))
    .map((wanted) =>
      `The connection "${name}" has no tool "${wanted}". ${didYouMean(wanted, listed.keys()) ?? ""}`.trim(),
    );
  return { tools, listed: [...listed.keys()], warnings: [...new Set([...serverWarnings, ...absent])] };
}

/** The server's own `readOnlyHint` is not trusted. */
function isReadOnly({ config }: Server, tool: { name: string } | ResourceTool): boolean {
  return "run" in tool || (config.readTools?.includes(tool.name) ?? false);
}

function asTool(
  server: Server,
  client: ReconnectingClient,
  remote: RemoteTool | ResourceTool,
): Tool & { remoteName: string } {
  const { name, config } = server;
  const isRead = isReadOnly(server, remote);
  const { description, inputSchema, outputSchema } = remote;
  return {
    id: `${name}__${remote.name}`,
    name: qualifiedName(name, remote.name),
    remoteName: remote.name,
    description,
    inputSchema,
    ...(outputSchema && { outputSchema }),
    source: "mcp",
    realm: name,
    kind: isRead ? "read" : "write",
    risk: "low",
    irreversible: false,
    recovery: isRead ? "retry" : "ask",
    timeoutMs: () => config.toolTimeoutMs,
    async run(input, context) {
      if (!isJsonObject(input)) {
        throw new ReinsError("INVALID_ARGUMENTS", `The arguments of ${remote.name} must be an object.`, {
          hint: "Pass {} if it takes none.",
        });
      }
      if ("run" in remote) return remote.run(input, context);
      return toolOutput(server, remote.name, await client.call(remote, input, context));
    },
  };
}
