import { type Problem, ReinsError } from "@reins/core";
import type { FileChange } from "@reins/workspace";
import type { ApplyOptions, ApplyResult, LeftOutFile } from "../api/changes.ts";
import { listPaths } from "../workspace/content.ts";
import { makeBranches } from "./branches.ts";
import { hasChanges, type RunFolder, selectFolders } from "./folders.ts";
import { onlyOnDisk } from "./left-behind.ts";
import { netChanges } from "./net-changes.ts";
import { currentWriteCheck, inTurn, mergeOrRefuse, perform } from "./operate.ts";
import { describeChanges, leftOutOf, type RunFiles, type Target } from "./run-files.ts";
import { stateReader } from "./undo-log.ts";

export function apply(target: Target, options: ApplyOptions): Promise<ApplyResult> {
  return inTurn(target, async (files) => {
    const { run } = files;
    const all = files.folders.filter(({ key }) => key !== undefined);
    if (all.length === 0) {
      throw new ReinsError("INVALID_INPUT", `Run ${run.id} has no worktree, so there is nothing to apply.`, {
        hint: `It worked in the workspace itself. \`reins diff ${run.id}\` shows what it changed there.`,
      });
    }

    const worktrees = selectFolders(all, options.from);
    const unrecorded = await onlyOnDisk(files, worktrees);
    const warnings = [...files.warnings];
    if (options.branch === undefined) warnings.push(...(await warnIfReverted(files, worktrees)));
    const done =
      options.branch === undefined
        ? await mergeWorktrees(files, worktrees, options)
        : await makeBranches(files, worktrees, options.branch);

    if (run.state.status !== "completed") {
      warnings.push({ severity: "warning", message: `Run ${run.id} did not complete, so its work may be half done.` });
    }
    const leftOut = leftOutOf([], [...unrecorded, ...done.leftOut]);
    return { runId: run.id, files: [], branches: [], ...done, leftOut, warnings };
  });
}

/** What was applied is not applied again, since the user may have taken it out on purpose. Or by accident, with git. */
async function warnIfReverted(files: RunFiles, worktrees: RunFolder[]): Promise<Problem[]> {
  const stateOf = stateReader(files.log);
  const lacking = new Set<string>();
  for (const worktree of worktrees) {
    const applied = worktree.parts.filter((part) => stateOf(part) === "in-workspace");
    if (applied.length === 0) continue;
    const net = await netChanges(files, applied, await currentWriteCheck(files));
    const { changes } = await (await files.workspace.snapshots()).folder.merge(net.changes);
    for (const { path } of changes) lacking.add(path);
  }
  if (lacking.size === 0) return [];

  const { id } = files.run;
  return [
    {
      severity: "warning",
      message: `Run ${id} was applied before, but your files now lack its changes to ${listPaths([...lacking])}.`,
      hint: `To have them again, run \`reins undo ${id}\` and then \`reins apply ${id}\`.`,
    },
  ];
}

async function mergeWorktrees(
  files: RunFiles,
  worktrees: RunFolder[],
  { dryRun }: ApplyOptions,
): Promise<Pick<ApplyResult, "files" | "leftOut">> {
  const stateOf = stateReader(files.log);
  const check = await currentWriteCheck(files);
  const asBranch = `\`reins apply ${files.run.id} --branch NAME\` makes a branch, which git can merge.`;

  const positions: number[] = [];
  const merges: FileChange[][] = [];
  const leftOut: LeftOutFile[][] = [];
  for (const worktree of worktrees) {
    const parts = worktree.parts.filter((part) => stateOf(part) !== "in-workspace");
    const net = await netChanges(files, parts, check);
    const which = worktrees.length > 1 ? `The conflict is with the worktree ${worktree.path}. ` : "";
    merges.push(await mergeOrRefuse(files, net.changes, which + asBranch));
    leftOut.push(net.leftOut);
    for (const { position } of parts.filter(hasChanges)) positions.push(position);
  }

  // Each worktree fits the workspace. They may still conflict with each other.
  const advice = `The run's worktrees conflict with each other. Pick one with --from. ${asBranch}`;
  const changes = merges.length > 1 ? await mergeOrRefuse(files, merges.flat(), advice) : merges.flat();
  if (!dryRun && positions.length > 0) await perform(files, { kind: "apply", parts: positions, changes });
  return { files: describeChanges(changes), leftOut: leftOut.flat() };
}
