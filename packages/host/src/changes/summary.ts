import type { FolderChanges, RunChanges } from "../api/changes.ts";
import { firstToLast, isSameVersion } from "../workspace/history.ts";
import { hasChanges, type RunFolder } from "./folders.ts";
import { changesIn, describeChanges, isLive, leftOutOf, readRunFiles, type Target } from "./run-files.ts";
import { stateReader, type UndoLog, undoToRedo } from "./undo-log.ts";

export async function changes(target: Target): Promise<RunChanges> {
  const { run, folders, log, unavailable, warnings } = await readRunFiles(target);
  const described = folders.map((folder) => describeFolder(folder, log));
  const calls = described.flatMap((folder) => folder.calls);
  const worktreeCalls = described.flatMap((folder) => (folder.worktree ? folder.calls : []));
  const isStopped = !isLive(run);
  return {
    runId: run.id,
    folders: described,
    canUndo: isStopped && calls.some(({ state }) => state === "in-workspace" || state === "interrupted"),
    canRedo: isStopped && undoToRedo(log) !== undefined,
    canApply: isStopped && worktreeCalls.some(({ state }) => state !== "in-workspace"),
    ...(unavailable !== undefined && { unavailable }),
    warnings,
  };
}

function describeFolder({ key, path, history, parts }: RunFolder, log: UndoLog): FolderChanges {
  const stateOf = stateReader(log);
  const calls = parts.filter(hasChanges).map((part) => ({
    path: part.path,
    callId: part.call?.callId,
    stepId: part.call?.stepId,
    tool: part.call?.tool,
    files: describeChanges(part.changes),
    certain: part.certain,
    state: stateOf(part),
  }));
  const net = firstToLast(changesIn(parts)).filter(({ before, after }) => !isSameVersion(before, after));
  const worktree = key !== undefined;
  return {
    path,
    worktree,
    location: history.copy?.folder,
    files: describeChanges(net.sort((one, other) => (one.path < other.path ? -1 : 1))),
    calls,
    leftOut: leftOutOf(parts),
    undone: calls.length > 0 && calls.every(({ state }) => state === "undone"),
    applied: worktree && calls.length > 0 && calls.every(({ state }) => state === "in-workspace"),
    branches: log.branches.filter(({ from }) => from === path).map(({ name }) => name),
  };
}
