import { accessSync, constants, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { type PathRules, pathRules } from "@reins/authority";
import type { Confinement } from "@reins/core";
import { onDisk, pathFrom, readFolder } from "./file-names.ts";
import { contains } from "./paths.ts";

/** A folder that changed this recently could change again without its time stamp showing it. */
const settleMs = 2000;
const foldersPerTurn = 250;
const kernelFolders = ["/proc", "/sys", "/dev"];

export interface ProtectedMatch {
  /** With symlinks resolved. It may hold a name that is not UTF-8: see `onDisk`. */
  path: string;
  isFolder: boolean;
}

/** Finds what exists now of the protected and hidden paths, leaving out any that lie in the folders `unreachable`. */
export type ProtectedFinder = (confinement: Confinement, unreachable?: string[]) => Promise<ProtectedMatch[]>;

interface Listing {
  stamp: string | undefined;
  matches: string[];
  folders: string[];
}

/** Remembers each folder's listing, so that a later search reads only the folders that have changed. */
export function protectedFinder(): ProtectedFinder {
  let cache = { key: "", listings: new Map<string, Listing>() };

  return async (confinement, unreachable = []) => {
    const { workspace, home, protectedPaths, hiddenPaths } = confinement;
    const rules = pathRules(confinement);
    const key = JSON.stringify([workspace, home, protectedPaths]);
    const known = cache.key === key ? cache.listings : undefined;
    const listings = new Map<string, Listing>();
    const skipped = [...kernelFolders, ...unreachable];
    const found = [...hiddenPaths];
    const pending = new Set<string>();
    for (const root of rules.searchRoots) {
      const isFolder = look(root)?.isDirectory();
      if (rules.protectedBy(root, isFolder) !== undefined) found.push(root);
      else if (isFolder) pending.add(root);
    }

    let visited = 0;
    for (const folder of pending) {
      if (++visited % foldersPerTurn === 0) await breathe();
      if (skipped.some((each) => contains(each, folder))) continue;
      try {
        const listing = list(folder, rules, known?.get(folder));
        listings.set(folder, listing);
        for (const match of listing.matches) found.push(match);
        for (const child of listing.folders) pending.add(child);
      } catch (error) {
        // A command could open up again a folder that an earlier one made unreadable.
        const vanished = (error as NodeJS.ErrnoException).code === "ENOENT";
        if (!vanished && contains(workspace, folder)) found.push(folder);
      }
    }
    if (unreachable.length === 0) cache = { key, listings };

    return found.flatMap((named) => {
      const stats = look(named);
      if (!stats) return [];
      const path = pathFrom(realpathSync.native(onDisk(named), "buffer"));
      const linksToAll = path !== named && contains(path, workspace);
      if (linksToAll || skipped.some((each) => contains(each, path))) return [];
      return [{ path, isFolder: stats.isDirectory() }];
    });
  };
}

function list(folder: string, rules: PathRules, known: Listing | undefined): Listing {
  const { ino, ctimeMs } = statSync(onDisk(folder));
  const stamp = `${ino}:${ctimeMs}`;
  if (known?.stamp === stamp) return known;
  const listing: Listing = { stamp: Date.now() - ctimeMs > settleMs ? stamp : undefined, matches: [], folders: [] };
  const isProtected = rules.searchIn(folder);
  if (!isProtected) return listing;
  accessSync(onDisk(folder), constants.R_OK | constants.X_OK);
  for (const entry of readFolder(folder)) {
    const { isFolder } = entry;
    // A link counts as the folder that it may lead to.
    const matches =
      isProtected(entry.name, isFolder) ||
      (entry.isLink && isProtected(entry.name, true) && look(join(folder, entry.name))?.isDirectory());
    if (!matches && !isFolder) continue;
    (matches ? listing.matches : listing.folders).push(join(folder, entry.name));
  }
  return listing;
}

function look(path: string): Stats | undefined {
  try {
    return statSync(onDisk(path));
  } catch {
    return undefined;
  }
}
