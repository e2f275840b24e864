// A server's resources, as two tools that only read.
import { isUtf8 } from "node:buffer";
import { hasCode, isJsonObject, type Json, type JsonObject, type ToolOutput } from "@reins/core";
import type { Caller } from "./questions.ts";
import type { ReconnectingClient } from "./reconnecting-client.ts";
import type { RemoteTool } from "./remote-tool.ts";
import { toolOutput } from "./result.ts";
import type { Server } from "./setup.ts";

export interface ResourceTool extends RemoteTool {
  run(input: JsonObject, caller: Caller): Promise<ToolOutput>;
}

const shownFields = ["uri", "uriTemplate", "name", "title", "description", "mimeType", "size"];
const textTypes = /^text\/|[/+](json|xml|yaml)\s*(;|$)/i;
const maxTemplatePages = 20;

export function resourceTools(server: Server, client: ReconnectingClient): ResourceTool[] {
  const list: ResourceTool = {
    name: "list_resources",
    description: `List the documents and data that ${server.name} has, and the templates of further URIs.`,
    inputSchema: {
      type: "object",
      properties: { cursor: { type: "string", description: "The nextCursor of the page before." } },
      additionalProperties: false,
    },
    async run({ cursor }, caller) {
      const params: JsonObject = cursor ? { cursor } : {};
      const { resources, nextCursor } = await client.read(list.name, { method: "resources/list", params }, caller);
      const output: JsonObject = { resources: entriesOf(resources) };
      if (!cursor) output.templates = await templates(caller);
      if (typeof nextCursor === "string" && nextCursor !== "") output.nextCursor = nextCursor;
      return { output };
    },
  };

  async function templates(caller: Caller): Promise<Json[]> {
    const found: Json[] = [];
    const followed = new Set<Json>();
    for (let params: JsonObject = {}; followed.size < maxTemplatePages; ) {
      const page = await client
        .read(list.name, { method: "resources/templates/list", params }, caller)
        // Many servers that have no templates do not know the request.
        .catch((error): JsonObject | Promise<never> => (hasCode(error, "TOOL_FAILED") ? {} : Promise.reject(error)));
      found.push(...entriesOf(page.resourceTemplates));
      if (!page.nextCursor || followed.has(page.nextCursor)) return found;
      followed.add(page.nextCursor);
      params = { cursor: page.nextCursor };
    }
    caller.warn?.(
      `The MCP server "${server.name}" lists over ${maxTemplatePages} pages of templates. The rest are left out.`,
    );
    return found;
  }

  const read: ResourceTool = {
    name: "read_resource",
    description: `Read a document or data of ${server.name}, by its URI.`,
    inputSchema: {
      type: "object",
      properties: { uri: { type: "string" } },
      required: ["uri"],
      additionalProperties: false,
    },
    async run({ uri = "" }, caller) {
      const { contents } = await client.read(read.name, { method: "resources/read", params: { uri } }, caller);
      const content = [contents ?? []].flat().map((resource) => ({ type: "resource", resource: decoded(resource) }));
      return toolOutput(server, read.name, { content });
    },
  };
  return [list, read];
}

/** A server that reads its files as bytes sends text as a blob too. */
function decoded(resource: Json): Json {
  if (!isJsonObject(resource) || typeof resource.blob !== "string") return resource;
  if (!textTypes.test(String(resource.mimeType))) return resource;
  const bytes = Buffer.from(resource.blob, "base64");
  return isUtf8(bytes) ? { text: bytes.toString() } : resource;
}

function entriesOf(listed: Json | undefined): Json[] {
  const isShown = ([key, value]: [string, Json]): boolean => shownFields.includes(key) && typeof value !== "object";
  return [listed]
    .flat()
    .filter(isJsonObject)
    .map((entry) => Object.fromEntries(Object.entries(entry).filter(isShown)));
}
