import { accessSync, constants, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { type PathRules, pathRules } from "@reins/authority";
import type { Confinement } from "@reins/core";
import { decodePath, onDisk, readFolder } from "./file-names.ts";
import { contains } from "./paths.ts";

/** A folder that changed this recently could change again without its timestamp showing it. */
const settleMs = 2000;
const foldersPerTurn = 250;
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
  let cache = { key: "", listings: new Map<string, Listing>() };

  return async (confinement, unreachable = []) => {
    const { workspace, home, protectedPaths, hiddenPaths } = confinement;
    const rules = pathRules(confinement);
    const key = JSON.stringify([workspace, home, protectedPaths]);
    const previous = cache.key === key ? cache.listings : undefined;
    const listings = new Map<string, Listing>();
    const skipped = [...kernelFolders, ...unreachable];
    const isSkipped = (path: string): boolean => skipped.some((folder) => contains(folder, path));

    const found = [...hiddenPaths];
    const pending = new Set<string>();
    for (const root of rules.searchRoots) {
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
    if (unreachable.length === 0) cache = { key, listings };

    return found.flatMap((foundPath) => {
      const stats = statIfPossible(foundPath);
      if (!stats) return [];
      const path = decodePath(realpathSync.native(onDisk(foundPath), "buffer"));
      const linksToWholeWorkspace = path !== foundPath && contains(path, workspace);
      if (linksToWholeWorkspace || isSkipped(path)) return [];
      return [{ path, isFolder: stats.isDirectory() }];
    });
  };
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
