import type { CompiledPolicy, Policy } from "@reins/core";

export type Field = CompiledPolicy["fields"][number];

export function field(name: string, fidelity: Field["fidelity"], ...notes: (string | false | undefined)[]): Field {
  const note = notes.filter(Boolean).join(" ");
  return { field: name, fidelity, ...(note && { note }) };
}

/** A field is not kept if a setting that stays in the user's file, or a target, outranks it. */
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
    const words = pattern.trim().split(/\s+/);
    // `git push*` means the subcommand, whereas `rm -r*` and `python*` have to match longer words.
    const last = words.length > 1 && /^([a-z][\w-]*)?\*$/i.exec(words.at(-1) ?? "");
    const whole = last ? [...words.slice(0, -1), ...(last[1] ? [last[1]] : [])] : words;
    const wild = whole.findIndex((word) => word.includes("*"));
    if (wild === 0) lost.push(JSON.stringify(pattern));
    else prefixes.push(wild < 0 ? whole : whole.slice(0, wild));
    widened ||= wild > 0 || !last;
  }
  const name = "safety.dangerous_shell_commands.ask";
  const entry = field(name, widened ? "stricter" : "exact", prefixes.length > 0 && "Matched by whole leading words.");
  return { prefixes, entry: inTheWay(entry, lost.length > 0 && `No rule can match ${lost.join(", ")}.`) };
}
