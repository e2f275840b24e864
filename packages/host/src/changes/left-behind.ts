// Finds what a worktree on this disk has and the journal lacks, since `apply` works from the journal alone.
import { openWorktree } from "@reins/workspace";
import type { LeftOutFile } from "../api/changes.ts";
import { worktreeHome } from "../workspace/folders.ts";
import type { RunFolder } from "./folders.ts";
import type { Target } from "./run-files.ts";

export async function onlyOnDisk({ workspace, run }: Target, worktrees: RunFolder[]): Promise<LeftOutFile[]> {
  const { objects, rules, workspace: source } = await workspace.snapshots();
  const found: LeftOutFile[][] = [];
  for (const { key = "", history } of worktrees) {
    const copy = await openWorktree(objects, { source, home: worktreeHome(workspace.settings, run.id, key), rules });
    const { tree } = history;
    if (!copy || copy.id !== history.copy?.id || !tree || (await objects.missing([tree])).length > 0) continue;

    const now = await copy.files.snapshot();
    const later = await objects.changesBetween(tree, now.tree);
    const reason = `it changed in ${copy.workspace} after the run's last recorded call`;
    found.push(later.map(({ path }) => ({ path, reason })));
    found.push(await copy.unrecorded());
  }
  return found.flat();
}
