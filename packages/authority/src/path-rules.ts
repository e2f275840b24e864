import { posix } from "node:path";
import type { Confinement } from "@reins/core";
import { textMemo } from "@reins/core/internal";
import { namesOf, type PathPattern, parsePathPattern } from "./path-pattern.ts";

/** Files that make another program run code, relative to the workspace. No agent writes them. */
export const alwaysReadOnly: string[] = [
  ".git/hooks",
  ".git/config",
  ".claude",
  ".codex",
  ".gemini",
  ".cursor",
  ".mcp.json",
];

/** More such files, of a repository at any depth, including those that point git at another configuration. */
const repositorySettings = ["hooks", "config", "config.worktree", "commondir"].flatMap((name) => [
  `**/.git/${name}`,
  `**/.git/modules/**/${name}`,
  `**/.git/worktrees/*/${name}`,
]);

/** A file that a later `reins` command would load as the operator's configuration, if started in its folder. */
const configName = /^reins\.config\.(ya?ml|json|toml|m?[jt]s)$/;
export const storeFolder = ".reins";

/** Which paths an agent may not touch. The tools and the sandboxes both go by these. */
export interface PathRules {
  /**
   * The pattern or host path that forbids reading and writing this path. A folder is also protected if everything
   * that it could hold is.
   */
  protectedBy(absolutePath: string, isFolder?: boolean): string | undefined;
  /** Whether `protectedBy` holds for a file of this folder, by its name. Several times quicker, for a walk of many. */
  protectsFileIn(folder: string): (name: string) => boolean;
  /** The host path or pattern that forbids only writing this path. */
  readOnlyBy(absolutePath: string): string | undefined;
  /** Where a search for the patterns' matches starts. For a worktree, these are places in the user's tree. */
  searchRoots: string[];
  /**
   * Gives a quick test of whether an entry of this folder is protected, for a search that has found the folder itself
   * unprotected. Undefined if nothing under the folder can be protected, so that the search may skip it.
   */
  searchIn(folder: string): ((name: string, isFolder: boolean) => boolean) | undefined;
}

const compiledRules = textMemo<PathRules>();

/** Every task and every file call needs these, and compiling the patterns costs more than using them. */
export function pathRules(confinement: Confinement): PathRules {
  const json = JSON.stringify(confinement);
  // The rules get a copy, since they are kept and the caller's object may change.
  return { ...compiledRules(process.platform + json, () => compileRules(JSON.parse(json))) };
}

function compileRules(confinement: Confinement): PathRules {
  const { workspace, home } = confinement;
  // Patterns are about the user's tree, so a path in a worktree is matched as the path that it is a copy of.
  const original = (path: string): string => originalOf(confinement, posix.normalize(path));
  const anchor = original(workspace);
  const fold = process.platform === "darwin" ? ignoreCase : (name: string): string => name;
  const parse = (source: string): PathPattern[] => parsePathPattern(source, { workspace: anchor, home, fold });
  const split = (path: string): string[] => namesOf(fold(original(path)));
  // Linux can mount a disk that ignores case, so the host's own files are closed in every spelling everywhere.
  const splitAnyCase = (path: string): string[] => namesOf(ignoreCase(posix.normalize(path)));
  const workspaceNames = splitAnyCase(workspace);
  /** The part of a path that is below the workspace. It is empty for a path outside. */
  const insideWorkspace = (names: string[]): string[] =>
    workspaceNames.every((name, at) => name === names[at]) ? names.slice(workspaceNames.length) : [];
  /** Gives a function that finds which of `paths` is, or contains, a given path. */
  const containerAmong = (paths: string[]): ((names: string[]) => string | undefined) => {
    const folders = paths.map((path) => ({ path, names: splitAnyCase(path) }));
    return (names) => folders.find((folder) => folder.names.every((name, at) => name === names[at]))?.path;
  };

  const patterns = confinement.protectedPaths.flatMap(parse);
  const protecting = patterns.filter((pattern) => !pattern.negated);
  const settings = repositorySettings.flatMap(parse);
  const hiddenBy = containerAmong(confinement.hiddenPaths);
  const hostFileBy = containerAmong([
    ...confinement.readOnlyPaths,
    ...alwaysReadOnly.map((path) => posix.join(workspace, path)),
  ]);

  const hiddenNames = new Set([storeFolder, ...confinement.hiddenPaths.map((path) => splitAnyCase(path).at(-1))]);

  const rules: PathRules = {
    protectedBy(path, isFolder = false) {
      const names = split(path);
      const anyCase = splitAnyCase(path);
      return (
        hiddenBy(anyCase) ??
        insideWorkspace(anyCase).find((name) => name === storeFolder) ??
        matchedBy(patterns, names, isFolder) ??
        (isFolder ? coveredBy(patterns, names) : undefined)
      );
    },
    protectsFileIn(folder) {
      const isProtected = (name: string): boolean => rules.protectedBy(`${folder}/${name}`) !== undefined;
      if (rules.protectedBy(folder, true) !== undefined) return isProtected;
      const matchesPattern = rules.searchIn(folder);
      return (name) => (matchesPattern?.(name, false) || hiddenNames.has(ignoreCase(name))) && isProtected(name);
    },
    readOnlyBy(path) {
      const anyCase = splitAnyCase(path);
      return (
        hostFileBy(anyCase) ??
        matchedBy(settings, split(path), false) ??
        // A new .git would end the search for the operator's configuration, and as a file it redirects git.
        insideWorkspace(anyCase).find((name) => name === ".git" || configName.test(name))
      );
    },
    searchRoots: [...new Set(protecting.map((pattern) => pattern.root))],
    searchIn(folder) {
      const parents = split(folder);
      const reaching = patterns.filter((pattern) => pattern.reachesInto(parents));
      // A pattern like `!node_modules/**` overrides all those before it, at every depth.
      const opensAll = reaching.findLastIndex(
        (pattern) => pattern.negated && pattern.source.endsWith("/**") && pattern.coversContents(parents),
      );
      const relevant = reaching.slice(opensAll + 1);
      if (relevant.every((pattern) => pattern.negated)) return undefined;
      return (name, isFolder) => {
        const names = [...parents, fold(name)];
        const match = relevant.findLast((pattern) => pattern.matches(names, isFolder));
        return match?.negated === false || (isFolder && coveredBy(relevant, names) !== undefined);
      };
    },
  };
  return rules;
}

function originalOf({ worktree }: Confinement, path: string): string {
  const isInCopy = worktree && (path === worktree.root || path.startsWith(`${worktree.root}/`));
  return isInCopy ? worktree.sourceRoot + path.slice(worktree.root.length) : path;
}

/** Folds case. It goes through upper case, which also folds letters such as the long s (ſ) into their plain form. */
function ignoreCase(name: string): string {
  return name.toUpperCase().toLowerCase().normalize("NFC");
}

/** As in git: the last matching pattern wins, and nothing inside a matched folder can be opened again. */
function matchedBy(patterns: PathPattern[], names: string[], isFolder: boolean): string | undefined {
  if (patterns.length === 0) return undefined;
  const prefix: string[] = [];
  for (const name of names) {
    prefix.push(name);
    const match = patterns.findLast((pattern) => pattern.matches(prefix, isFolder || prefix.length < names.length));
    if (match && !match.negated) return match.source;
  }
  return undefined;
}

/** The pattern that protects everything in a folder, unless a later `!` pattern could open some of it. */
function coveredBy(patterns: PathPattern[], names: string[]): string | undefined {
  const last = patterns.findLast((each) => (each.negated ? each.reachesInto(names) : each.coversContents(names)));
  return last?.negated ? undefined : last?.source;
}
