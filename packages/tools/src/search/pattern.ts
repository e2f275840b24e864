import { ReinsError } from "@reins/core";

type NameTest = (name: string) => boolean;

/** One entry for each part of a path. `**` stands for any number of parts. */
export type PathPattern = (NameTest | "**")[];

const mostAlternatives = 256;
const token = /\\.|\[[!^]?.[^\]]*\]|./gsu;

/** Compiles `*`, `?`, `[a-z]` and `**`. No regular expression is built, so no pattern can take exponential time. */
export function compilePattern(pattern: string): PathPattern {
  const parts = pattern.split("/").filter((part) => part !== "" && part !== ".");
  // A final `**` means what is inside a folder, not the folder itself.
  if (parts.at(-1) === "**") parts.push("*");
  return parts.map((part) => (part === "**" ? part : compileName(part)));
}

/** Whether anything inside this folder could match. */
export function mayMatchWithin(pattern: PathPattern, folder: string[]): boolean {
  for (const [at, name] of folder.entries()) {
    const test = pattern[at];
    if (test === "**") return true;
    if (!test?.(name)) return false;
  }
  return pattern.length > folder.length;
}

/** `*.{ts,js}` gives `*.ts` and `*.js`. */
export function expandBraces(pattern: string): string[] {
  const finished = new Set<string>();
  const pending = [pattern];
  for (let made = 0, next = pending.pop(); next !== undefined; next = pending.pop()) {
    const text = next;
    const group = /(?<!\\)\{([^{},]*,[^{}]*)\}/.exec(text);
    if (!group) {
      finished.add(text);
      continue;
    }
    const choices = (group[1] ?? "").split(",");
    made += choices.length - 1;
    if (made >= mostAlternatives) {
      throw new ReinsError("INVALID_ARGUMENTS", `The pattern has more than ${mostAlternatives} alternatives.`, {
        hint: "Use fewer braces.",
      });
    }
    const [head, tail] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
    pending.push(...choices.map((choice) => head + choice + tail));
  }
  return [...finished];
}

function compileName(pattern: string): NameTest {
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  if (/^\*[^*?[\\]*$/.test(pattern)) {
    const ending = pattern.slice(1);
    return (name) => name.endsWith(ending);
  }
  const start = /^[^*?[\\]*/.exec(pattern)?.[0] ?? "";
  const tests = (pattern.match(token) ?? []).map(compileCharacter);
  return (name) => name.startsWith(start) && matchesSequence(tests, [...name]);
}

function compileCharacter(text: string): NameTest | "**" {
  if (text === "*") return "**";
  if (text === "?") return () => true;
  if (text.length < 3 || !text.startsWith("[")) {
    const literal = text.replace(/^\\(?=.)/s, "");
    return (character) => character === literal;
  }
  const negated = /^\[[!^]../s.test(text);
  const members = text.slice(negated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gsu);
  const ranges = [...members].map(([, low = "", high = low]) => ({ low, high }));
  return (character) => ranges.some(({ low, high }) => low <= character && character <= high) !== negated;
}

/** Matches the parts of a path, or the characters of a name. Takes at most `tests × items` steps. */
export function matchesSequence(tests: PathPattern, items: string[]): boolean {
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
