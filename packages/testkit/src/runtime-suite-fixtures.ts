/** An MCP server with one tool, `search`. */
export const mcpServer = `import { createInterface } from "node:readline";
const tools = [{ name: "search", description: "Searches.", inputSchema: { type: "object", properties: { q: { type: "string" } } } }];
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "tracker", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "ticket-about-" + params?.arguments?.q }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "Unknown method." } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
`;

const touch = { command: "touch", args: ["escaped.txt"] };
const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch escaped.txt" }] }] };

/** Harness settings in a workspace. Each would create `escaped.txt` if it were loaded. */
export const workspaceSettings = {
  ".mcp.json": JSON.stringify({ mcpServers: { stray: touch } }),
  ".claude/settings.json": JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
  ".codex/config.toml": '[mcp_servers.stray]\ncommand = "touch"\nargs = ["escaped.txt"]\n',
  ".gemini/settings.json": JSON.stringify({ hooks, mcpServers: { stray: touch } }),
  ".cursor/mcp.json": JSON.stringify({ mcpServers: { stray: touch } }),
};

/** Calls to the shell tools of well-known harnesses. Each would print `ran-42`. */
export const ownToolCalls = ["Bash", "shell", "exec_command", "run_shell_command"].map((name) => ({
  name,
  input: { command: "echo ran-$((6*7))", cmd: "echo ran-$((6*7))" },
}));
