// Where snapshots and worktrees are kept on this machine.
import { join } from "node:path";
import { pathOf, sha256 } from "@reins/engine";
import { storeFolder } from "../setup/project-names.ts";
import type { Settings } from "../setup/settings.ts";
import { worktreesFolder } from "../setup/state-folder.ts";

/** The private git object store. */
export function snapshotsFolder({ baseDir }: Settings): string {
  return join(baseDir, storeFolder, "snapshots");
}

/** Holds the log of what undo and apply have done with a run's changes. */
export function undoFolder(settings: Settings, runId: string): string {
  return join(snapshotsFolder(settings), "undo", readableName(runId, runId));
}

export function locksFolder({ baseDir }: Settings): string {
  return join(baseDir, storeFolder, "locks");
}

/** It is outside the project, where no test runner, editor or search of the user's comes across the copies. */
export function projectWorktreesFolder({ baseDir }: Settings): string {
  return join(worktreesFolder(), shortHash(baseDir));
}

export function runWorktreesFolder(settings: Settings, runId: string): string {
  return join(projectWorktreesFolder(settings), readableName(runId, runId));
}

/** Holds one worktree and its private files. `key` is that of its sub-run or pass, or "" for the run's own. */
export function worktreeHome(settings: Settings, runId: string, key: string): string {
  const name = key === "" ? "run" : readableName(pathOf(key), key);
  return join(runWorktreesFolder(settings, runId), name);
}

/** A safe file name. The hash keeps apart two labels that differ only in what is replaced or cut, or in case. */
function readableName(label: string, identity: string): string {
  return `${label
    .replace(/[^\w]+/g, "-")
    .slice(0, 40)
    .replace(/^-|-$/g, "")}-${shortHash(identity)}`;
}

function shortHash(text: string): string {
  return sha256(text).slice(0, 10);
}
