import { posix } from "node:path";

const anyRun = Symbol("any run of items");
type Sequence<Item> = (typeof anyRun | ((item: Item) => boolean))[];

/** One gitignore-style pattern, anchored at an absolute folder. */
export interface PathPattern {
  source: string;
  negated: boolean;
  /** The part before the first wildcard. Every match is this path or lies under it. */
  root: string;
  matches(names: string[], isFolder: boolean): boolean;
  /** Whether it matches everything in this folder. */
  coversContents(names: string[]): boolean;
  /** Whether it could match something in this folder, at any depth. */
  reachesInto(names: string[]): boolean;
}

export interface Anchors {
  workspace: string;
  home: string;
  /** Maps all the spellings of a name that the file system takes as equal to one. */
  fold(name: string): string;
}

export function namesOf(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** A leading slash means the workspace in a .gitignore and the root everywhere else, so it yields both patterns. */
export function parsePathPattern(source: string, anchors: Anchors): PathPattern[] {
  const negated = source.startsWith("!");
  const text = source.slice(negated ? 1 : 0).replace(/(?<![\\ ]) +$/, "");
  const foldersOnly = text.endsWith("/");
  const body = foldersOnly ? text.slice(0, -1) : text;
  const from = (base: string, rest: string): PathPattern => ({
    source,
    negated,
    ...compile(base, rest, foldersOnly, anchors.fold),
  });
  if (body === "~" || body.startsWith("~/")) return [from(anchors.home, body.slice(1))];
  if (text.startsWith("/")) return [from(anchors.workspace, body), from("/", body)];
  return [from(anchors.workspace, body.includes("/") ? body : `**/${body}`)];
}

function compile(
  base: string,
  rest: string,
  foldersOnly: boolean,
  fold: Anchors["fold"],
): Omit<PathPattern, "source" | "negated"> {
  const parts = namesOf(rest).filter((part) => part !== ".");
  const firstWild = parts.findIndex((part) => /[*?[\\]/.test(part));
  const wild = firstWild < 0 ? [] : parts.splice(firstWild);
  const root = posix.join(base, ...parts);
  const steps: Sequence<string> = [
    ...namesOf(fold(root)).map((fixed) => (name: string) => name === fixed),
    ...wild.map((part) => (part === "**" ? anyRun : nameMatcher(fold(part)))),
  ];
  const last = wild.at(-1);
  // A closing `**` stands for at least one name.
  if (last === "**") steps.push(() => true);
  const parent = (last === "*" || last === "**") && !foldersOnly ? steps.slice(0, -1) : undefined;
  const final = steps.at(-1);
  // Most paths fail on their last name, which is the cheapest to test.
  const endsRight = (names: string[]): boolean => typeof final !== "function" || final(names.at(-1) ?? "");
  return {
    root,
    matches: (names, isFolder) => (isFolder || !foldersOnly) && endsRight(names) && fits(steps, names),
    coversContents: (names) => parent !== undefined && fits(parent, names),
    reachesInto(names) {
      for (const [at, step] of steps.entries()) {
        const name = names[at];
        if (step === anyRun || name === undefined) return true;
        if (!step(name)) return false;
      }
      return false;
    },
  };
}

function nameMatcher(pattern: string): (name: string) => boolean {
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  const tokens = pattern.match(/\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|./gsu) ?? [];
  const steps: Sequence<string> = tokens.map((token) => {
    if (token === "*") return anyRun;
    if (token === "?") return () => true;
    if (token.startsWith("[") && token.length > 2) return classMatcher(token.slice(1, -1));
    const literal = token.replace(/^\\(?=.)/s, "");
    return (character) => character === literal;
  });
  return (name) => fits(steps, [...name]);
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

/** Only the latest `anyRun` is ever stretched, so the cost is at most the product of the two lengths. */
function fits<Item>(steps: Sequence<Item>, items: Item[]): boolean {
  let step = 0;
  let item = 0;
  let retryStep = -1;
  let retryItem = 0;
  while (item < items.length) {
    const test = steps[step];
    if (test === anyRun) {
      retryStep = ++step;
      retryItem = item;
    } else if (test?.(items[item] as Item)) {
      step++;
      item++;
    } else if (retryStep >= 0) {
      step = retryStep;
      item = ++retryItem;
    } else return false;
  }
  while (steps[step] === anyRun) step++;
  return step === steps.length;
}
