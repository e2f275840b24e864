import { posix } from "node:path";
import type { Confinement } from "@reins/core";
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

/** The same for a repository at any depth, with the files that point git at another configuration. */
const repositorySettings = ["hooks", "config", "config.worktree", "commondir"].flatMap((name) => [
  `**/.git/${name}`,
  `**/.git/modules/**/${name}`,
  `**/.git/worktrees/*/${name}`,
]);

/** What a later `reins` command would take for the operator's, in whichever folder it is started. */
const configName = /^reins\.config\.(ya?ml|json|toml|m?[jt]s)$/;
export const storeFolder = ".reins";

export interface PathRules {
  /** The pattern or host path that closes it to reading and writing. A folder is closed if all that it could hold is. */
  protectedBy(absolutePath: string, isFolder?: boolean): string | undefined;
  /** The host path or pattern that closes it to writing only. */
  readOnlyBy(absolutePath: string): string | undefined;
  /** Where a search for the patterns' matches starts. */
  searchRoots: string[];
  /** For such a search, a quick test of an open folder's entries. Nothing if no match can lie under the folder. */
  searchIn(folder: string): ((name: string, isFolder: boolean) => boolean) | undefined;
}

export function pathRules(confinement: Confinement): PathRules {
  const { workspace, home } = confinement;
  const fold = process.platform === "darwin" ? ignoreCase : (name: string): string => name;
  const parse = (source: string): PathPattern[] => parsePathPattern(source, { workspace, home, fold });
  const split = (path: string): string[] => namesOf(fold(posix.normalize(path)));
  // Linux can mount a disk that ignores case, so the host's own files are closed in every spelling everywhere.
  const splitAnyCase = (path: string): string[] => namesOf(ignoreCase(posix.normalize(path)));
  const top = splitAnyCase(workspace);
  const insideWorkspace = (names: string[]): string[] =>
    top.every((name, at) => name === names[at]) ? names.slice(top.length) : [];
  const holder = (paths: string[]): ((names: string[]) => string | undefined) => {
    const folders = paths.map((path) => ({ path, names: splitAnyCase(path) }));
    return (names) => folders.find((folder) => folder.names.every((name, at) => name === names[at]))?.path;
  };

  const patterns = confinement.protectedPaths.flatMap(parse);
  const closing = patterns.filter((pattern) => !pattern.negated);
  const settings = repositorySettings.flatMap(parse);
  const hiddenBy = holder(confinement.hiddenPaths);
  const hostFileBy = holder([
    ...confinement.readOnlyPaths,
    ...alwaysReadOnly.map((path) => posix.join(workspace, path)),
  ]);

  return {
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
    readOnlyBy(path) {
      const anyCase = splitAnyCase(path);
      return (
        hostFileBy(anyCase) ??
        matchedBy(settings, split(path), false) ??
        // A new .git would end the search for the operator's configuration, and as a file it redirects git.
        insideWorkspace(anyCase).find((name) => name === ".git" || configName.test(name))
      );
    },
    searchRoots: [...new Set(closing.map((pattern) => pattern.root))],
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
}

/** Upper case first, since that also folds the letters that have no lower-case twin, such as the long s. */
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

function coveredBy(patterns: PathPattern[], names: string[]): string | undefined {
  const last = patterns.findLast((each) => (each.negated ? each.reachesInto(names) : each.coversContents(names)));
  return last?.negated ? undefined : last?.source;
}
