// What this host lacks for a definition's worktrees.
import type { Problem } from "@reins/core";
import type { Definition } from "@reins/engine";
import { problemOf } from "../problem.ts";
import type { Parts } from "../setup/parts.ts";
import { checkWorktreeSandbox } from "../setup/worktree-support.ts";
import { fileWriters, usesWorktrees } from "./file-writers.ts";

export async function checkWorktrees(
  { settings, sandbox }: Pick<Parts, "settings" | "sandbox">,
  definition: Pick<Definition, "manifest" | "experts" | "worktree">,
): Promise<Problem[]> {
  if (!usesWorktrees(definition)) return [];
  const runsCommands =
    settings.policy.runtime.tools.includes("shell") &&
    fileWriters(definition).some(({ inWorktree, tools }) => inWorktree && tools.includes("shell"));

  try {
    const { requireGit } = await import("@reins/workspace");
    await requireGit();
    return runsCommands ? checkWorktreeSandbox(await sandbox()) : [];
  } catch (error) {
    return [problemOf(error, "error")];
  }
}
