import { builtInTools, didYouMean, matchesWildcard } from "@reins/core";

/** A warning for each of `names` that a server does not list. `setting` says where they are written. */
export function checkListedOnServer(setting: string, names: string[], listed: string[]): string[] {
  return names
    .filter((name) => !listed.includes(name))
    .map((name) => `${setting} names "${name}", which the server lacks. ${didYouMean(name, listed) ?? ""}`.trim());
}

/** The entries that are written for a running server, or nearly name one of its tools, and match none of them. */
export function checkDisallowedOnServer(prefix: string, disallowed: string[], names: string[]): string[] {
  return disallowed.flatMap((entry) => {
    if (names.some((name) => matchesWildcard(entry, name))) return [];
    const hint = didYouMean(entry, names);
    const isBare = !entry.includes("__") && !builtInTools.some((tool) => tool === entry);
    if (!entry.startsWith(`${prefix}__`) && !(isBare && hint)) return [];
    return [`\`disallowedTools\` names "${entry}", which the server "${prefix}" lacks. ${hint ?? ""}`.trim()];
  });
}
