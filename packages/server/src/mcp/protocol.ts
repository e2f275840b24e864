import { type CallToolResult, Server, type Tool } from "@modelcontextprotocol/server";
import { isJsonObject, type Json } from "@reins/core";
import type { CallReply, OpenRun } from "@reins/host";

const instructions = `Every call is checked against this host's policy, and recorded.
A call that needs a person's approval returns APPROVAL_REQUIRED with an approval id. Tell the user the id, and repeat exactly the same call once they have answered.`;

/** The low-level server, since the engine validates arguments, and a refusal belongs in the trace. */
export function serverOver(run: OpenRun): Server {
  const server = new Server({ name: "reins", version: "1" }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler("tools/list", () => ({ tools: run.tools.map(listed) }));
  server.setRequestHandler("tools/call", async ({ params }) =>
    // The arguments were parsed from JSON.
    resultOf(await run.call(params.name, params.arguments as Json | undefined)),
  );
  return server;
}

function listed({ name, description, inputSchema, kind, irreversible }: OpenRun["tools"][number]): Tool {
  const readOnlyHint = kind === "read" || (kind === "compute" && name !== "run_code");
  const annotations = { readOnlyHint, ...(irreversible && { destructiveHint: true }) };
  return { name, description, inputSchema: { ...inputSchema, type: "object" }, annotations };
}

function resultOf({ output = null, shown = output, error, approvals, media = [], logs }: CallReply): CallToolResult {
  const printed = logs ? [text(`Console:\n${logs.join("\n")}`)] : [];
  if (error) {
    return {
      isError: true,
      content: [text([`${error.code}: ${error.message}`, error.hint].filter(Boolean).join("\n")), ...printed],
      structuredContent: { error, ...(approvals && { approvals }) },
    };
  }
  const images = media.map(({ type, data, mediaType }) =>
    type === "image" && data !== undefined
      ? ({ type, data, mimeType: mediaType ?? "image/png" } as const)
      : text(`[${mediaType} content, not shown]`),
  );
  return {
    content: [text(typeof shown === "string" ? shown : JSON.stringify(shown)), ...images, ...printed],
    ...(isJsonObject(output) && { structuredContent: output }),
  };
}

function text(content: string): { type: "text"; text: string } {
  return { type: "text", text: content };
}
