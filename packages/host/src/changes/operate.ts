// What undo, redo and apply share: they take turns, change all the files or none, and can be killed and done again.
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Problem, ReinsError, storeErrors } from "@reins/core";
import { runBusy } from "@reins/engine";
import { type FileChange, stagingPrefix } from "@reins/workspace";
import { noteUser } from "../workspace/clean-up.ts";
import { listPaths } from "../workspace/content.ts";
import { locksFolder } from "../workspace/folders.ts";
import { type ChangeCheck, writeCheck } from "./closed-paths.ts";
import { withLock } from "./lock.ts";
import { isLive, type RunFiles, readRunFiles, type Target } from "./run-files.ts";
import { type Operation, type UndoLog, writeUndoLog } from "./undo-log.ts";

const maxConflictsShown = 100;

/** Gives `work` the run as it is once no other operation is under way. */
export async function inTurn<Value>(target: Target, work: (files: RunFiles) => Promise<Value>): Promise<Value> {
  const { workspace, store } = target;
  return withLock(locksFolder(workspace.settings), async () => {
    const run = await store.get(target.run.id);
    if (run?.createdAt !== target.run.createdAt) throw storeErrors.runNotFound(target.run.id);
    if (isLive(run)) throw runBusy(run.id);
    return work(await readRunFiles({ ...target, run }));
  });
}

export async function currentWriteCheck({ workspace }: Target): Promise<ChangeCheck> {
  const guard = await workspace.guard();
  return writeCheck(await guard.confinement());
}

/** Works out what these changes do to the files as they are now. `advice` says what to do about a conflict. */
export async function mergeOrRefuse(
  { workspace }: Target,
  wanted: FileChange[],
  advice: string,
): Promise<FileChange[]> {
  const { folder } = await workspace.snapshots();
  const { changes, conflicts } = await folder.merge(wanted);
  if (conflicts.length === 0) return changes;

  const problems = conflicts
    .slice(0, maxConflictsShown)
    .map(({ path, reason }): Problem => ({ severity: "error", file: path, message: `Conflict: ${reason}.` }));
  const paths = listPaths(conflicts.map(({ path }) => path));
  throw new ReinsError("CONFLICT", `There is a conflict in ${paths}.`, {
    hint: `No file was changed. ${advice}`,
    problems,
  });
}

/** The operation is logged before its first file is written, so that nothing it replaces can be lost. */
export async function perform({ workspace, run, log }: RunFiles, operation: Operation): Promise<void> {
  const { settings } = workspace;
  const snapshots = await workspace.snapshots();
  const logged = takingOverUnfinished(log, operation);
  const logWith = (last: Operation): UndoLog => ({ ...log, operations: [...log.operations, last] });

  await noteUser(workspace, run.id);
  if (log.operations.some(({ unfinished }) => unfinished)) await removeStagingFolders(snapshots.workspace);
  await writeUndoLog(settings, run, logWith({ ...logged, unfinished: true }));
  try {
    await snapshots.folder.write(operation.changes);
  } catch (error) {
    // If even this fails, the log says that the operation was interrupted, which does no harm.
    await writeUndoLog(settings, run, log).catch(() => {});
    throw error;
  }
  await writeUndoLog(settings, run, logWith(logged));
}

/** An operation that finishes a killed one also answers for the files which that one had already written. */
function takingOverUnfinished({ operations }: UndoLog, operation: Operation): Operation {
  const parts = new Set(operation.parts);
  const earlier = operations.findLast((each) => each.parts.some((position) => parts.has(position)));
  if (!earlier?.unfinished || earlier.kind !== operation.kind) return operation;
  if (!earlier.parts.every((position) => parts.has(position))) return operation;

  const paths = new Set(operation.changes.map(({ path }) => path));
  return { ...operation, changes: [...earlier.changes.filter(({ path }) => !paths.has(path)), ...operation.changes] };
}

/** A write that was killed leaves one behind. No other write is under way, since this process holds the lock. */
async function removeStagingFolders(workspace: string): Promise<void> {
  for (const name of await readdir(workspace)) {
    if (name.startsWith(stagingPrefix)) await rm(join(workspace, name), { recursive: true, force: true });
  }
}
