import { nearestName } from "@reins/core";

/** Harnesses' names for the built-in tools, where those are too different for a spelling check to find. */
const harnessNames = new Map([
  ["bash", "shell"],
  ["sh", "shell"],
  ["exec", "shell"],
  ["terminal", "shell"],
  ["run_shell_command", "shell"],
  ["read_file", "read"],
  ["write_file", "write"],
  ["multiedit", "edit"],
  ["apply_patch", "edit"],
  ["ls", "glob"],
  ["fetch", "web_fetch"],
]);

/** For a "did you mean" hint: the name or pattern that was probably meant by one that matches no tool. */
export function likelyTool(written: string, tools: string[], connections: string[]): string | undefined {
  // Claude Code writes `Bash(git *)` and `mcp__server__tool`.
  const name = written.replace(/\(.*\)$/, "").replace(/^mcp__/, "");
  const [, group = name, rest = "*"] = /^(.+?)(?:__|[.:/])(.+)$/.exec(name) ?? [];
  // `billing.*` for the Action `billing.refund`.
  const families = tools.filter((tool) => tool.includes(".")).map((tool) => tool.replace(/[^.]+$/, "*"));
  const connection = nearestName(group, connections);
  return (
    harnessNames.get(name.toLowerCase()) ??
    (name.includes("*") ? undefined : nearestName(name, tools)) ??
    nearestName(rest === "*" ? `${group}.*` : name, families) ??
    (connection && `${connection}__${rest}`) ??
    tools.find((tool) => tool.endsWith(`.${name}`))
  );
}
