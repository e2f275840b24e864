import { type FileChange, invert } from "@reins/workspace";
import type { UndoOptions, UndoResult } from "../api/changes.ts";
import { findCall } from "./calls.ts";
import { type ChangeCheck, sift } from "./closed-paths.ts";
import type { Part } from "./folders.ts";
import { type NetChanges, netChanges } from "./net-changes.ts";
import { currentWriteCheck, inTurn, mergeOrRefuse, perform } from "./operate.ts";
import {
  changesIn,
  describeChanges,
  leftOutOf,
  partsWithChanges,
  type RunFiles,
  refuseUnavailable,
  type Target,
} from "./run-files.ts";
import { latestByPart, type Operation, stateReader, undoToRedo } from "./undo-log.ts";

export function undo(target: Target, options: UndoOptions): Promise<UndoResult> {
  return inTurn(target, (files) => {
    refuseUnavailable(files);
    return options.redo ? redo(files, options) : takeBack(files, options);
  });
}

function nothingDone({ run, warnings }: RunFiles): UndoResult {
  return { runId: run.id, files: [], uncertain: [], leftOut: [], warnings };
}

async function takeBack(files: RunFiles, { to, dryRun }: UndoOptions): Promise<UndoResult> {
  const after = to === undefined ? -1 : findCall(files, to).end;
  const stateOf = stateReader(files.log);
  const own = files.folders.find(({ key }) => key === undefined);
  const ownParts = own?.parts.filter((part) => part.position > after && stateOf(part) !== "undone") ?? [];
  const parts = partsWithChanges(files.folders).filter(
    (part) => part.position > after && !["undone", "unapplied"].includes(stateOf(part)),
  );
  if (parts.length === 0) return { ...nothingDone(files), leftOut: leftOutOf(ownParts) };

  const check = await currentWriteCheck(files);
  const made = [await netChanges(files, ownParts, check), ...(await appliedChanges(files, parts, check))];
  const wanted = invert(made.flatMap(({ changes }) => changes));
  const advice = `Take back your own edit first, or work by hand from \`reins diff ${files.run.id}\`.`;
  const changes = await mergeOrRefuse(files, wanted, advice);
  if (!dryRun) await perform(files, { kind: "undo", parts: parts.map(({ position }) => position), changes });

  const uncertain = new Set(changesIn(parts.filter(({ certain }) => !certain)).map(({ path }) => path));
  return {
    ...nothingDone(files),
    files: describeChanges(changes),
    uncertain: changes.map(({ path }) => path).filter((path) => uncertain.has(path)),
    leftOut: leftOutOf(
      [],
      made.flatMap(({ leftOut }) => leftOut),
    ),
  };
}

/**
 * What each apply put into the workspace of these parts, oldest first. That may be less than the parts changed, since
 * the user may already have made some of the same edits, and those are the user's to keep.
 */
async function appliedChanges(files: RunFiles, parts: Part[], check: ChangeCheck): Promise<NetChanges[]> {
  const applies = files.log.operations.filter(({ kind }) => kind === "apply");
  const latest = latestByPart(applies);
  const partsByApply = Map.groupBy(parts, ({ position }) => latest.get(position));

  const made: NetChanges[] = [];
  for (const apply of applies) {
    const applied = partsByApply.get(apply);
    if (!applied) continue;
    if (applied.length === apply.parts.length) {
      const { kept, leftOut } = sift(apply.changes, check);
      made.push({ changes: kept, leftOut });
      continue;
    }
    for (const ofOneWorktree of Map.groupBy(applied, ({ worktree }) => worktree).values()) {
      const { changes, leftOut } = await netChanges(files, ofOneWorktree, check);
      made.push({ changes: onlyWrittenBy(apply, changes), leftOut });
    }
  }
  return made;
}

function onlyWrittenBy(apply: Operation, changes: FileChange[]): FileChange[] {
  const written = new Set(apply.changes.map(({ path }) => path));
  return changes.filter(({ path }) => written.has(path));
}

async function redo(files: RunFiles, { dryRun }: UndoOptions): Promise<UndoResult> {
  const undone = undoToRedo(files.log);
  if (!undone) return nothingDone(files);

  const { kept, leftOut } = sift(invert(undone.changes), await currentWriteCheck(files));
  const changes = await mergeOrRefuse(files, kept, "Take back your own edit first, and try again.");
  if (!dryRun) await perform(files, { kind: "redo", parts: undone.parts, changes });
  return { ...nothingDone(files), files: describeChanges(changes), leftOut };
}
