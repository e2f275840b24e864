// Turns worktrees into git branches.
import { resolve } from "node:path";
import { type Confinement, ReinsError } from "@reins/core";
import type { WorktreeBase } from "@reins/engine";
import { type BranchRequest, createBranches, type WorktreeOrigin } from "@reins/workspace";
import type { ApplyResult, LeftOutFile } from "../api/changes.ts";
import { contentMissing, restoreContent } from "../workspace/content.ts";
import { isSameVersion } from "../workspace/history.ts";
import { hostFileReason, sift, writeCheck } from "./closed-paths.ts";
import { type RunFolder, withInherited } from "./folders.ts";
import { netChanges } from "./net-changes.ts";
import type { RunFiles } from "./run-files.ts";
import { writeUndoLog } from "./undo-log.ts";

export async function makeBranches(
  files: RunFiles,
  worktrees: RunFolder[],
  name: string,
): Promise<Pick<ApplyResult, "branches" | "leftOut">> {
  const { workspace, run, log } = files;
  const snapshots = await workspace.snapshots();
  const confinement = await (await workspace.guard()).confinement();
  const check = writeCheck(confinement);

  const planned: (Omit<BranchRequest, "name"> & { from: string })[] = [];
  const leftOut: LeftOutFile[][] = [];
  for (const worktree of worktrees.map(withInherited)) {
    const net = await netChanges(files, worktree.parts, check);
    leftOut.push(net.leftOut);
    const isUnchangedRoot = worktree.key === "" && net.changes.length === 0;
    if (isUnchangedRoot && worktrees.length > 1) continue;

    const start = await originOf(files, worktree.origin, confinement);
    leftOut.push(start.leftOut);
    const from = worktree.path;
    planned.push({ from, origin: start.origin, changes: net.changes, message: messageFor(files, from) });
  }

  const requests = planned.map((each, index) => ({ ...each, name: planned.length > 1 ? `${name}-${index}` : name }));
  const made = await createBranches(snapshots.objects, snapshots.workspace, requests);
  const branches = made.map((branch, index) => ({
    name: branch.name,
    commit: branch.commit,
    from: requests[index]?.from ?? ".",
  }));

  const earlier = log.branches.filter((each) => !branches.some((branch) => branch.name === each.name));
  await writeUndoLog(workspace.settings, run, { ...log, branches: [...earlier, ...branches] });
  return { branches, leftOut: [...leftOut.flat(), ...made.flatMap((branch) => branch.leftOut)] };
}

function messageFor({ run }: RunFiles, from: string): string {
  const subject = from === "." ? run.name : `${run.name}: ${from}`;
  return `${subject.replace(/[\p{Cc}\s]+/gu, " ")}\n\nThe changes of Reins run ${run.id}.`;
}

/** The commit, and the user's uncommitted work, with which a worktree began. */
async function originOf(
  { workspace, blobs, run }: RunFiles,
  base: WorktreeBase | undefined,
  confinement: Confinement,
): Promise<{ origin: WorktreeOrigin; leftOut: LeftOutFile[] }> {
  if (!base) throw new ReinsError("STORE_DAMAGED", `The journal of run ${run.id} does not say how a worktree began.`);
  const { objects, folder, rules } = await workspace.snapshots();
  const prefix = await folder.prefix();
  if (base.prefix !== prefix) {
    const places = `${JSON.stringify(base.prefix || ".")}, and this one is ${JSON.stringify(prefix || ".")}`;
    throw new ReinsError("INVALID_INPUT", `Within its repository, the workspace of run ${run.id} was ${places}.`, {
      hint: "Make the branch from a project whose workspace is that folder.",
    });
  }

  // A host file counts as the user's own work only if the user still has it so. An imported run could claim anything.
  const top = resolve(confinement.workspace, prefix.replace(/[^/]+/g, ".."));
  const check = writeCheck(confinement, top);
  const hostFiles = base.changes.filter((change) => check(change) === hostFileReason).map(({ path }) => path);
  const onDisk = await objects.folder(top, { ...rules, isExcluded: () => false }).versions(hostFiles);
  const { kept, leftOut } = sift(base.changes, (change) => {
    const file = onDisk.find(({ path }) => path === change.path);
    return file && !file.leftOut && isSameVersion(file.version, change.after) ? undefined : check(change);
  });

  const lacking = await restoreContent(objects, blobs, kept, ["after"]);
  if (lacking.length > 0) throw contentMissing(lacking);
  return { origin: { commit: base.commit, prefix, changes: kept }, leftOut };
}
