import type { CompiledPolicy, Policy } from "@reins/core";

// Helpers for `reins policy compile`, which states a policy in the terms of a harness's own settings.

/** How faithfully the compiled settings keep one field of the policy. */
export type Field = CompiledPolicy["fields"][number];

export function field(name: string, fidelity: Field["fidelity"], ...notes: (string | false | undefined)[]): Field {
  const note = notes.filter(Boolean).join(" ");
  return { field: name, fidelity, ...(note && { note }) };
}

/** Marks a field as not expressible if there is an `obstacle`, such as a setting of the user's that outranks it. */
export function inTheWay(entry: Field, obstacle: string | false | undefined): Field {
  return obstacle ? field(entry.field, "not expressible", obstacle) : entry;
}

export interface PathGlob {
  from: "workspace" | "home" | "root";
  glob: string;
}

/** The protected paths as anchored globs. No harness has exceptions, so leaving out `!` patterns is stricter. */
export function pathGlobs({ safety }: Policy): { globs: PathGlob[]; stricter: string | false } {
  const patterns = safety.protected_paths.filter((pattern) => !pattern.startsWith("!"));
  const globs = patterns.flatMap((pattern): PathGlob[] => {
    const glob = pattern.trimEnd().replace(/^\.\/|\/$/g, "");
    if (glob === "~" || glob.startsWith("~/")) return [{ from: "home", glob: glob.slice(2) || "**" }];
    if (!pattern.startsWith("/")) return [{ from: "workspace", glob: /\/./.test(pattern) ? glob : `**/${glob}` }];
    return (["workspace", "root"] as const).map((from) => ({ from, glob: glob.slice(1) || "**" }));
  });
  return { globs, stricter: patterns.length < safety.protected_paths.length && "Exceptions (!) are left out." };
}

/** The `ask` patterns for a harness that matches whole leading words, and how much that loses. */
export function commandPrefixes({ safety }: Policy): { prefixes: string[][]; entry: Field } {
  const prefixes: string[][] = [];
  const lost: string[] = [];
  let widened = false;
  for (const pattern of safety.dangerous_shell_commands.ask) {
    const leadingWords = withoutTrailingStar(pattern.trim().split(/\s+/));
    const words = leadingWords ?? pattern.trim().split(/\s+/);
    const firstWildcard = words.findIndex((word) => word.includes("*"));
    if (firstWildcard === 0) lost.push(JSON.stringify(pattern));
    else prefixes.push(firstWildcard < 0 ? words : words.slice(0, firstWildcard));
    // A prefix matches more than the pattern did, unless the pattern's only wildcard was at its end.
    if (firstWildcard > 0 || !leadingWords) widened = true;
  }

  const name = "safety.dangerous_shell_commands.ask";
  const entry = field(name, widened ? "stricter" : "exact", prefixes.length > 0 && "Matched by whole leading words.");
  return { prefixes, entry: inTheWay(entry, lost.length > 0 && `No rule can match ${lost.join(", ")}.`) };
}

/**
 * The words of a pattern that ends as `git push*` or `git push *` do, without that star. Undefined for any other,
 * such as `rm -r*` or `python*`, where the star has to match the rest of a word.
 */
function withoutTrailingStar(words: string[]): string[] | undefined {
  const match = words.length > 1 && /^([a-z][\w-]*)?\*$/i.exec(words.at(-1) ?? "");
  if (!match) return undefined;
  const [, subcommand] = match;
  return subcommand ? words.with(-1, subcommand) : words.slice(0, -1);
}
