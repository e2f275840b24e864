import { statSync } from "node:fs";
import { join } from "node:path";
import type { Confinement, Policy, Problem } from "@reins/core";

type Place = Pick<Confinement, "workspace" | "home">;

/** Ways of writing a pattern that belong to a shell, a regular expression or another program's settings. */
type Slip = { written: RegExp; hint: string };

const pathSlips: Slip[] = [
  { written: /^\$\{?HOME\}?\//, hint: "Write ~/ for the home folder." },
  { written: /^\$[A-Z_]+(\/|$)|\$\{\w+\}|%\w+%/, hint: "No variable is filled in here. Write the path out." },
  { written: /^~[\w.-]+\//, hint: "Write ~/ for the home folder, or give the whole path." },
  { written: /(?<!\\)\{[^{}]*,[^{}]*\}/, hint: "Braces are not expanded. Write one pattern for each choice." },
  { written: /^\^|\$$|\\\./, hint: "Write it as in .gitignore, such as *.pem, with / between folders." },
  { written: /\\\w/, hint: "Put / between folders." },
  { written: /^\s/, hint: "Remove the space at its start." },
  { written: /,\s|,[.~*]/, hint: "Give each pattern as an item of the list." },
  { written: /^(Read|Edit|Write)\(.*\)$/, hint: "Write only the path." },
  { written: /[*?][^/]*\/(.*\/)?\.\.(\/|$)/, hint: "Write it without .. after a wildcard." },
];

const commandSlips: Slip[] = [
  { written: /^(Bash|Shell)\(.*\)$/i, hint: "Write only the command, such as rm *." },
  { written: /\s(\|\|?|&&)\s|;\s/, hint: "Each command of a pipe or a list is judged alone. Name one of them." },
  { written: /^\^|\\[sb]/, hint: "It is no regular expression: * matches any text." },
  { written: /^[\w -]+ (push|publish|commit|reset|clean):\*$|^\w+:\*$/, hint: "Write * in place of :*." },
];

/** Patterns that are written so that they cannot match what they seem to name. A file that is absent is no mistake. */
export function checkPatterns({ safety }: Policy, place: Place): Problem[] {
  const warning = (path: Problem["path"], pattern: string, hint: string | undefined): Problem[] =>
    hint ? [{ severity: "warning", path, message: `${JSON.stringify(pattern)} will not match as meant.`, hint }] : [];
  const slipIn = (pattern: string, slips: Slip[]): string | undefined =>
    slips.find(({ written }) => written.test(pattern))?.hint;
  return [
    ...safety.protected_paths.flatMap((pattern, index) => {
      const hint = pattern.startsWith("!") ? undefined : (slipIn(pattern, pathSlips) ?? fileAsFolder(pattern, place));
      return warning(["safety", "protected_paths", index], pattern, hint);
    }),
    ...safety.dangerous_shell_commands.ask.flatMap((pattern, index) =>
      warning(["safety", "dangerous_shell_commands", "ask", index], pattern, slipIn(pattern, commandSlips)),
    ),
  ];
}

function fileAsFolder(pattern: string, { workspace, home }: Place): string | undefined {
  const name = /^([^*?[]+)\/\*{0,2}$/.exec(pattern)?.[1];
  if (name === undefined) return undefined;
  try {
    const path = name.startsWith("~/") ? join(home, name.slice(2)) : join(workspace, name);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    return `${name} is a file, and this matches only a folder. Write ${JSON.stringify(name)}.`;
  } catch {
    return undefined;
  }
}
