// Gathers all that `changes`, `diff`, `undo` and `apply` need to know of a run.
import { messageOf, type Problem, ReinsError, type Store, type StoredRun } from "@reins/core";
import { isHeld, isQueued, type RecordedChange, readDefinition } from "@reins/engine";
import type { ChangedFile, LeftOutFile } from "../api/changes.ts";
import { type BlobSource, listPaths } from "../workspace/content.ts";
import { changesOfCutShortCall } from "../workspace/cut-short.ts";
import { readFileHistory } from "../workspace/history.ts";
import type { WorkspaceParts } from "../workspace/parts.ts";
import { kindOfChange } from "../workspace/recorder.ts";
import { foldersOf, hasChanges, type Part, placeOf, type RunFolder } from "./folders.ts";
import { inheritedOperations } from "./inherited-log.ts";
import { type KnownCall, readRecords } from "./records.ts";
import { readUndoLog, type UndoLog } from "./undo-log.ts";

/** A run that the caller may see. */
export interface Target {
  workspace: WorkspaceParts;
  store: Store;
  run: StoredRun;
}

export interface RunFiles extends Target {
  folders: RunFolder[];
  calls: KnownCall[];
  log: UndoLog;
  /** The parts up to this position are those of the runs that this one continues. */
  inheritedUntil: number;
  blobs: BlobSource;
  /** Why nothing is known of what the run changed. */
  unavailable?: string;
  warnings: Problem[];
}

export function isLive(run: StoredRun): boolean {
  return isHeld(run) || isQueued(run);
}

export async function readRunFiles(target: Target): Promise<RunFiles> {
  const { workspace, store, run } = target;
  const { files, inheritedUntil, holders, calls, untracked } = await readRecords(store, run.id);
  const definition = await readDefinition(store, run.id);
  const folders = foldersOf(await readFileHistory(store, run.id, files), files, definition.manifest);
  const log = await readUndoLog(workspace.settings, run);
  if (log.operations.length === 0)
    log.operations = await inheritedOperations(workspace.settings, store, definition, files);

  const own = folders.find(({ key }) => key === undefined);
  if (own && !isLive(run)) await addCutShortCalls(workspace, own, log);

  const parts = folders.flatMap((folder) => folder.parts);
  const failed = parts.filter(({ failure }) => failure !== undefined);
  const missed = [...untracked, ...failed.map(({ path }) => path)];
  const known = { ...target, folders, calls, log, inheritedUntil, blobs: { store, runId: run.id, holders } };
  if (missed.length === 0) return { ...known, warnings: [] };

  const reason = failed[0]?.failure ?? whyNoSnapshots(run);
  if (parts.length === failed.length) {
    return { ...known, unavailable: `What run ${run.id} changed was not recorded. ${reason}`, warnings: [] };
  }
  const message = `This leaves out what ${listPaths(missed)} changed, which was not recorded. ${reason}`;
  return { ...known, warnings: [{ severity: "warning", message }] };
}

function whyNoSnapshots({ tenant }: StoredRun): string {
  if (tenant !== undefined) return "A tenant's run gets snapshots only in a worktree.";
  return "Its host had `snapshots` off, or was a release without them.";
}

/** A call that a crash cut short is recorded only when the run resumes. People also kill a run in order to undo it. */
async function addCutShortCalls(workspace: WorkspaceParts, folder: RunFolder, log: UndoLog): Promise<void> {
  const reader = { snapshots: workspace.snapshots, log: { notice: () => {} } };
  let { tree } = folder.history;
  for (const entry of folder.history.unfinished.values()) {
    const part: Part = { ...placeOf(entry), call: entry.body.call, changes: [], certain: false };
    folder.parts.push(part);
    const saved = log.cutShort.find(({ position }) => position === entry.position);
    if (saved) {
      part.changes = saved.changes;
      continue;
    }

    try {
      const found = await changesOfCutShortCall(reader, entry, tree);
      tree = found.tree ?? tree;
      part.changes = found.changes;
      log.cutShort.push({ position: entry.position, changes: found.changes });
    } catch (error) {
      part.failure = messageOf(error);
    }
  }
}

export function refuseUnavailable({ unavailable }: RunFiles): void {
  if (unavailable === undefined) return;
  throw new ReinsError("NO_SNAPSHOTS", unavailable, {
    hint: "Later runs are recorded if git is installed and `snapshots` is on, or if they work in a worktree.",
  });
}

export function changesIn(parts: Part[]): RecordedChange[] {
  return parts.flatMap(({ changes }) => changes);
}

export function partsWithChanges(folders: RunFolder[]): Part[] {
  return folders.flatMap(({ parts }) => parts).filter(hasChanges);
}

export function describeChanges(changes: RecordedChange[]): ChangedFile[] {
  return changes.map((change) => ({ path: change.path, change: kindOfChange(change) }));
}

/** What snapshots left out of these parts, and then the others. Each path comes once. */
export function leftOutOf(parts: Part[], others: LeftOutFile[] = []): LeftOutFile[] {
  const files = [...parts.flatMap(({ leftOut }) => leftOut ?? []), ...others];
  return [...new Map(files.map(({ path, reason }) => [path, { path, reason }])).values()];
}
