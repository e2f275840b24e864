import { isJsonObject, type Json, type JsonObject } from "@reins/core";
import { usableSchema } from "./schema.ts";

/** A tool of a server, with only what Reins can use of it. */
export interface RemoteTool {
  name: string;
  description: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
}

export interface ToolList {
  tools: Map<string, RemoteTool>;
  /** Each text follows the words `The MCP server "name"`. `tool` is absent for an entry with no name. */
  warnings: { tool?: string; text: string }[];
}

const maxPathsShown = 5;

/** Reads each entry of a tool list by itself, so that an invalid one does not affect the others. */
export function readTools(entries: Json[]): ToolList {
  const tools: ToolList["tools"] = new Map();
  const warnings: ToolList["warnings"] = [];
  for (const entry of entries) {
    if (!isJsonObject(entry) || typeof entry.name !== "string" || entry.name === "") {
      warnings.push({ text: "lists a tool with no name, which is left out" });
      continue;
    }
    const { name } = entry;
    const report = (warning: string): void => {
      warnings.push({ tool: name, text: `lists the tool ${quote(name)} ${warning}` });
    };
    const tool = readTool(name, entry, report);
    if (!tool) continue;
    if (tools.has(name)) report("more than once, and the last is used");
    tools.set(name, tool);
  }
  return { tools, warnings };
}

function readTool(name: string, entry: JsonObject, report: (warning: string) => void): RemoteTool | undefined {
  function usable(schema: JsonObject, side: "input" | "output"): JsonObject {
    const { schema: cleaned, dropped } = usableSchema(schema);
    if (dropped.length > 0) {
      const more = dropped.length > maxPathsShown ? ` and ${dropped.length - maxPathsShown} more` : "";
      const places = dropped.slice(0, maxPathsShown).map(quote).join(", ");
      report(`with invalid parts in its ${side} schema, which are ignored: ${places}${more}`);
    }
    return cleaned;
  }

  const declared = entry.inputSchema ?? {};
  const input = isJsonObject(declared) ? usable(declared, "input") : undefined;
  // A call's arguments are always an object, so a schema that names no type means that.
  if (!input || ![input.type ?? "object"].flat().includes("object")) {
    report("with an input schema that does not describe an object, so it is left out");
    return undefined;
  }
  const tool: RemoteTool = {
    name,
    description: [entry.description, entry.title].find((text) => typeof text === "string") ?? "",
    inputSchema: { properties: {}, ...input, type: "object" },
  };
  const output = entry.outputSchema ?? undefined;
  if (isJsonObject(output)) tool.outputSchema = usable(output, "output");
  else if (output !== undefined) report("with an output schema that is not an object, which is ignored");
  return tool;
}

/** A server's text, short and with its control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text);
}
