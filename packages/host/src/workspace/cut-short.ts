// Finds what a call had changed in the user's workspace when a crash cut it short.
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import type { FileChange } from "@reins/workspace";
import type { BeforeEntry } from "./history.ts";
import { changesToNamed } from "./named-files.ts";
import { compareWorkspaceSnapshots, type Reading } from "./recorder.ts";

/** `tree` is the latest snapshot before the crash. The result has a newer one, if it took one. */
export async function changesOfCutShortCall(
  reading: Reading,
  entry: BeforeEntry,
  tree: string | undefined,
): Promise<{ changes: FileChange[]; tree?: string }> {
  const { workspace } = await reading.snapshots();
  const found = await changesSince(reading, entry, tree);
  return { changes: await madeBefore(entry.body.until, workspace, found.changes), tree: found.tree };
}

async function changesSince(
  reading: Reading,
  { body }: BeforeEntry,
  tree: string | undefined,
): Promise<{ changes: FileChange[]; tree?: string }> {
  if (body.named || tree === undefined) return changesToNamed(reading, body.named ?? []);
  const { objects, folder } = await reading.snapshots();
  if ((await objects.missing([tree])).length > 0) throw new Error("The call began on another machine.");
  const now = await folder.snapshot();
  const { changes } = await compareWorkspaceSnapshots(reading, { tree, leftOut: body.skipped ?? [] }, now);
  return { changes, tree: now.tree };
}

/** People may have worked here for days since the crash. A file written after the call's time was up is theirs. */
async function madeBefore(until: number | undefined, workspace: string, changes: FileChange[]): Promise<FileChange[]> {
  const kept: FileChange[] = [];
  for (const change of changes) {
    const stats = change.after && (await lstat(join(workspace, change.path)).catch(() => undefined));
    if (!stats || stats.ctimeMs <= (until ?? Infinity)) kept.push(change);
  }
  return kept;
}
