import { resolve } from "node:path";
import {
  actionSchema,
  builtInTools,
  type Confinement,
  type ConnectionBinding,
  didYouMean,
  matchesWildcard,
  messageOf,
  type Problem,
  ReinsError,
  refuseErrors,
  type Sandbox,
  type Tool,
} from "@reins/core";
import type { ToolRequest } from "@reins/engine";
import { loadModule, parseValue } from "@reins/formats";
import type { Connections } from "./connections.ts";
import { expand } from "./environment.ts";
import { lazy } from "./lazy.ts";
import type { Settings } from "./settings.ts";

export interface Toolbox {
  tools(request: ToolRequest): Promise<Tool[]>;
  actions(): Promise<Tool[]>;
  /** What is wrong with a name, as far as can be told without starting a server. */
  unknown(name: string, connections: ConnectionBinding[][]): Promise<Pick<Problem, "message" | "hint"> | undefined>;
}

export async function loadActions({ config, options, baseDir }: Settings): Promise<Tool[]> {
  const file = config.actions === undefined ? undefined : resolve(baseDir, config.actions);
  const given = file === undefined ? options.actions : await loadModule(file);
  if (given === undefined && file === undefined) return [];
  if (!Array.isArray(given))
    throw new ReinsError("INVALID_INPUT", `The default export of ${file} must be an array of Actions.`);
  const { actionTool } = await import("@reins/tools");
  const taken = new Set<string>(builtInTools);
  const problems: Problem[] = [];
  const tools = given.flatMap((action, index) => {
    const parsed = actionSchema.safeParse(action);
    const found = parsed.success ? [] : parseValue(actionSchema, { ...action, ...stripped(action) }).problems;
    const tool = parsed.data && actionTool(parsed.data);
    if (tool && (taken.has(tool.name) || tool.name === "run_code" || tool.name.startsWith("delegate__"))) {
      found.push({ severity: "error", path: ["name"], message: `The name "${tool.id}" is already taken.` });
    }
    problems.push(...found.map((problem) => ({ ...problem, file, path: ["actions", index, ...(problem.path ?? [])] })));
    if (tool) taken.add(tool.name);
    return tool ?? [];
  });
  refuseErrors(problems);
  return tools;
}

/** A schema object is large and may refer to itself, and is not what is being reported on. */
function stripped(action: Record<string, unknown> | undefined): Record<string, unknown> {
  return Object.fromEntries(["input", "output"].flatMap((key) => (action?.[key] instanceof Object ? [[key, {}]] : [])));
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
  const builtIns = lazy(async () => {
    const { builtInToolset } = await import("@reins/tools");
    const { apiKeyEnv, ...search } = config.web?.search ?? {};
    const provider = config.web?.search && {
      ...config.web.search,
      ...expand(search, "web.search"),
      apiKey: apiKeyEnv && process.env[apiKeyEnv],
    };
    return builtInToolset({
      ...{ confinement: await parts.confinement(), sandbox: parts.sandbox, maxOutputBytes: parts.maxOutputBytes },
      environment: config.environment ?? [],
      web: { ...config.web, search: provider },
    });
  });

  /** Each prefix under which a connection's tools can be named: the manifest's aliases, then the host's own names. */
  function prefixesOf([own = []]: ConnectionBinding[][]): Map<string, string> {
    const aliased = new Set(own.map(({ ref }) => ref));
    const unbound = [...declared.keys()].filter((name) => !aliased.has(name));
    return new Map([
      ...unbound.map((name) => [name, name] as const),
      ...own.map(({ ref, alias }) => [alias ?? ref, ref] as const),
    ]);
  }

  function couldBeUnder(prefix: string, name: string): boolean {
    const [fixed = ""] = name.split("*");
    const spellings = [`${prefix}__`, `${prefix.replace(/[^\w-]/g, "_")}__`];
    return spellings.some((start) => fixed.startsWith(start) || (name.includes("*") && start.startsWith(fixed)));
  }

  const isNamed = (pattern: string, tool: Tool): boolean =>
    matchesWildcard(pattern, tool.name) || matchesWildcard(pattern, tool.id);

  async function serverTools(request: ToolRequest, prefix: string, name: string): Promise<Tool[]> {
    const { names, connections, warn } = request;
    const wanted = names.filter((pattern) => couldBeUnder(prefix, pattern));
    if (wanted.length === 0 || !declared.has(name)) return [];
    const bindings = connections.flat().filter(({ ref }) => ref === name);
    let tools: Tool[];
    try {
      tools = await parts.connections.tools(name, prefix, request);
    } catch (error) {
      if (declared.get(name)?.required || bindings.some(({ required }) => required)) throw error;
      warn(`Going on without the connection "${name}": ${messageOf(error)}`);
      return [];
    }
    const asWritten = (tool: Tool): string => `${prefix}${tool.id.slice(name.length)}`;
    const matches = (pattern: string, tool: Tool): boolean =>
      matchesWildcard(pattern, tool.name) || matchesWildcard(pattern, asWritten(tool));
    const own = await actions();
    const missing = wanted.find(
      (pattern) =>
        !pattern.includes("*") &&
        !tools.some((tool) => matches(pattern, tool)) &&
        !own.some((tool) => isNamed(pattern, tool)),
    );
    if (missing === undefined) return tools.filter((tool) => wanted.some((pattern) => matches(pattern, tool)));
    throw new ReinsError("UNKNOWN_TOOL", `The connection "${name}" offers no tool "${missing}" here.`, {
      hint:
        didYouMean(missing, tools.map(asWritten)) ??
        "Check `mode`, `tools` and `readTools`, in the host and in the manifest.",
    });
  }

  return {
    actions,
    async tools(request) {
      const { names } = request;
      const wantsBuiltIn = builtInTools.some((tool) => names.some((pattern) => matchesWildcard(pattern, tool)));
      const local = [...(wantsBuiltIn ? await builtIns() : []), ...(await actions())];
      const servers = [...prefixesOf(request.connections)].map(([prefix, name]) => serverTools(request, prefix, name));
      return [
        ...local.filter((tool) => names.some((pattern) => isNamed(pattern, tool))),
        ...(await Promise.all(servers)).flat(),
      ];
    },
    async unknown(name, connections) {
      const local = [...builtInTools, ...(await actions()).flatMap((tool) => [tool.id, tool.name])];
      if (local.some((known) => matchesWildcard(name, known))) return undefined;
      if ([...prefixesOf(connections).keys()].some((prefix) => couldBeUnder(prefix, name))) return undefined;
      const meant = [...prefixesOf(connections).keys()].find((prefix) => name.split(/[.:/]/)[0] === prefix);
      const qualified =
        meant && `A connection's tools are named like "${meant}__${name.slice(meant.length + 1) || "*"}".`;
      const usual = name.includes("__")
        ? "Add its server under `connections` in the host configuration."
        : `The built-in tools are ${builtInTools.join(", ")}.`;
      return { message: `The host has no tool "${name}".`, hint: qualified ?? didYouMean(name, local) ?? usual };
    },
  };
}
