// Checks of tool names that are possible only once an MCP server has listed its tools.
import { builtInTools, didYouMean, matchesWildcard } from "@reins/core";

/** A warning for each of `names` that a server does not list. `setting` says where they are written. */
export function checkListedOnServer(setting: string, names: string[], listed: string[]): string[] {
  return names
    .filter((name) => !listed.includes(name))
    .map((name) => `${setting} names "${name}", which the server lacks. ${didYouMean(name, listed) ?? ""}`.trim());
}

/** Warns of each `disallowedTools` entry that seems meant for this server, but matches none of its tool `names`. */
export function checkDisallowedOnServer(prefix: string, disallowed: string[], names: string[]): string[] {
  return disallowed.flatMap((entry) => {
    if (names.some((name) => matchesWildcard(entry, name))) return [];

    const hint = didYouMean(entry, names);
    const isBare = !entry.includes("__") && !builtInTools.some((tool) => tool === entry);
    const seemsMeantForServer = entry.startsWith(`${prefix}__`) || (isBare && hint !== undefined);
    if (!seemsMeantForServer) return [];
    return [`\`disallowedTools\` names "${entry}", which the server "${prefix}" lacks. ${hint ?? ""}`.trim()];
  });
}
