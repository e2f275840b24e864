import { matchesWildcard, type ToolInfo } from "@reins/core";

/** The built-in tools that can change files. */
export const writingTools = ["edit", "write", "shell"];

/** Whether a name or a pattern asks for this tool, by its own name or by the one that models see. */
export function isNamed(pattern: string, { id, name }: Pick<ToolInfo, "id" | "name">): boolean {
  return matchesWildcard(pattern, name) || matchesWildcard(pattern, id);
}
