import { accessSync, constants, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { type PathRules, pathRules } from "@reins/authority";
import type { Confinement, WorktreeConfinement } from "@reins/core";
import { decodePath, onDisk, readFolder } from "./file-names.ts";
import { contains, relocate } from "./paths.ts";

/** A folder that changed this recently could change again without its timestamp showing it. */
const settleMs = 2000;
const foldersPerTurn = 250;
/** Runs that work at once, each in its own worktree, share one finder. */
const maxCachedWorkspaces = 32;
const kernelFolders = ["/proc", "/sys", "/dev"];

export interface ProtectedMatch {
  /** With symlinks resolved. It may hold a name that is not UTF-8: see `onDisk`. */
  path: string;
  isFolder: boolean;
}

/** Finds the protected and hidden paths that exist now. Skips `unreachable`: the folders that a command cannot see. */
export type ProtectedFinder = (confinement: Confinement, unreachable?: string[]) => Promise<ProtectedMatch[]>;

interface Listing {
  /** The folder's inode and change time. Absent if it changed too recently for the listing to be used again. */
  version: string | undefined;
  /** Its protected entries. */
  matches: string[];
  /** Its other subfolders, which are searched in turn. */
  folders: string[];
}

/** Remembers each folder's listing, so that a later search reads only the folders that have changed. */
export function protectedFinder(): ProtectedFinder {
  const cache = new Map<string, Map<string, Listing>>();

  function remember(key: string, listings: Map<string, Listing>): void {
    cache.delete(key);
    cache.set(key, listings);
    const [leastRecent] = cache.keys();
    if (leastRecent !== undefined && cache.size > maxCachedWorkspaces) cache.delete(leastRecent);
  }

  return async (confinement, unreachable = []) => {
    const { workspace, home, protectedPaths, hiddenPaths, worktree } = confinement;
    const rules = pathRules(confinement);
    const key = JSON.stringify([workspace, home, protectedPaths]);
    const previous = cache.get(key);
    const listings = new Map<string, Listing>();
    const skipped = [...kernelFolders, ...unreachable];
    const isSkipped = (path: string): boolean =>
      skipped.some((folder) => contains(folder, path)) || (worktree !== undefined && isHiddenFrom(worktree, path));
    const roots = worktree ? searchRootsIn(worktree, rules.searchRoots) : rules.searchRoots;

    const found = [...hiddenPaths];
    const pending = new Set<string>();
    for (const root of roots) {
      const isFolder = statIfPossible(root)?.isDirectory();
      if (rules.protectedBy(root, isFolder) !== undefined) found.push(root);
      else if (isFolder) pending.add(root);
    }

    let visited = 0;
    for (const folder of pending) {
      visited++;
      if (visited % foldersPerTurn === 0) await yieldToEventLoop();
      if (isSkipped(folder)) continue;
      try {
        const listing = listFolder(folder, rules, previous?.get(folder));
        listings.set(folder, listing);
        for (const match of listing.matches) found.push(match);
        for (const child of listing.folders) pending.add(child);
      } catch (error) {
        // An unreadable folder is closed whole. It may hold protected files, and a command could make it readable
        // again.
        const vanished = (error as NodeJS.ErrnoException).code === "ENOENT";
        if (!vanished && contains(workspace, folder)) found.push(folder);
      }
    }
    if (unreachable.length === 0) remember(key, listings);

    return found.flatMap((foundPath) => {
      const stats = statIfPossible(foundPath);
      if (!stats) return [];
      const path = decodePath(realpathSync.native(onDisk(foundPath), "buffer"));
      const linksToWholeWorkspace = path !== foundPath && contains(path, workspace);
      if (linksToWholeWorkspace || isSkipped(path)) return [];
      const borrowed = worktree?.borrowed.find(({ source }) => contains(source, path));
      const mountPoint = borrowed ? relocate(path, borrowed.source, borrowed.target) : path;
      return [{ path: mountPoint, isFolder: stats.isDirectory() }];
    });
  };
}

/** Patterns are anchored in the user's tree. Of that tree, a command sees the copy and the borrowed folders. */
function searchRootsIn({ root, sourceRoot, borrowed }: WorktreeConfinement, patternRoots: string[]): string[] {
  return patternRoots.flatMap((patternRoot) => [
    patternRoot,
    contains(patternRoot, sourceRoot) ? root : relocate(patternRoot, sourceRoot, root),
    ...borrowed.map(({ source }) => source).filter((source) => contains(patternRoot, source)),
  ]);
}

function isHiddenFrom({ root, sourceRoot, hiddenFolders, borrowed }: WorktreeConfinement, path: string): boolean {
  if (contains(root, path) || borrowed.some(({ source }) => contains(source, path))) return false;
  return contains(sourceRoot, path) || hiddenFolders.some((folder) => contains(folder, path));
}

function listFolder(folder: string, rules: PathRules, previous: Listing | undefined): Listing {
  const { ino, ctimeMs } = statSync(onDisk(folder));
  const version = `${ino}:${ctimeMs}`;
  if (previous?.version === version) return previous;

  const hasSettled = Date.now() - ctimeMs > settleMs;
  const listing: Listing = { version: hasSettled ? version : undefined, matches: [], folders: [] };
  const isProtected = rules.searchIn(folder);
  if (!isProtected) return listing;

  accessSync(onDisk(folder), constants.R_OK | constants.X_OK);
  for (const { name, isFolder, isLink } of readFolder(folder)) {
    // A link to a folder also matches the patterns for folders.
    const isMatch =
      isProtected(name, isFolder) ||
      (isLink && isProtected(name, true) && statIfPossible(join(folder, name))?.isDirectory());
    if (isMatch) listing.matches.push(join(folder, name));
    else if (isFolder) listing.folders.push(join(folder, name));
  }
  return listing;
}

function statIfPossible(path: string): Stats | undefined {
  try {
    return statSync(onDisk(path));
  } catch {
    return undefined;
  }
}
