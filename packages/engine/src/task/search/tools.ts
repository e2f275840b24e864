// A task with many tools gets a search in their place. Its model's list of tools then never changes, which keeps the
// provider's cache, and suits a harness, whose tools are fixed when it starts.

import { isJsonObject, type Json, type JsonObject, type ToolCall } from "@reins/core";
import { codeTool } from "../../call/program.ts";
import { type AnyTool, type EngineTool, engineTool, type Toolset, toolsetOf } from "../../call/toolset.ts";
import type { Frame } from "../../context/frame.ts";
import { keys } from "../../journal/keys.ts";
import { bytesOf } from "../../journal/plain.ts";
import type { Variables } from "../../language/variables.ts";
import { createRanking } from "./rank.ts";

const defaultMatches = 5;
const maxMatches = 20;
const maxOtherNames = 20;
const maxSourcesNamed = 50;

/** The host's own tools, delegates and questions are few, and always listed. */
function isSearchable({ source }: AnyTool): boolean {
  return source === "mcp" || source === "action";
}

/** A task that has begun goes on as it began, whatever the limit or the number of tools is now. */
export function usesSearch({ run, scope }: Frame, granted: Toolset): boolean {
  const started = scope.recorded(keys.task);
  if (started?.type === "task.started") return started.toolSearch === true;
  return granted.visible.filter(isSearchable).length > run.services.limits.maxListedTools;
}

/** The model finds a tool with `search_tools`, and calls it through `call_tool`. */
export function withSearch(frame: Frame, granted: Toolset): Toolset {
  const call = forwardingTool(granted);
  const search = searchTool(granted, `Call one with ${call.name}.`, (found) => ({
    tools: found.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  }));
  return {
    ...toolsetOf(frame, [...granted.all, search, call]),
    listed: [...granted.visible.filter((tool) => !isSearchable(tool)), search, call],
    forwarder: call.name,
  };
}

/** In code mode, `run_code` declares only the listed tools, and `search_tools` gives the declarations of the others. */
export async function withSearchInCode(frame: Frame, granted: Toolset, variables: Variables): Promise<Toolset> {
  const isolate = await frame.run.services.calls.isolate();
  const search = searchTool(granted, "Call one in run_code, as a member of `sdk`.", (found) => ({
    declarations: isolate.declarations(granted.visible, { only: found.map(({ name }) => name), sdkAlone: true }),
  }));
  const only = granted.visible.filter((tool) => !isSearchable(tool)).map(({ name }) => name);
  const code = await codeTool(frame, granted, variables, { only, search: search.name });
  return toolsetOf(frame, [code, search]);
}

/** The call that a model means. From here on, nothing but `via` tells it from one that was made directly. */
export function meantCall({ forwarder }: Toolset, call: ToolCall): { call: ToolCall; via?: string } {
  if (call.name !== forwarder || call.unparsed !== undefined || !isJsonObject(call.input)) return { call };
  const { name, input = {}, ...strays } = call.input;
  // Arguments beside `input` must not be dropped. The forwarding tool's schema refuses them.
  if (typeof name !== "string" || name === forwarder || Object.keys(strays).length > 0) return { call };
  return { call: { id: call.id, name, input: objectIfText(input) }, via: forwarder };
}

/** Some models write an object of no fixed shape as JSON text. */
function objectIfText(input: Json): Json {
  if (typeof input !== "string") return input;
  try {
    const parsed: Json = JSON.parse(input);
    return isJsonObject(parsed) ? parsed : input;
  } catch {
    return input;
  }
}

function freeName(granted: Toolset, name: string): string {
  return granted.find(name) ? freeName(granted, `reins_${name}`) : name;
}

function forwardingTool(granted: Toolset): EngineTool {
  const name = freeName(granted, "call_tool");
  return engineTool({
    name,
    description: "Call a tool that a search has found.",
    inputSchema: {
      type: "object",
      properties: {
        name: { type: "string", description: "The tool's name." },
        input: { type: "object", additionalProperties: true, description: "Its arguments, fitting its inputSchema." },
      },
      required: ["name"],
      additionalProperties: false,
    },
    // Every other valid call has been forwarded before it gets here.
    perform: async () => ({ error: { code: "INVALID_ARGUMENTS", message: `${name} cannot call itself.` } }),
  });
}

function searchTool(granted: Toolset, howToCall: string, describe: (found: AnyTool[]) => JsonObject): EngineTool {
  const searchable = granted.visible.filter(isSearchable);
  const prefixes = searchable.map(({ name, realm }) => (name.includes("__") ? name.split("__")[0] : realm));
  const sources = [...new Set(prefixes)].sort().slice(0, maxSourcesNamed).join(", ");
  let rank: ((query: string) => AnyTool[]) | undefined;

  const search = engineTool({
    name: freeName(granted, "search_tools"),
    description:
      `Find more tools. You have many that are not listed, from: ${sources}. ` +
      `Search before you conclude that something cannot be done. ${howToCall}`,
    inputSchema: {
      type: "object",
      properties: {
        query: { type: "string", description: "Keywords for the action and its object, or a tool's exact name." },
        limit: { type: "integer", minimum: 1, maximum: maxMatches, description: `${defaultMatches} by default.` },
      },
      required: ["query"],
    },
    async perform({ run }, input) {
      const { query, limit = defaultMatches } = input as { query: string; limit?: number };
      rank ??= createRanking(searchable);
      const matches = rank(query);
      if (matches.length === 0) return { output: `No tool matches. Try other words, or one of: ${sources}.` };

      // A schema is of no use in part, so fewer are given rather than a result that is cut.
      for (let count = Math.min(limit, matches.length); ; count--) {
        const otherMatches = matches.slice(count, count + maxOtherNames).map(({ name }) => name);
        const output = { ...describe(matches.slice(0, count)), otherMatches };
        if (count === 1 || bytesOf(output) <= run.services.limits.maxToolOutputBytes) {
          return { output };
        }
      }
    },
  });
  // Rules know the search by this realm, whatever name it had to take.
  return { ...search, realm: "reins:search" };
}
