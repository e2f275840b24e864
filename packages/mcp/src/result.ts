import type { CallToolResult } from "@modelcontextprotocol/client";
import { type Json, type MediaPart, ReinsError, type ToolOutput } from "@reins/core";
import { type Server, withoutSecrets } from "./setup.ts";

/** A provider refuses a whole request over an image of any other kind, or a larger one. */
const shownImages = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const longestImageData = 7_000_000;

/** The structured result if there is one, and otherwise the text. Images travel beside it as media. */
export function toolOutput(server: Server, tool: string, result: CallToolResult): ToolOutput {
  const texts: string[] = [];
  const media: MediaPart[] = [];

  function addBinary(data: string, mediaType = "binary"): void {
    if (shownImages.includes(mediaType) && data.length <= longestImageData)
      media.push({ type: "image", data, mediaType });
    else texts.push(`[${mediaType} content of ${Buffer.byteLength(data, "base64")} bytes, not shown]`);
  }

  for (const part of result.content ?? []) {
    if (part.type === "text") texts.push(part.text);
    else if (part.type === "resource_link") texts.push(`[${part.name}](${part.uri})`);
    else if (part.type !== "resource") addBinary(part.data, part.mimeType);
    else if ("text" in part.resource) texts.push(part.resource.text);
    else addBinary(part.resource.blob, part.resource.mimeType);
  }

  const text = texts.join("\n");
  // It was parsed from JSON.
  const structured = result.structuredContent as Json | undefined;
  if (result.isError) {
    const reason = withoutSecrets(server, text || JSON.stringify(structured) || "it gave no reason");
    throw new ReinsError("TOOL_FAILED", `${tool} of the MCP server "${server.name}" failed: ${reason}`);
  }
  return { output: structured ?? text, ...(media.length > 0 && { media }) };
}
