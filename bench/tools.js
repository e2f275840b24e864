// The first request of a task with many MCP tools, over Anthropic's protocol. The scripted model then uses the last tool.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createHost } from "../packages/host/dist/index.js";
import { startModelServer } from "../packages/testkit/dist/index.js";
import { figuresOf } from "./tokens.js";

const verbs = ["create", "list", "get", "update", "archive"];

function toolsOf(count) {
  return Array.from({ length: count }, (_, index) => ({
    name: `${verbs[index % verbs.length]}_kind${Math.floor(index / verbs.length)}`,
    description: `Does the action "${verbs[index % verbs.length]}" on a record, and returns the record as it is afterwards.`,
    inputSchema: {
      type: "object",
      properties: {
        id: { type: "string", description: "The record's id." },
        note: { type: "string", description: "Kept in the record's history." },
      },
      required: ["id"],
    },
  }));
}

const serverSource = (tools) => `
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} } },
    "tools/list": { tools: ${JSON.stringify(tools)} },
    "tools/call": { content: [{ type: "text", text: "Archived." }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
}`;

async function measure(file, count, limits) {
  const tools = toolsOf(count);
  const program = join(dirname(file), "server.mjs");
  writeFileSync(program, serverSource(tools));
  const wanted = tools.at(-1).name;
  const input = { id: "7" };
  const server = await startModelServer(({ tools: offered, results }) => {
    const last = results.at(-1);
    if (last?.output === "Archived.") return last.output;
    if (!offered.includes("search_tools")) return { calls: [{ name: `crm__${wanted}`, input }] };
    if (!last) return { calls: [{ name: "search_tools", input: { query: wanted.replace("_", " ") } }] };
    const found = typeof last.output === "string" ? JSON.parse(last.output) : last.output;
    return { calls: [{ name: "call_tool", input: { name: found.tools[0].name, input } }] };
  });
  process.env.SCRIPTED_KEY = "scripted";
  const host = await createHost({
    store: `sqlite:${file}`,
    workspace: dirname(file),
    limits,
    rules: [{ tool: `crm__${wanted}`, decision: "allow" }],
    connections: { crm: { command: process.execPath, args: [program] } },
    providers: { scripted: { type: "anthropic", baseUrl: server.url, apiKeyEnv: "SCRIPTED_KEY" } },
    models: { default: "scripted/claude-sonnet-4-5" },
  });
  const steps = [{ id: "ask", type: "prompt", prompt: "Archive record 7.", tools: ["crm__*"] }];
  const result = await (await host.run({ schemaVersion: "1.0", steps })).result();
  await host.close();
  return { output: result.output ?? JSON.stringify(result), ...figuresOf(server.requests.map(({ body }) => body)) };
}

export const searched = ({ file, size }) => measure(file, size, {});
export const listed = ({ file, size }) => measure(file, size, { maxListedTools: size });
export const twenty = ({ file }) => measure(file, 20, {});
