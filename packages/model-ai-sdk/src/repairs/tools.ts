import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject, type ModelRequest, type ToolDefinition } from "@reins/core";
import type { OutgoingRequest } from "../target.ts";

// Repairs to the tools on offer.

const maxDescriptionLength = 1024;
const maxSchemaDepth = 5;
/** What Anthropic takes as the name of a property. */
const acceptedKey = /^[\w.-]{1,64}$/;
const jsonTypes = ["string", "number", "integer", "boolean", "array", "object"];

/** OpenAI names the tool, and Anthropic and Google give its place in the list. */
export function refusedToolName({ tools }: ModelRequest, evidence: string): string | undefined {
  const named = /function \W{1,2}([\w-]+)/.exec(evidence)?.[1];
  const index = /function_?declarations\W+(\d+)/i.exec(evidence)?.[1] ?? /tools\W+(\d+)/.exec(evidence)?.[1];
  return (tools.find(({ name }) => name === named) ?? tools[Number(index)])?.name;
}

/** The whole schema moves to the description, so the model still knows all that a call must keep to. */
export function withPlainSchemas(request: ModelRequest, chosen: (tool: ToolDefinition) => boolean): ModelRequest {
  const tools = request.tools.map((tool) => {
    if (!chosen(tool)) return tool;
    const inputSchema = plainSchema({ ...tool.inputSchema, type: "object" }, 0);
    if (isDeepStrictEqual(inputSchema, tool.inputSchema)) return tool;
    const description = `${tool.description}\nThe arguments must fit this JSON Schema: ${JSON.stringify(tool.inputSchema)}`;
    return { ...tool, description, inputSchema };
  });
  return { ...request, tools };
}

/** Keeps only the few keywords that every provider takes. The result allows every value that the real schema allows. */
export function plainSchema(schema: Json | undefined, depth: number): JsonObject {
  if (!isJsonObject(schema) || depth > maxSchemaDepth) return {};
  const plain: JsonObject = {};
  if (typeof schema.description === "string") plain.description = schema.description;
  const type = jsonTypes.find((known) => known === schema.type);
  if (!type) return plain;

  plain.type = type;
  const choices = schema.enum;
  const isTextEnum = Array.isArray(choices) && choices.every((value) => value && typeof value === "string");
  if (type === "string" && isTextEnum) plain.enum = choices;
  if (type === "array") plain.items = schema.prefixItems ? {} : plainSchema(schema.items, depth + 1);
  if (type === "object") {
    const given = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
    const accepted = given.filter(([key]) => acceptedKey.test(key));
    const listed = Array.isArray(schema.required) ? schema.required : [];
    const required = accepted.map(([key]) => key).filter((key) => listed.includes(key));
    plain.properties = Object.fromEntries(accepted.map(([key, value]) => [key, plainSchema(value, depth + 1)]));
    if (required.length > 0) plain.required = required;
  }
  return plain;
}

export function withShortDescriptions(outgoing: OutgoingRequest): OutgoingRequest {
  const tools = outgoing.options.tools?.map((tool) =>
    tool.type === "function"
      ? { ...tool, description: tool.description?.slice(0, maxDescriptionLength).toWellFormed() }
      : tool,
  );
  return { ...outgoing, options: { ...outgoing.options, tools } };
}
