import { statSync } from "node:fs";
import { join } from "node:path";
import type { Confinement, Policy, Problem } from "@reins/core";

type BaseFolders = Pick<Confinement, "workspace" | "home">;

/** Syntax that works in a shell, a regular expression or another program's settings, but not in a policy. */
type Mistake = { syntax: RegExp; hint: string };

const pathMistakes: Mistake[] = [
  { syntax: /^\$\{?HOME\}?\//, hint: "Write ~/ for the home folder." },
  { syntax: /^\$[A-Z_]+(\/|$)|\$\{\w+\}|%\w+%/, hint: "No variable is filled in here. Write the path out." },
  { syntax: /^~[\w.-]+\//, hint: "Write ~/ for the home folder, or give the whole path." },
  { syntax: /(?<!\\)\{[^{}]*,[^{}]*\}/, hint: "Braces are not expanded. Write one pattern for each choice." },
  { syntax: /^\^|\$$|\\\./, hint: "Write it as in .gitignore, such as *.pem, with / between folders." },
  { syntax: /\\\w/, hint: "Put / between folders." },
  { syntax: /\u00a0/, hint: "It has a no-break space. Type an ordinary space instead." },
  { syntax: /^\s/, hint: "Remove the space at its start." },
  { syntax: /,\s|,[.~*]/, hint: "Give each pattern as an item of the list." },
  { syntax: /^(Read|Edit|Write)\(.*\)$/, hint: "Write only the path." },
  { syntax: /[*?][^/]*\/(.*\/)?\.\.(\/|$)/, hint: "Write it without .. after a wildcard." },
];

const commandMistakes: Mistake[] = [
  { syntax: /^(Bash|Shell)\(.*\)$/i, hint: "Write only the command, such as rm *." },
  { syntax: /\s(\|\|?|&&)\s|;\s/, hint: "Each command of a pipe or a list is judged alone. Name one of them." },
  { syntax: /^\^|\\[sb]/, hint: "It is no regular expression: * matches any text." },
  { syntax: /^[\w -]+ (push|publish|commit|reset|clean):\*$|^\w+:\*$/, hint: "Write * in place of :*." },
];

/** Warns of patterns that cannot match what they seem to name. A pattern for a file that does not exist is fine. */
export function checkPatterns({ safety, labels }: Policy, folders: BaseFolders): Problem[] {
  const problems: Problem[] = [];
  function warn(path: Problem["path"], pattern: string, hint: string): void {
    problems.push({ severity: "warning", path, message: `${JSON.stringify(pattern)} will not match as meant.`, hint });
  }

  function checkPaths(list: string[], patterns: string[]): void {
    for (const [index, pattern] of patterns.entries()) {
      if (pattern.startsWith("!")) continue;
      const hint = mistakeHint(pattern, pathMistakes) ?? fileAsFolderHint(pattern, folders);
      if (hint) warn([...list, index], pattern, hint);
    }
  }

  checkPaths(["safety", "protected_paths"], safety.protected_paths);
  checkPaths(["labels", "privatePaths"], labels?.privatePaths ?? []);
  for (const [index, pattern] of safety.dangerous_shell_commands.ask.entries()) {
    const hint = mistakeHint(pattern, commandMistakes);
    if (hint) warn(["safety", "dangerous_shell_commands", "ask", index], pattern, hint);
  }
  return problems;
}

function mistakeHint(pattern: string, mistakes: Mistake[]): string | undefined {
  return mistakes.find(({ syntax }) => syntax.test(pattern))?.hint;
}

/** A hint if the pattern ends in `/` or `/**`, and so matches only a folder, but a file has that name. */
function fileAsFolderHint(pattern: string, { workspace, home }: BaseFolders): string | undefined {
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
