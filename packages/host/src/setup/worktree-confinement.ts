// Turns the confinement of the user's workspace into that of a private copy of it.

import { mkdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { pathRules } from "@reins/authority";
import type { BorrowedFolder, Confinement, Store, WorktreeConfinement } from "@reins/core";
import { contains, protectedFinder, relocate, resolveLinks } from "@reins/sandbox-kit";
import { literalPattern } from "./confinement.ts";
import { createGuard, type Guard } from "./host-files/guard.ts";
import { storeFolder } from "./project-names.ts";
import type { Settings } from "./settings.ts";
import { worktreesFolder } from "./state-folder.ts";
import { registerWorktree } from "./worktree-support.ts";

/** A worktree as `@reins/workspace` makes it. The folder above `root` holds its private files and nothing else. */
export interface WorktreeFolders {
  root: string;
  workspace: string;
  borrowed: { source: string; target: string }[];
  /** What commands write in a borrowed folder is kept here, at the path that it has under `root`. */
  layers: string;
  readOnlyFolders: string[];
}

const findProtected = protectedFinder();

/** `user` is the confinement of the user's own workspace, also for a worktree that was copied from another. */
export async function confineWorktree(
  settings: Settings,
  store: Store,
  user: Confinement,
  folders: WorktreeFolders,
): Promise<{ confinement: Confinement; guard: Guard }> {
  const root = resolveLinks(folders.root);
  const prefix = relative(folders.root, folders.workspace);
  const sourceRoot = resolve(user.workspace, relative(folders.workspace, folders.root));
  const inCopy = (path: string): string => relocate(path, sourceRoot, root);

  const protectedPaths = [...user.protectedPaths, ...(await linkTargetPatterns(user))];
  const { protectedBy } = pathRules({ ...user, protectedPaths });
  const isOpen = (folder: string): boolean => basename(folder) !== storeFolder && !protectedBy(folder, true);
  const borrowed = folders.borrowed
    .filter(({ source }) => isOpen(source))
    .map(({ source, target }) => prepareOverlay(source, relative(folders.root, target), root, folders.layers));

  const worktree: WorktreeConfinement = {
    root,
    sourceRoot,
    hiddenFolders: [resolveLinks(worktreesFolder()), dirname(root)],
    readOnlyFolders: folders.readOnlyFolders.map((folder) => resolveLinks(folder)).filter(isOpen),
    borrowed,
  };
  // A hidden path closes all that is under it, which would include this copy.
  const hiddenPaths = user.hiddenPaths.filter((path) => !contains(path, root));
  const confinement: Confinement = {
    ...user,
    workspace: join(root, prefix),
    protectedPaths,
    readOnlyPaths: user.readOnlyPaths.map(inCopy),
    hiddenPaths: [...new Set([...hiddenPaths, ...hiddenPaths.map(inCopy)])],
    worktree,
  };
  const guard = createGuard(settings, store, confinement);
  registerWorktree(worktree, { guard, user });
  return { confinement, guard };
}

/** A protected link closes its target. The link is not copied, so the copy needs a pattern for that target. */
async function linkTargetPatterns(user: Confinement): Promise<string[]> {
  const { protectedBy } = pathRules(user);
  const matches = await findProtected(user);
  return matches
    .filter(({ path, isFolder }) => protectedBy(path, isFolder) === undefined)
    .map(({ path }) => literalPattern(path));
}

function prepareOverlay(source: string, path: string, root: string, layers: string): BorrowedFolder {
  const upper = join(resolveLinks(layers), path);
  // The kernel writes here at every mount. In `layers`, that would look like a change that the command made.
  const work = join(dirname(root), "overlay-work", path);
  mkdirSync(upper, { recursive: true });
  mkdirSync(work, { recursive: true });
  return { source, target: join(root, path), upper, work };
}
