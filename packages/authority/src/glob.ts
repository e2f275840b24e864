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
  return (character) => {
    const isMember = members.some(([, named, low = "", high = low]) =>
      named ? (namedClasses[named]?.test(character) ?? true) : low <= character && character <= high,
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
