// Gives a worktree another home, with all that is in it.
import { mkdir, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { replaceFile } from "../disk.ts";
import { withFileErrorHints } from "../errors.ts";
import { locationInWorktree } from "../folder/location.ts";
import { withScratch } from "../store/objects.ts";
import { copyIndex, saveState } from "../store/scan-state.ts";
import type { ObjectStore, Worktree, WorktreeRequest } from "../types.ts";
import { type Manifest, pathsOf, readManifest } from "./home.ts";
import { openWorktree } from "./open.ts";

/**
 * Moves the worktree `from` to the request's home, or finishes such a move that was cut short. Gives nothing if it is
 * in neither place: of several that ask for the same worktree, one gets it.
 */
export const moveWorktree = withFileErrorHints(
  async (
    objects: ObjectStore,
    request: WorktreeRequest,
    from: { home: string; id: string },
  ): Promise<Worktree | undefined> => {
    const oldHome = await realHome(from.home);
    if (oldHome === undefined) return undefined;
    await mkdir(dirname(request.home), { recursive: true, mode: 0o700 });
    const home = join(await realpath(dirname(request.home)), basename(request.home));

    const found = await readManifest(oldHome);
    if (found?.id === from.id && (await copyScanState(objects.path, found, oldHome, home))) {
      await rename(oldHome, home).catch((error) => {
        // Another run took it first, or something is already here.
        if (!["ENOENT", "ENOTEMPTY", "EEXIST"].includes(error.code)) throw error;
      });
    }

    const manifest = await readManifest(home);
    if (manifest?.id !== from.id) return undefined;
    const borrowed = manifest.borrowed.map(({ source, target }) => ({
      source,
      target: target.startsWith(oldHome + sep) ? join(home, target.slice(oldHome.length)) : target,
    }));
    await replaceFile(pathsOf(home).manifest, JSON.stringify({ ...manifest, borrowed }));
    await rm(locationInWorktree(objects.path, oldHome, manifest).stateFolder, { recursive: true, force: true });
    return openWorktree(objects, request);
  },
);

/** The home itself may have been moved already. */
async function realHome(home: string): Promise<string | undefined> {
  const parent = await realpath(dirname(home)).catch(() => undefined);
  return parent && join(parent, basename(home));
}

/** The state is kept by the folder's path. Without it, a file that has become ignored would seem to be deleted. */
function copyScanState(store: string, manifest: Manifest, oldHome: string, home: string): Promise<boolean> {
  return withScratch(store, async (folder) => {
    const index = join(folder, "index");
    const state = await copyIndex(locationInWorktree(store, oldHome, manifest).stateFolder, index);
    if (!state) return false;
    const { stateFolder, top } = locationInWorktree(store, home, manifest);
    await mkdir(stateFolder, { recursive: true });
    await saveState(stateFolder, index, { ...state, top });
    return true;
  });
}
