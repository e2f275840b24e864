import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { onDisk, readFolder } from "@reins/sandbox-kit";
import { configNames, otherConfigNames, storeFolder } from "../project-names.ts";
import { changeStampOf } from "./file-cache.ts";
import { tryReadFolder } from "./read.ts";

const foldersBetweenYields = 250;
const kernelFolders = ["/proc", "/sys", "/dev"];
const allConfigNames = new Set([...configNames, ...otherConfigNames]);

/** The paths in a workspace that mark a project or a repository, in any letter case. The scan follows no link. */
export interface Scan {
  configs: string[];
  stores: string[];
  /** Files, folders and links named `.git`. */
  dotGits: string[];
  /** Each `.git` folder, and the folders that it keeps for submodules and linked worktrees. */
  gitFolders: string[];
  /** Folders that cannot be listed, and so could hide any of the above. */
  unreadable: string[];
}

/** What one folder holds. */
interface Listing {
  stamp: string | undefined;
  folders: string[];
  /** Those named `node_modules`. */
  packageFolders: string[];
  markers: { kind: keyof Scan; path: string }[];
}

export type Scanner = (depth: "without packages" | "everything") => Promise<Scan>;

/** Remembers each folder's listing, so that a later scan reads only the folders that have changed. */
export function createScanner(workspace: string, hiddenPaths: string[]): Scanner {
  const skipped = new Set([...kernelFolders, ...hiddenPaths]);
  let cached = new Map<string, Listing>();

  return async (depth) => {
    const scan: Scan = { configs: [], stores: [], dotGits: [], gitFolders: [], unreadable: [] };
    // A full scan starts a new map, which forgets the folders that have gone.
    const listings = depth === "everything" ? new Map<string, Listing>() : cached;

    // The loop also visits the folders that it appends to `pending`.
    const pending = [workspace];
    for (const [index, folder] of pending.entries()) {
      if ((index + 1) % foldersBetweenYields === 0) await nextTurn();
      if (skipped.has(folder)) continue;
      try {
        const listing = listFolder(folder, cached.get(folder));
        listings.set(folder, listing);
        for (const child of listing.folders) pending.push(child);
        if (depth === "everything") pending.push(...listing.packageFolders);
        for (const { kind, path } of listing.markers) scan[kind].push(path);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "EACCES") scan.unreadable.push(folder);
      }
    }
    cached = listings;

    for (const gitFolder of [...scan.gitFolders]) addInnerRepositories(gitFolder, scan);
    return scan;
  };
}

function listFolder(folder: string, cached: Listing | undefined): Listing {
  const stamp = changeStampOf(statSync(onDisk(folder)));
  if (stamp !== undefined && cached?.stamp === stamp) return cached;

  accessSync(onDisk(folder), constants.R_OK | constants.X_OK);
  const listing: Listing = { stamp, folders: [], packageFolders: [], markers: [] };
  for (const { name, isFolder } of readFolder(folder)) {
    // Going through upper case also folds letters such as the long s, which a case-insensitive disk takes for an s.
    const folded = name.toUpperCase().toLowerCase();
    if (folded === ".git") {
      listing.markers.push({ kind: "dotGits", path: join(folder, name) });
      if (isFolder) listing.markers.push({ kind: "gitFolders", path: join(folder, name) });
    } else if (folded === storeFolder) {
      listing.markers.push({ kind: "stores", path: join(folder, name) });
    } else if (isFolder) {
      const children = name === "node_modules" ? listing.packageFolders : listing.folders;
      children.push(join(folder, name));
    } else if (allConfigNames.has(folded)) {
      listing.markers.push({ kind: "configs", path: join(folder, name) });
    }
  }
  return listing;
}

/** Adds the git folders that a repository keeps for its submodules and linked worktrees. */
function addInnerRepositories(gitFolder: string, scan: Scan): void {
  const pending = tryReadFolder(gitFolder)
    .filter(({ name, isFolder }) => isFolder && ["modules", "worktrees"].includes(name))
    .map(({ name }) => join(gitFolder, name));
  for (const parent of pending) {
    for (const { name, isFolder } of tryReadFolder(parent)) {
      if (!isFolder) continue;
      const folder = join(parent, name);
      const isGitFolder = tryReadFolder(folder).some((entry) => entry.name === "HEAD");
      if (isGitFolder) {
        scan.gitFolders.push(folder);
        addInnerRepositories(folder, scan);
      } else {
        // A submodule's name may hold slashes, so its git folder may be further down.
        pending.push(folder);
      }
    }
  }
}
