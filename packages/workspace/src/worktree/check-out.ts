import { randomUUID } from "node:crypto";
import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { replaceFile } from "../disk.ts";
import { locationInWorktree, onFiles, refuseDisplaced } from "../folder/location.ts";
import { git } from "../git.ts";
import { trackedIgnored } from "../repository.ts";
import { withScratch } from "../store/objects.ts";
import { checkStartTime, saveState } from "../store/scan-state.ts";
import { subtreeOf } from "../store/trees.ts";
import type { LeftOut, Worktree, WorktreeRequest } from "../types.ts";
import { copyRepository, objectFoldersOf, type RepositoryCopy } from "./copy-repository.ts";
import { type Manifest, pathsOf, removeWorktree } from "./home.ts";
import { bringIgnored } from "./ignored-files.ts";
import { worktreeAt } from "./open.ts";
import type { Source } from "./source.ts";

export interface CheckOut extends Omit<RepositoryCopy, "root"> {
  /** All the files of the copy. It is in the store. */
  topTree: string;
}

async function fill(source: Source, home: string, plan: CheckOut, index: string) {
  const { repository, prefix } = source;
  const { topTree } = plan;
  const { root, layers } = pathsOf(home);
  await mkdir(root);
  await mkdir(layers);
  const manifest: Manifest = {
    id: randomUUID(),
    prefix,
    borrowed: [],
    readOnlyFolders: repository ? await objectFoldersOf(repository) : [],
    ignorePatterns: await source.location.ignorePatterns(),
    trackedIgnored: [],
  };
  const location = locationInWorktree(source.location.store, home, manifest);
  const context = await onFiles(location, index);

  // The checkout leaves an index that matches the files, so the copy's first snapshot is already a quick one.
  const parallel = { ...context, config: { ...context.config, "checkout.workers": "0" } };
  await git(parallel, ["read-tree", "--reset", "-u", topTree]);
  const checkedAt = checkStartTime();
  refuseDisplaced(location);
  await mkdir(join(root, prefix), { recursive: true });

  const ignored = bringIgnored(source, context);
  const tracked = trackedIgnored(context);
  const subtree = subtreeOf(context, topTree, prefix);
  const copying = repository && copyRepository(repository, { ...plan, root });
  // After a failure the home is removed, so nothing may still be writing to it.
  await Promise.allSettled([ignored, tracked, subtree, copying]);
  await copying;
  const { borrowed, copied, leftOut } = await ignored;
  const tree = await subtree;
  manifest.borrowed = borrowed;
  manifest.copiedIgnored = copied;
  manifest.trackedIgnored = await tracked;

  await saveState(location.stateFolder, index, {
    top: root,
    topTree,
    tree,
    checkedAt,
    tracked: { stamp: manifest.id, paths: manifest.trackedIgnored, absent: [] },
  });
  await replaceFile(pathsOf(home).manifest, JSON.stringify(manifest));
  return { manifest, tree, leftOut };
}

/** Replaces what is at the request's home with a complete worktree, or with nothing. */
export async function checkOut(
  source: Source,
  request: WorktreeRequest,
  plan: CheckOut,
): Promise<{ worktree: Worktree; tree: string; leftOut: LeftOut[] }> {
  const { store } = source.location;
  await removeWorktree(request.home);
  await mkdir(request.home, { recursive: true, mode: 0o700 });
  const home = await realpath(request.home);
  try {
    const { manifest, tree, leftOut } = await withScratch(store, (folder) =>
      fill(source, home, plan, join(folder, "index")),
    );
    return { worktree: worktreeAt(store, home, manifest, request.rules), tree, leftOut };
  } catch (error) {
    await removeWorktree(home);
    throw error;
  }
}
