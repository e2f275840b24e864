import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { onDisk, readFolder } from "@reins/sandbox-kit";
import { configNames, otherConfigNames, storeFolder } from "../project-names.ts";
import { tryRead } from "../try-read.ts";
import { stampOf } from "./file-cache.ts";

const foldersPerTurn = 250;
const kernelFolders = ["/proc", "/sys", "/dev"];
const allConfigNames = new Set([...configNames, ...otherConfigNames]);

/** What in a workspace marks a project or a repository, in any letter case. No link is followed. */
export interface Survey {
  configs: string[];
  stores: string[];
  /** Files, folders and links named `.git`. */
  dotGits: string[];
  /** Each `.git` folder, and the folders that it keeps for submodules and linked worktrees. */
  gitFolders: string[];
  /** Folders that could hide any of these. */
  unreadable: string[];
}

interface Listing {
  stamp: string | undefined;
  folders: string[];
  packageFolders: string[];
  marks: { kind: keyof Survey; path: string }[];
}

export type Surveyor = (depth: "without packages" | "everything") => Promise<Survey>;

/** Remembers each folder's listing, so that a later survey reads only the folders that have changed. */
export function surveyor(workspace: string, hiddenPaths: string[]): Surveyor {
  const skipped = new Set([...kernelFolders, ...hiddenPaths]);
  let known = new Map<string, Listing>();

  return async (depth) => {
    const survey: Survey = { configs: [], stores: [], dotGits: [], gitFolders: [], unreadable: [] };
    // A full survey starts a new map, which forgets the folders that have gone.
    const listings = depth === "everything" ? new Map<string, Listing>() : known;
    const pending = [workspace];
    for (const [index, folder] of pending.entries()) {
      if ((index + 1) % foldersPerTurn === 0) await nextTurn();
      if (skipped.has(folder)) continue;
      try {
        const listing = list(folder, known.get(folder));
        listings.set(folder, listing);
        for (const child of listing.folders) pending.push(child);
        if (depth === "everything") pending.push(...listing.packageFolders);
        for (const { kind, path } of listing.marks) survey[kind].push(path);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "EACCES") survey.unreadable.push(folder);
      }
    }
    known = listings;
    for (const gitFolder of [...survey.gitFolders]) addInnerRepositories(gitFolder, survey);
    return survey;
  };
}

function list(folder: string, known: Listing | undefined): Listing {
  const stamp = stampOf(statSync(onDisk(folder)));
  if (stamp !== undefined && known?.stamp === stamp) return known;
  accessSync(onDisk(folder), constants.R_OK | constants.X_OK);
  const listing: Listing = { stamp, folders: [], packageFolders: [], marks: [] };
  for (const { name, isFolder } of readFolder(folder)) {
    // Upper case first, since that also folds the letters that have no lower-case twin, such as the long s.
    const folded = name.toUpperCase().toLowerCase();
    if (folded === ".git") {
      listing.marks.push({ kind: "dotGits", path: join(folder, name) });
      if (isFolder) listing.marks.push({ kind: "gitFolders", path: join(folder, name) });
    } else if (folded === storeFolder) {
      listing.marks.push({ kind: "stores", path: join(folder, name) });
    } else if (isFolder) {
      (name === "node_modules" ? listing.packageFolders : listing.folders).push(join(folder, name));
    } else if (allConfigNames.has(folded)) {
      listing.marks.push({ kind: "configs", path: join(folder, name) });
    }
  }
  return listing;
}

function addInnerRepositories(gitFolder: string, survey: Survey): void {
  const pending = entriesOf(gitFolder)
    .filter(({ name, isFolder }) => isFolder && ["modules", "worktrees"].includes(name))
    .map(({ name }) => join(gitFolder, name));
  for (const parent of pending) {
    for (const { name, isFolder } of entriesOf(parent)) {
      if (!isFolder) continue;
      const folder = join(parent, name);
      // A submodule's name may hold slashes.
      if (!entriesOf(folder).some((entry) => entry.name === "HEAD")) pending.push(folder);
      else {
        survey.gitFolders.push(folder);
        addInnerRepositories(folder, survey);
      }
    }
  }
}

/** Nothing for what is not a folder that can be read. */
export function entriesOf(folder: string): ReturnType<typeof readFolder> {
  return tryRead(() => readFolder(folder)) ?? [];
}
