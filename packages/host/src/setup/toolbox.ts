// The tool registry: finds the built-in tools, Actions and MCP tools that a list of names and patterns asks for.

import {
  builtInTools,
  type Confinement,
  type ConnectionBinding,
  didYouMean,
  matchesWildcard,
  messageOf,
  type Permission,
  type Problem,
  ReinsError,
  type Sandbox,
  type Tool,
} from "@reins/core";
import type { ToolRequest } from "@reins/engine";
import { isNamed } from "@reins/engine";
import type { ToolsetSetup } from "@reins/tools";
import type { Connections } from "./connections.ts";
import { expand } from "./environment.ts";
import { lazy } from "./lazy.ts";
import type { Settings } from "./settings.ts";

export interface Toolbox {
  tools(request: ToolRequest): Promise<Tool[]>;
  /** The same, with built-in tools that work in another folder. */
  toolsIn(confinement: () => Promise<Confinement>): Toolbox["tools"];
  actions(): Promise<Tool[]>;
  /** Says why a name matches no tool. Gives nothing if it matches one, or might once a server is started. */
  unknown(name: string, connections: ConnectionBinding[][]): Promise<Pick<Problem, "message" | "hint"> | undefined>;
}

export function createToolbox(
  settings: Settings,
  parts: {
    connections: Connections;
    actions(): Promise<Tool[]>;
    maxOutputBytes: number;
    sandbox(): Promise<Sandbox>;
    confinement(): Promise<Confinement>;
  },
): Toolbox {
  const { config } = settings;
  const declared = new Map(Object.entries(config.connections ?? {}));
  const { actions } = parts;

  async function loadBuiltIns(setup: Pick<ToolsetSetup, "confinement" | "sandbox">): Promise<Tool[]> {
    const { builtInToolset } = await import("@reins/tools");
    const { apiKeyEnv, ...search } = config.web?.search ?? {};
    const provider = config.web?.search && {
      ...config.web.search,
      ...expand(search, "web.search"),
      apiKey: apiKeyEnv && process.env[apiKeyEnv],
    };
    return builtInToolset({
      ...setup,
      maxOutputBytes: parts.maxOutputBytes,
      environment: config.environment ?? [],
      web: { ...config.web, search: provider },
    });
  }

  async function loadBuiltInsUnder(permissions: Permission[], confinement: Confinement): Promise<Tool[]> {
    const { confineTools } = await import("../conventions/confine-tools.ts");
    const { files, shell } = confineTools({ confinement, sandbox: parts.sandbox }, permissions);
    const commandTool = (await loadBuiltIns(shell)).find(({ id }) => id === "shell");
    return (await loadBuiltIns(files)).map((tool) => (tool.id === commandTool?.id ? commandTool : tool));
  }

  /**
   * Maps each prefix of tool names to its connection. The first list of bindings, the manifest's own, may set aliases.
   */
  function prefixesOf([bindings = []]: ConnectionBinding[][]): Map<string, string> {
    const bound = new Set(bindings.map(({ ref }) => ref));
    const prefixes = new Map<string, string>();
    for (const name of declared.keys()) {
      if (!bound.has(name)) prefixes.set(name, name);
    }
    for (const { ref, alias } of bindings) prefixes.set(alias ?? ref, ref);
    return prefixes;
  }

  /** Whether a name or pattern could match some `<prefix>__<tool>`. */
  function couldNameToolOf(prefix: string, pattern: string): boolean {
    const [literalStart = ""] = pattern.split("*");
    const spellings = [`${prefix}__`, `${prefix.replace(/[^\w-]/g, "_")}__`];
    return spellings.some(
      (start) => literalStart.startsWith(start) || (pattern.includes("*") && start.startsWith(literalStart)),
    );
  }

  async function serverTools(request: ToolRequest, prefix: string, name: string): Promise<Tool[]> {
    const { names, connections, warn } = request;
    const wanted = names.filter((pattern) => couldNameToolOf(prefix, pattern));
    if (wanted.length === 0 || !declared.has(name)) return [];
    const bindings = connections.flat().filter(({ ref }) => ref === name);

    let tools: Tool[];
    try {
      tools = await parts.connections.tools(name, prefix, request);
    } catch (error) {
      if (declared.get(name)?.required || bindings.some(({ required }) => required)) throw error;
      const hint = ReinsError.is(error) && error.hint ? ` ${error.hint}` : "";
      warn(`Going on without the connection "${name}": ${messageOf(error)}${hint}`);
      return [];
    }

    // A tool's id starts with the connection's name, but a manifest writes its alias there.
    const asWritten = (tool: Tool): string => `${prefix}${tool.id.slice(name.length)}`;
    const matches = (pattern: string, tool: Tool): boolean =>
      matchesWildcard(pattern, tool.name) || matchesWildcard(pattern, asWritten(tool));

    const actionTools = await actions();
    const missing = wanted.find(
      (pattern) =>
        !pattern.includes("*") &&
        !tools.some((tool) => matches(pattern, tool)) &&
        !actionTools.some((tool) => isNamed(pattern, tool)),
    );
    if (missing === undefined) return tools.filter((tool) => wanted.some((pattern) => matches(pattern, tool)));

    throw new ReinsError("UNKNOWN_TOOL", `The connection "${name}" offers no tool "${missing}" here.`, {
      hint:
        didYouMean(missing, tools.map(asWritten)) ??
        "Check `mode`, `tools` and `readTools`, in the host and in the manifest.",
    });
  }

  function toolsIn(confinement: () => Promise<Confinement>): Toolbox["tools"] {
    const builtIns = lazy(async () => loadBuiltIns({ confinement: await confinement(), sandbox: parts.sandbox }));
    const builtInsUnder = async (permissions: Permission[] | undefined): Promise<Tool[]> =>
      permissions ? loadBuiltInsUnder(permissions, await confinement()) : builtIns();
    return async (request) => {
      const { names } = request;
      const wantsBuiltIn = builtInTools.some((tool) => names.some((pattern) => matchesWildcard(pattern, tool)));
      const builtIn = wantsBuiltIn ? await builtInsUnder(request.permissions) : [];
      const local = [...builtIn, ...(await actions())].filter((tool) => names.some((name) => isNamed(name, tool)));

      const prefixes = [...prefixesOf(request.connections)];
      const byServer = await Promise.all(prefixes.map(([prefix, name]) => serverTools(request, prefix, name)));
      return [...local, ...byServer.flat()];
    };
  }

  return {
    actions,
    toolsIn,
    tools: toolsIn(parts.confinement),
    async unknown(name, connections) {
      const actionNames = (await actions()).flatMap((tool) => [tool.id, tool.name]);
      const localNames = [...builtInTools, ...actionNames];
      if (localNames.some((known) => matchesWildcard(name, known))) return undefined;

      const prefixes = [...prefixesOf(connections).keys()];
      if (prefixes.some((prefix) => couldNameToolOf(prefix, name))) return undefined;
      return { message: `The host has no tool "${name}".`, hint: unknownToolHint(name, localNames, prefixes) };
    },
  };
}

function unknownToolHint(name: string, localNames: string[], prefixes: string[]): string {
  const [firstPart = ""] = name.split(/[.:/]/);
  if (prefixes.includes(firstPart)) {
    return `A connection's tools are named like "${firstPart}__${name.slice(firstPart.length + 1) || "*"}".`;
  }

  const suggestion = didYouMean(name, localNames);
  if (suggestion) return suggestion;
  if (name.includes("__")) return "Add its server under `connections` in the host configuration.";
  return `The built-in tools are ${builtInTools.join(", ")}.`;
}
