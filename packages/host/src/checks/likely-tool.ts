import { nearestName } from "@reins/core";

/** What harnesses call the built-in tools, where that is no near spelling. */
const otherNames = new Map([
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

/** The name or pattern that was probably meant by one which matches none of `tools` and none of the `connections`. */
export function likelyTool(written: string, tools: string[], connections: string[]): string | undefined {
  const name = written.replace(/\(.*\)$/, "").replace(/^mcp__/, "");
  const [, group = name, rest = "*"] = /^(.+?)(?:__|[.:/])(.+)$/.exec(name) ?? [];
  const families = tools.filter((tool) => tool.includes(".")).map((tool) => tool.replace(/[^.]+$/, "*"));
  const connection = nearestName(group, connections);
  return (
    otherNames.get(name.toLowerCase()) ??
    (name.includes("*") ? undefined : nearestName(name, tools)) ??
    nearestName(rest === "*" ? `${group}.*` : name, families) ??
    (connection && `${connection}__${rest}`) ??
    tools.find((tool) => tool.endsWith(`.${name}`))
  );
}
