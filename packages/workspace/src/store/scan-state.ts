// What the latest snapshot of a folder knew. There is no lock: a scan works on its own copy of the index, and then
// replaces the state in one step. So scans can run at once, and a killed one is in nobody's way.
import { createHash, randomUUID } from "node:crypto";
import { copyFile, rename, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { readJson, replaceFile } from "../disk.ts";
import { isAbsence } from "../errors.ts";

export interface ScanState {
  /** The folder at which the index's paths start. */
  top: string;
  /** The name of the index file, which is beside the state. */
  index: string;
  /** The id of the git tree of `top`. */
  topTree: string;
  /** The tree of the folder itself, which may be below `top`. */
  tree: string;
  /** The index matched the files at some moment after this time. */
  checkedAt: number;
  /** Files that match an ignore pattern, but are stored because the repository tracks them. */
  tracked: {
    /** Changes whenever `paths` may have, as when the user's own git index is written. */
    stamp: string;
    paths: string[];
    /** Those of `paths` that the scan's index lacks. */
    absent: string[];
  };
}

/** Where a scanned folder's state is kept. `key` identifies that folder: its `top`, and its path below that. */
export function stateFolderOf(store: string, key: string): string {
  return join(store, "folders", createHash("sha256").update(key).digest("hex").slice(0, 32));
}

export function readState(stateFolder: string): Promise<ScanState | undefined> {
  return readJson(join(stateFolder, "state.json"));
}

/** The time to give as `checkedAt` for a check that starts now. The clock that stamps files lags a little. */
export function checkStartTime(): number {
  return Date.now() - 50;
}

/**
 * Git compares the content of each file that is no older than the index. Dating the index to before the check makes it
 * notice a file that was changed twice within one tick of the clock.
 */
function backdate(index: string, checkedAt: number): Promise<void> {
  return utimes(index, checkedAt / 1000, checkedAt / 1000);
}

/** Copies the latest index to `target`, and gives its state. Gives nothing if there is none. */
export async function copyIndex(stateFolder: string, target: string): Promise<ScanState | undefined> {
  // Another scan may replace the index between the two reads.
  for (let attempt = 0; attempt < 3; attempt++) {
    const state = await readState(stateFolder);
    if (!state) return undefined;
    try {
      await copyFile(join(stateFolder, state.index), target);
      await backdate(target, state.checkedAt);
      return state;
    } catch (error) {
      if (!isAbsence(error)) throw error;
    }
  }
  return undefined;
}

/** Replaces the state. The file `index` is moved into the state folder, not copied. */
export async function saveState(stateFolder: string, index: string, state: Omit<ScanState, "index">): Promise<void> {
  const name = `index-${randomUUID()}`;
  await rename(index, join(stateFolder, name));
  const replaced = await readState(stateFolder);
  await replaceFile(join(stateFolder, "state.json"), JSON.stringify({ ...state, index: name }));
  if (replaced) await rm(join(stateFolder, replaced.index), { force: true });
}

export function forgetState(stateFolder: string): Promise<void> {
  return rm(join(stateFolder, "state.json"), { force: true });
}
