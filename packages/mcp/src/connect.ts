import { type ConnectionConfig, didYouMean, isJsonObject, ReinsError, type Tool } from "@reins/core";
import type { Link } from "./link.ts";
import { qualifiedName } from "./qualified-name.ts";
import { type RemoteTool, readTools } from "./remote-tool.ts";
import { toolOutput } from "./result.ts";
import { type ConnectionSetup, describeServer, type Server, withoutSecrets } from "./setup.ts";
import type { ToolList } from "./tool-list.ts";

export interface Connection {
  tools: (Tool & { remoteName: string })[];
  /** The name of every tool that the server lists, whatever the connection's settings leave of them. */
  listed: string[];
  /** What was odd in the server's list, and names in `tools` or `readTools` that it does not offer. */
  warnings: string[];
  /** Replaces `tools` and `warnings` if the server's list has changed. Tools taken earlier stay as they were. */
  refresh(): Promise<void>;
  close(): Promise<void>;
}

/** Starts or reaches an MCP server and lists its tools. `config` is already expanded, with any `file` resolved. */
export async function connect(name: string, config: ConnectionConfig, setup: ConnectionSetup): Promise<Connection> {
  const server = describeServer(name, config, setup);
  const link = await (await import("./link.ts")).openLink(server);
  let list = await link.list();
  const connection: Connection = {
    ...offered(server, link, list),
    async refresh() {
      const latest = await link.list();
      if (latest !== list) Object.assign(connection, offered(server, link, latest));
      list = latest;
    },
    close: link.close,
  };
  return connection;
}

/** What the connection's settings leave of a server's list. */
function offered(server: Server, link: Link, list: ToolList): Pick<Connection, "tools" | "listed" | "warnings"> {
  const { name, config } = server;
  const { tools: listed, faults } = readTools(list.entries);
  const isWanted = (tool: string): boolean =>
    (config.tools?.includes(tool) ?? true) && (config.mode !== "read" || (config.readTools?.includes(tool) ?? false));
  const tools = [...listed.values()]
    .filter((remote) => isWanted(remote.name))
    .map((remote) => asTool(server, link, remote));

  const toolFaults = faults.filter(({ tool }) => tool === undefined || isWanted(tool)).map(({ text }) => text);
  const oddities = [...list.faults, ...toolFaults].map((fault) =>
    withoutSecrets(server, `The MCP server "${name}" ${fault}.`),
  );
  const absent = [...(config.tools ?? []), ...(config.readTools ?? [])]
    .filter((wanted) => !listed.has(wanted))
    .map((wanted) =>
      `The connection "${name}" has no tool "${wanted}". ${didYouMean(wanted, listed.keys()) ?? ""}`.trim(),
    );
  return { tools, listed: [...listed.keys()], warnings: [...new Set([...oddities, ...absent])] };
}

function asTool(server: Server, link: Link, remote: RemoteTool): Tool & { remoteName: string } {
  const { name, config } = server;
  // The server's annotations are its own claims, so they are not read.
  const onlyReads = config.readTools?.includes(remote.name) ?? false;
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
      return toolOutput(server, remote.name, await link.call(remote, input, signal));
    },
  };
}
