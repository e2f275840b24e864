import { builtInTools, nearestName, type Problem } from "@reins/core";
import { error, quote, warning } from "../problems.ts";

export interface ToolList {
  tools: string[];
  delegates: string[];
  problems: Problem[];
}

const counterparts = new Map<string, string>([
  ["Bash", "shell"],
  ["Read", "read"],
  ["Edit", "edit"],
  ["MultiEdit", "edit"],
  ["Write", "write"],
  ["Glob", "glob"],
  ["LS", "glob"],
  ["Grep", "grep"],
  ["WebFetch", "web_fetch"],
  ["WebSearch", "web_search"],
  ...builtInTools.map((tool): [string, string] => [tool, tool]),
]);
/** Real tools of Claude Code that must not be taken for misspellings. */
const withoutCounterpart = new Set(["TodoWrite", "TodoRead", "NotebookEdit", "NotebookRead", "LSP", "Skill"]);

/** Translates a list of Claude Code's tool names. Where that cannot be exact, the Expert ends up with less. */
export function readToolList(written: string | string[], key: "tools" | "disallowedTools"): ToolList {
  const list: ToolList = { tools: [], delegates: [], problems: [] };
  const denies = key === "disallowedTools";
  const absent: string[] = [];
  // Each item is a name, or a name with a scope such as `Bash(git diff)`.
  const joined = [written].flat().join(",");
  const items = joined.match(/[^\s,(]+(?:\([^)]*\)?)?/g) ?? [];

  for (const item of items) {
    const [, name = item, scope = "*"] = /^([^(]+)\(([^)]*)\)?$/.exec(item) ?? [];
    const tool = counterpartOf(name);
    if (name === "Agent" || name === "Task") {
      if (scope !== "*") list.delegates.push(...scope.split(/[\s,]+/).filter(Boolean));
      else if (denies) list.tools.push("delegate__*");
      else list.problems.push(warning([key], `${name} names no delegates, so there are none.`, "Write Agent(a, b)."));
    } else if (tool === undefined) {
      const nearest = withoutCounterpart.has(name) ? undefined : nearestName(name, counterparts.keys());
      const report = denies ? error : warning;
      if (nearest) list.problems.push(report([key], `There is no tool ${quote(name)}.`, `Did you mean "${nearest}"?`));
      else absent.push(quote(name));
    } else {
      if (denies || scope === "*") list.tools.push(tool);
      if (scope === "*") continue;
      const effect = denies ? "takes away all" : "gives none";
      const message = `An Expert cannot limit a tool's arguments, so ${quote(item)} ${effect} of ${tool}.`;
      const advice = denies ? "Remove this entry" : `Write ${name} alone`;
      list.problems.push(warning([key], message, `${advice}, and limit the arguments with the host's rules.`));
    }
  }
  if (absent.length > 0) list.problems.push(warning([key], `Reins has no counterpart of ${absent.join(", ")}.`));
  return { ...list, tools: [...new Set(list.tools)] };
}

function counterpartOf(name: string): string | undefined {
  if (!name.startsWith("mcp__")) {
    // An Action, a tool of a connection or a pattern is already in the form that Reins uses.
    const isReinsName = /__|[.*]/.test(name);
    return counterparts.get(name) ?? (isReinsName ? name : undefined);
  }
  const rest = name.slice("mcp__".length);
  return rest.includes("__") ? rest : `${rest}__*`;
}
