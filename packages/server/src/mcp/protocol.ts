import { type CallToolResult, Server, type Tool } from "@modelcontextprotocol/server";
import { isJsonObject, type Json } from "@reins/core";
import type { CallReply, OpenRun } from "@reins/host";

const instructions = `Every call is checked against this host's policy, and recorded.
A call that needs a person's approval returns APPROVAL_REQUIRED with an approval id. Tell the user the id, and repeat exactly the same call once they have answered.`;

/**
 * An MCP server for the run's tools. It uses the SDK's low-level `Server`, which does not validate arguments: the
 * engine does, so that a refused call appears in the trace.
 */
export function createMcpServer(run: OpenRun): Server {
  const server = new Server({ name: "reins", version: "1" }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler("tools/list", () => ({ tools: run.tools.map(toMcpTool) }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    // The cast is safe, since the arguments were parsed from JSON.
    const reply = await run.call(params.name, params.arguments as Json | undefined);
    return toMcpResult(reply);
  });
  return server;
}

function toMcpTool({ name, description, inputSchema, kind, irreversible }: OpenRun["tools"][number]): Tool {
  const readOnlyHint = kind === "read" || (kind === "compute" && name !== "run_code");
  const annotations = { readOnlyHint, ...(irreversible && { destructiveHint: true }) };
  return { name, description, inputSchema: { ...inputSchema, type: "object" }, annotations };
}

function toMcpResult({ output = null, shown = output, error, approvals, media = [], logs }: CallReply): CallToolResult {
  const consoleOutput = logs ? [textBlock(`Console:\n${logs.join("\n")}`)] : [];
  if (error) {
    const message = [`${error.code}: ${error.message}`, error.hint].filter(Boolean).join("\n");
    return {
      isError: true,
      content: [textBlock(message), ...consoleOutput],
      structuredContent: { error, ...(approvals && { approvals }) },
    };
  }

  const mediaBlocks = media.map(({ type, data, mediaType }) =>
    type === "image" && data !== undefined
      ? ({ type, data, mimeType: mediaType ?? "image/png" } as const)
      : textBlock(`[${mediaType} content, not shown]`),
  );
  return {
    content: [textBlock(typeof shown === "string" ? shown : JSON.stringify(shown)), ...mediaBlocks, ...consoleOutput],
    ...(isJsonObject(output) && { structuredContent: output }),
  };
}

function textBlock(content: string): { type: "text"; text: string } {
  return { type: "text", text: content };
}
