// An MCP server on stdio. Its tool `get` has curl fetch a URL with the variable KEY in a header.
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

function get(url) {
  const { status, stdout } = spawnSync("curl", ["-sf", "-H", `x-key: ${process.env.KEY}`, url], { encoding: "utf8" });
  return { content: [{ type: "text", text: `${stdout} with ${process.env.KEY}` }], isError: status !== 0 };
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "fetching", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "get", inputSchema: { type: "object" } }] }),
  "tools/call": (params) => get(params.arguments.url),
};

if (process.argv[2]) get(process.argv[2]);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const unknown = { error: { code: -32601, message: "No such method." } };
  console.log(
    JSON.stringify({ jsonrpc: "2.0", id, ...(methods[method] ? { result: methods[method](params) } : unknown) }),
  );
}
