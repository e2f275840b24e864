// Lets a command commit to a repository whose data is outside the workspace, and keeps the rest of that data read-only.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Confinement, OuterRepository } from "@reins/core";
import { type ClosedPaths, closedPathsIn, type FolderMounts } from "./closed-paths.ts";
import { readFolder } from "./file-names.ts";
import { contains, resolveLinks } from "./paths.ts";
import type { ProtectedMatch } from "./protected.ts";

/** The folders of a git folder that committing, branching, stashing and rebasing write. */
export const gitDataFolders = [
  "objects",
  "refs",
  "reftable",
  "logs",
  "lfs",
  "rr-cache",
  "rebase-merge",
  "rebase-apply",
  "sequencer",
];
/** What a linked worktree writes at the top of the shared folder. The rest there belongs to the main working tree. */
const sharedData = ["objects", "refs", "reftable", "logs", "lfs", "rr-cache", "packed-refs", "shallow"];
/** Git makes and removes these as it works, so one may be gone before it can be mounted. */
const temporaryFile = /\.(lock|new|pid)$|^(config\.worktree|commondir)\./;

export interface RepositoryMounts extends Omit<FolderMounts, "masked"> {
  /** The folder to hold the placeholders under. Every command that shares this repository names the same one. */
  lockFolder: string;
}

export function planOuterRepository(
  { workspace, readOnlyPaths }: Confinement,
  { gitFolder, commonFolder }: OuterRepository,
  matches: ProtectedMatch[],
): RepositoryMounts {
  const matchesOutside = matches.filter(({ path }) => !contains(workspace, path));

  function plan(folder: string): FolderMounts {
    const closed = closedPathsIn(folder, matchesOutside);
    lockGitSettings(closed, folder);
    // `modules` and `worktrees` hold the settings of submodules and of other working trees.
    closed.lock(join(folder, "modules"));
    if (folder === commonFolder) {
      closed.lock(join(folder, "hooks"));
      closed.lock(join(folder, "worktrees"));
      closed.lock(join(folder, "info/attributes"), "");
    } else {
      closed.lock(join(folder, "gitdir"), "");
    }

    const isOwn = folder === gitFolder;
    const others = isOwn ? foldersOfOtherPrograms(folder) : filesOfMainWorkingTree(folder);
    const hostFiles = readOnlyPaths.filter((path) => contains(folder, path) && !contains(workspace, path));
    for (const path of [...others, ...hostFiles, join(folder, "info/sparse-checkout")]) {
      if (path !== workspace && existsSync(path)) closed.lock(path);
    }
    return closed.mounts();
  }

  const folders = [...new Set([commonFolder, gitFolder])];
  const plans = folders.map(plan);
  return {
    locked: plans.flatMap(({ locked }) => locked),
    // Binding these two onto themselves is what makes them writable.
    pinned: [...folders, ...plans.flatMap(({ pinned }) => pinned)],
    placeholders: plans.flatMap(({ placeholders }) => placeholders),
    // A command at the top of the main working tree holds its placeholders under that folder.
    lockFolder: basename(commonFolder) === ".git" ? dirname(commonFolder) : commonFolder,
  };
}

/** Locks the files from which git takes its configuration. A placeholder for one changes nothing. */
export function lockGitSettings(closed: ClosedPaths, gitFolder: string): void {
  closed.lock(join(gitFolder, "config"), "");
  closed.lock(join(gitFolder, "config.worktree"), "");
  closed.lock(join(gitFolder, "commondir"), ".\n");
  const excludeFile = join(gitFolder, "info/exclude");
  if (resolveLinks(excludeFile) === excludeFile) closed.lock(excludeFile, "");
}

function foldersOfOtherPrograms(gitFolder: string): string[] {
  return readFolder(gitFolder)
    .filter(({ name, isFolder }) => isFolder && name !== "info" && !gitDataFolders.includes(name))
    .map(({ name }) => join(gitFolder, name));
}

function filesOfMainWorkingTree(commonFolder: string): string[] {
  const entries = readFolder(commonFolder)
    .filter(({ name }) => name !== "info" && !sharedData.includes(name) && !temporaryFile.test(name))
    .map(({ name }) => join(commonFolder, name));
  return [...entries, join(commonFolder, "logs/HEAD")];
}
