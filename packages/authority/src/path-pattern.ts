import { posix } from "node:path";
import { compileGlob, type Glob, matchesGlob, mayMatchWithin } from "./glob.ts";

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

/**
 * Parses one line of `protected_paths`. A leading slash means the workspace in a .gitignore, and the file system's root
 * everywhere else, so such a line gives a pattern for each meaning.
 */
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
  const steps: Glob = [
    ...namesOf(fold(root)).map((fixed) => (name: string) => name === fixed),
    ...compileGlob(fold(wild.join("/"))),
  ];

  // For `folder/*` and `folder/**`, the glob of the folder itself.
  const last = wild.at(-1);
  const parent = (last === "*" || last === "**") && !foldersOnly ? steps.slice(0, -1) : undefined;
  const final = steps.at(-1);
  // Most paths fail on their last name, which is the cheapest to test.
  const endsRight = (names: string[]): boolean => typeof final !== "function" || final(names.at(-1) ?? "");
  return {
    root,
    matches: (names, isFolder) => (isFolder || !foldersOnly) && endsRight(names) && matchesGlob(steps, names),
    coversContents: (names) => parent !== undefined && matchesGlob(parent, names),
    reachesInto: (names) => mayMatchWithin(steps, names),
  };
}
