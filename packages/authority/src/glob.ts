type NameTest = (name: string) => boolean;

/** One entry for each part of a path. `**` stands for any number of parts. */
export type Glob = (NameTest | "**")[];

const token = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|./gsu;

/** Compiles `*`, `?`, `[a-z]` and `**`. No regular expression is built, so no pattern can take exponential time. */
export function compileGlob(pattern: string): Glob {
  const parts = pattern.split("/").filter((part) => part !== "" && part !== ".");
  // A final `**` means what is inside a folder, not the folder itself.
  if (parts.at(-1) === "**") parts.push("*");
  return parts.map((part) => (part === "**" ? part : compileName(part)));
}

/** Whether anything inside this folder could match. */
export function mayMatchWithin(pattern: Glob, folder: string[]): boolean {
  for (const [at, name] of folder.entries()) {
    const test = pattern[at];
    if (test === "**") return true;
    if (!test?.(name)) return false;
  }
  return pattern.length > folder.length;
}

function compileName(pattern: string): NameTest {
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  if (/^\*[^*?[\\]*$/.test(pattern)) {
    const ending = pattern.slice(1);
    return (name) => name.endsWith(ending);
  }
  const start = /^[^*?[\\]*/.exec(pattern)?.[0] ?? "";
  const tests = (pattern.match(token) ?? []).map(compileCharacter);
  return (name) => name.startsWith(start) && matchesGlob(tests, [...name]);
}

function compileCharacter(text: string): NameTest | "**" {
  if (text === "*") return "**";
  if (text === "?") return () => true;
  if (text.length < 3 || !text.startsWith("[")) {
    const literal = text.replace(/^\\(?=.)/s, "");
    return (character) => character === literal;
  }
  return classMatcher(text.slice(1, -1));
}

const namedClasses: Record<string, RegExp> = {
  "[:alnum:]": /[a-z\d]/i,
  "[:alpha:]": /[a-z]/i,
  "[:blank:]": /[ \t]/,
  "[:digit:]": /\d/,
  "[:lower:]": /[a-z]/,
  "[:punct:]": /[!-/:-@[-`{-~]/,
  "[:space:]": /\s/,
  "[:upper:]": /[A-Z]/,
  "[:xdigit:]": /[a-f\d]/i,
};

function classMatcher(body: string): (character: string) => boolean {
  const inverted = /^[!^]/.test(body);
  const members = [...body.slice(inverted ? 1 : 0).matchAll(/(\[:\w+:\])|\\?(.)(?:-\\?(.))?/gsu)];
  return (character) =>
    members.some(([, named, low = "", high = low]) =>
      named ? (namedClasses[named]?.test(character) ?? true) : low <= character && character <= high,
    ) !== inverted;
}

/** Matches the parts of a path, or the characters of a name. Takes at most `tests × items` steps. */
export function matchesGlob(tests: Glob, items: string[]): boolean {
  let at = 0;
  let wildcard = -1;
  let swallowedTo = 0;
  for (let item = 0; item < items.length; ) {
    const test = tests[at];
    if (test === "**") {
      wildcard = at++;
      swallowedTo = item;
    } else if (test?.(items[item] ?? "")) {
      at++;
      item++;
    } else if (wildcard >= 0) {
      at = wildcard + 1;
      item = ++swallowedTo;
    } else return false;
  }
  while (tests[at] === "**") at++;
  return at === tests.length;
}
