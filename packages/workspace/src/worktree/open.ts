import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { statOf } from "../disk.ts";
import { withFileErrorHints } from "../errors.ts";
import { openFolder } from "../folder/folder.ts";
import { locationInWorktree } from "../folder/location.ts";
import type { FolderRules, ObjectStore, Worktree, WorktreeRequest } from "../types.ts";
import { checkpointsOf } from "./checkpoint.ts";
import { type Manifest, pathsOf, readManifest } from "./home.ts";
import { unrecordedIn } from "./unrecorded.ts";

export function worktreeAt(store: string, home: string, manifest: Manifest, rules: FolderRules): Worktree {
  const { root, layers } = pathsOf(home);
  const location = locationInWorktree(store, home, manifest);
  const { checkpoint, rollBack } = checkpointsOf(home, location, rules);
  return {
    id: manifest.id,
    root,
    workspace: join(root, manifest.prefix),
    // The user may have removed a folder since.
    borrowed: manifest.borrowed.filter(({ source }) => statOf(source)?.isDirectory()),
    layers,
    readOnlyFolders: manifest.readOnlyFolders.filter((folder) => statOf(folder)?.isDirectory()),
    files: openFolder(async () => location, rules),
    unrecorded: withFileErrorHints(() => unrecordedIn(home, location, manifest, rules)),
    checkpoint: withFileErrorHints(checkpoint),
    rollBack: withFileErrorHints(rollBack),
  };
}

/** Gives nothing if the worktree is missing, or was never finished. */
export const openWorktree = withFileErrorHints(
  async (objects: ObjectStore, { home, rules }: WorktreeRequest): Promise<Worktree | undefined> => {
    const manifest = await readManifest(home);
    if (!manifest || !statOf(pathsOf(home).root)?.isDirectory()) return undefined;
    return worktreeAt(objects.path, await realpath(home), manifest, rules);
  },
);
