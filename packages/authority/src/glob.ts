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

/** Within a name, `*` matches any number of characters, so it becomes the `**` of `matchesGlob`. */
function compileCharacter(text: string): NameTest | "**" {
  if (text === "*") return "**";
  if (text === "?") return () => true;
  if (text.length < 3 || !text.startsWith("[")) {
    const literal = text.replace(/^\\(?=.)/s, "");
    return (character) => character === literal;
  }
  return classMatcher(text.slice(1, -1));
}

/** The members of each class, as a regular expression writes them. */
export const posixClasses: Record<string, string> = {
  "[:alnum:]": "a-zA-Z0-9",
  "[:alpha:]": "a-zA-Z",
  "[:blank:]": " \\t",
  "[:cntrl:]": "\\x00-\\x1f\\x7f",
  "[:digit:]": "0-9",
  "[:graph:]": "!-~",
  "[:lower:]": "a-z",
  "[:print:]": " -~",
  "[:punct:]": "!-/:-@\\[-`{-~",
  "[:space:]": "\\s",
  "[:upper:]": "A-Z",
  "[:xdigit:]": "a-fA-F0-9",
};
const namedClasses = new Map(Object.entries(posixClasses).map(([name, members]) => [name, new RegExp(`[${members}]`)]));

/** A class with an unknown name matches any character, so that a misspelling leaves no protected path open. */
function classMatcher(body: string): (character: string) => boolean {
  const inverted = /^[!^]/.test(body);
  const members = [...body.slice(inverted ? 1 : 0).matchAll(/(\[:\w+:\])|\\?(.)(?:-\\?(.))?/gsu)];
  return (character) => {
    const isMember = members.some(([, named, low = "", high = low]) =>
      named ? (namedClasses.get(named)?.test(character) ?? true) : low <= character && character <= high,
    );
    return isMember !== inverted;
  };
}

/** Matches the parts of a path, or the characters of a name. Takes at most `tests × items` steps. */
export function matchesGlob(tests: Glob, items: string[]): boolean {
  let nextTest = 0;
  let nextItem = 0;
  // The last `**` that was passed, and the end of the items that it is taken to match.
  let wildcard = -1;
  let wildcardEnd = 0;
  while (nextItem < items.length) {
    const test = tests[nextTest];
    if (test === "**") {
      wildcard = nextTest;
      wildcardEnd = nextItem;
      nextTest++;
    } else if (test?.(items[nextItem] ?? "")) {
      nextTest++;
      nextItem++;
    } else if (wildcard >= 0) {
      // Go back, and let that `**` match one more item.
      wildcardEnd++;
      nextTest = wildcard + 1;
      nextItem = wildcardEnd;
    } else {
      return false;
    }
  }
  while (tests[nextTest] === "**") nextTest++;
  return nextTest === tests.length;
}
