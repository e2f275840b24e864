// Puts a worktree on this machine's disk: a new copy, one that an earlier attempt or run left, or one rebuilt from the journal.
import type { RecordedChange, RecordedVersion, WorktreeBase } from "@reins/engine";
import {
  createWorktree,
  moveWorktree,
  openWorktree,
  rebuildWorktree,
  type Snapshot,
  type Worktree,
  type WorktreeRequest,
} from "@reins/workspace";
import { contentMissing, listPaths, restoreContent, withBlobs } from "./content.ts";
import { changesOf, type FolderHistory, firstToLast, readFileHistory } from "./history.ts";
import { contentOf, type Recording } from "./recorder.ts";

export type Origin = Pick<WorktreeBase, "commit" | "prefix" | "changes">;

export interface Copy {
  worktree: Worktree;
  origin: Origin;
  /** The snapshot that the journal's changes lead to. */
  snapshot: Snapshot;
  isNew: boolean;
}

export interface CopyRequest {
  key: string;
  /** Where a run has this worktree. */
  homeIn(runId: string): string;
  history: FolderHistory;
  /** For a worktree that begins as another is. Without it, it begins as the user's workspace is. */
  startFrom?(): Promise<Origin>;
}

export async function copyFor(recording: Recording, wanted: CopyRequest): Promise<Copy> {
  const { key, homeIn, history, startFrom } = wanted;
  const { log, snapshots } = recording;
  const { objects, rules, workspace } = await snapshots();
  const request = { source: workspace, home: homeIn(log.runId), rules };

  if (!history.base) {
    const copy = startFrom
      ? await rebuild(recording, request, await startFrom(), [])
      : await create(recording, request);
    const origin = await recordBase(recording, key, copy.origin);
    return recordCopy(recording, key, { ...copy, origin });
  }

  // Another machine may have gone on with the run since this one's copy was last used.
  const existing = await openWorktree(objects, request);
  const { tree } = history;
  if (existing && existing.id === history.copy?.id && tree && (await objects.missing([tree])).length === 0) {
    const { leftOut } = await existing.files.snapshot();
    return { worktree: existing, origin: history.base, snapshot: { tree, leftOut }, isNew: false };
  }

  const taken = history.copy ? undefined : await takeOver(recording, request, wanted);
  if (taken) return recordCopy(recording, key, { ...taken, origin: history.base, isNew: false });

  const copy = await rebuild(recording, request, history.base, changesOf(history));
  if (!history.copy) return recordCopy(recording, key, copy);

  const leftOut = history.finished.flatMap(({ body }) => body.leftOut ?? []).map(({ path }) => path);
  const lost = leftOut.length > 0 ? `, such as ${listPaths([...new Set(leftOut)])},` : "";
  log.notice(
    leftOut.length > 0 ? "warning" : "info",
    `The worktree ${copy.worktree.workspace} was made again from the journal. ` +
      `Files that snapshots leave out${lost} and commits that the agent made in it do not carry over.`,
  );
  return recordCopy(recording, key, copy);
}

/** How a worktree stands after these changes, as the start of another. */
export function originAfter(origin: Origin, changes: RecordedChange[]): Origin {
  const { commit, prefix } = origin;
  const fromTop = changes.map((change) => ({ ...change, path: prefix ? `${prefix}/${change.path}` : change.path }));
  return { commit, prefix, changes: firstToLast([...origin.changes, ...fromTop]) };
}

/** Moves the copy of the run that this one continues here. That run has ended, and would otherwise leave it behind. */
async function takeOver(
  { log, earlier: { previous }, snapshots }: Recording,
  request: WorktreeRequest,
  { key, homeIn }: CopyRequest,
): Promise<Pick<Copy, "worktree" | "snapshot"> | undefined> {
  // Neither a dry run nor a fork takes anything away from another run.
  if (!previous || log.definition.dryRun || log.definition.fork) return undefined;
  const left = (await readFileHistory(log.store, previous.runId, previous.records)).get(key);
  // A call that was cut short may have left half of its work there.
  if (!left?.copy || !left.tree || left.unfinished.size > 0) return undefined;
  const { objects } = await snapshots();
  if ((await objects.missing([left.tree])).length > 0) return undefined;

  const worktree = await moveWorktree(objects, request, { home: homeIn(previous.runId), id: left.copy.id });
  if (!worktree) return undefined;
  const { leftOut } = await worktree.files.snapshot();
  return { worktree, snapshot: { tree: left.tree, leftOut } };
}

async function create({ log, snapshots }: Recording, request: WorktreeRequest): Promise<Copy> {
  const { objects } = await snapshots();
  const { worktree, origin, tree, leftOut } = await createWorktree(objects, request);
  for (const [reason, files] of Map.groupBy(leftOut, (file) => file.reason)) {
    log.notice("warning", `The worktree lacks ${listPaths(files.map(({ path }) => path))} (${reason}).`);
  }
  return { worktree, origin, snapshot: { tree, leftOut: [] }, isNew: true };
}

async function rebuild(
  { log, earlier, snapshots }: Recording,
  request: WorktreeRequest,
  origin: Origin,
  recorded: RecordedChange[],
): Promise<Copy> {
  const { objects } = await snapshots();
  const changes = firstToLast(recorded);
  const source = { store: log.store, runId: log.runId, holders: earlier.holders };
  const lacking = await restoreContent(objects, source, [...origin.changes, ...changes], ["after"]);
  if (lacking.length > 0) throw contentMissing(lacking);
  const { worktree, tree } = await rebuildWorktree(objects, request, origin, changes);
  return { worktree, origin, snapshot: { tree, leftOut: [] }, isNew: true };
}

async function recordBase(recording: Recording, key: string, { commit, prefix, changes }: Origin): Promise<Origin> {
  // The commit has the files as they were before.
  const contents = await contentOf(
    recording,
    changes.map(({ after }) => after),
  );
  // A record names no blob but its own run's.
  const own = (version?: RecordedVersion): RecordedVersion | undefined =>
    version?.blob && recording.earlier.holders.has(version.blob) ? { ...version, blob: undefined } : version;
  const ownChanges = changes.map(({ path, before, after }) => ({ path, before: own(before), after: own(after) }));
  const origin = { commit, prefix, changes: withBlobs(recording.log, ownChanges, contents) };
  recording.log.append(key, { type: "files", kind: "base", worktree: key, ...origin });
  return origin;
}

function recordCopy({ log }: Recording, key: string, copy: Copy): Copy {
  const { id, workspace: folder } = copy.worktree;
  log.append(key, { type: "files", kind: "copy", worktree: key, id, folder, tree: copy.snapshot.tree });
  return copy;
}
