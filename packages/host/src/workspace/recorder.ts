// Writes what calls changed in one folder to the run's journal.
import { isAbsolute, relative, sep } from "node:path";
import type { AfterCall, BeforeCall, FileLog, RecordedChange, TrackedCall } from "@reins/engine";
import type { FileChange, LeftOut, Snapshot } from "@reins/workspace";
import { type Contents, contentForJournal, listPaths, withBlobs } from "./content.ts";
import type { EarlierFiles } from "./earlier-files.ts";
import type { Snapshots } from "./snapshots.ts";

/** What every part that records an attempt's files needs. */
export interface Recording {
  log: FileLog;
  earlier: EarlierFiles;
  snapshots(): Promise<Snapshots>;
  /** False if the application redacts results itself. Reins cannot tell what it would hide in a file. */
  storesContent: boolean;
}

/** What comparing files needs, with no attempt under way. */
export interface Reading extends Pick<Recording, "snapshots"> {
  log: Pick<FileLog, "notice">;
}

type After = Omit<AfterCall, "kind" | "changes"> & { changes: FileChange[] };

export function recordBefore({ log }: Recording, key: string, before: Omit<BeforeCall, "kind">): void {
  log.append(key, { type: "files", kind: "before", ...before });
}

/** Nothing waits after the record is appended, so it shares a commit with the result of its call. */
export async function recordAfter(recording: Recording, key: string, after: After): Promise<RecordedChange[]> {
  const { log } = recording;
  const versions = after.changes.flatMap((change) => [change.after, change.before]);
  const contents = await contentOf(recording, versions);
  const changes = withBlobs(log, after.changes, contents);
  log.append(key, { type: "files", kind: "after", ...after, changes });

  if (changes.length > 0) {
    const { tool: _tool, ...ids } = after.call ?? {};
    const files = changes.map((change) => ({ path: change.path, change: kindOfChange(change) }));
    log.append(key, { type: "workspace.changed", ...ids, files });
  }
  return changes;
}

export async function contentOf(
  { log, snapshots, storesContent }: Recording,
  versions: FileChange["after"][],
): Promise<Contents> {
  if (!storesContent || versions.length === 0) return new Map();
  const { objects } = await snapshots();
  return contentForJournal(objects, log, versions);
}

export function kindOfChange({ before, after }: FileChange): "added" | "modified" | "deleted" {
  if (!before) return "added";
  return after ? "modified" : "deleted";
}

/** The files that a built-in tool says it will write, from the top of the folder. None for a command. */
export function namedFiles({ call }: TrackedCall, folder: string): string[] {
  if (call.tool.source !== "builtin") return [];
  return (call.facts.paths ?? [])
    .filter(({ access }) => access === "write")
    .map(({ real }) => relative(folder, real))
    .filter((path) => !isAbsolute(path) && path.split(sep)[0] !== "..");
}

/**
 * What changed between two snapshots. A file that grew past the limit is in the first and not in the second, and one
 * that shrank is the reverse. Neither is a change that could be made again or taken back, so both are only named.
 */
export async function compareSnapshots(
  { log, snapshots }: Reading,
  from: Snapshot,
  to: Snapshot,
): Promise<{ changes: FileChange[]; leftOut?: LeftOut[] }> {
  const { objects, rules } = await snapshots();
  const earlier = new Map(from.leftOut.map((file) => [file.path, file]));
  const later = new Map(to.leftOut.map((file) => [file.path, file]));
  const leftOut = [...new Map([...earlier, ...later]).values()]
    .filter(({ path }) => earlier.get(path)?.stamp !== later.get(path)?.stamp)
    .map(({ path, reason }) => ({ path, reason }));
  warnOfLeftOut(log, leftOut);

  const all = from.tree === to.tree ? [] : await objects.changesBetween(from.tree, to.tree);
  // The policy may have come to protect a file since the first snapshot.
  const changes = all.filter(({ path }) => !earlier.has(path) && !later.has(path) && !rules.isExcluded(path, false));
  return { changes, leftOut: leftOut.length > 0 ? leftOut : undefined };
}

/** For the user's own workspace, where undo would delete a file that only seems new. */
export async function compareWorkspaceSnapshots(
  reading: Reading,
  from: Snapshot,
  to: Snapshot,
): Promise<{ changes: FileChange[]; leftOut?: LeftOut[] }> {
  const found = await compareSnapshots(reading, from, to);
  const revealed = await (await reading.snapshots()).folder.revealed(found.changes);
  if (revealed.size === 0) return found;

  const leftOut = [...new Set(revealed.values())].map((path) => ({ path, reason: "it was ignored before the call" }));
  warnOfLeftOut(reading.log, leftOut);
  return {
    changes: found.changes.filter(({ path }) => !revealed.has(path)),
    leftOut: [...(found.leftOut ?? []), ...leftOut],
  };
}

function warnOfLeftOut(log: Reading["log"], leftOut: LeftOut[]): void {
  for (const [reason, files] of Map.groupBy(leftOut, (file) => file.reason)) {
    const paths = listPaths(files.map(({ path }) => path));
    log.notice("warning", `Snapshots leave out ${paths} (${reason}), so diff, undo and apply do too.`);
  }
}
