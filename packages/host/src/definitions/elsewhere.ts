import type { Compute, Problem } from "@reins/core";
import type { Definition } from "@reins/engine";
import { isInline } from "../setup/compute.ts";
import type { Parts } from "../setup/parts.ts";
import { fileWriters, usesWorktrees } from "./file-writers.ts";
import { preflight } from "./preflight.ts";

/**
 * Errors for steps and Experts that can write files which would be lost. On a compute across the network, a run may
 * move to another machine after any call, and only its journal, artifacts and worktrees move with it.
 */
export function filesLeftBehind({ name, reach, sharedWorkspace }: Compute, definition: Definition): Problem[] {
  if (reach !== "network" || sharedWorkspace) return [];
  // Modal's workers are given the project's files without its repository.
  const hasWorktrees = !name.startsWith("modal:");
  if (!hasWorktrees && usesWorktrees(definition)) {
    const hint = "Use the temporal or the process compute, or run without a worktree.";
    return [{ severity: "error", message: `Workers on ${name} cannot make worktrees.`, hint }];
  }

  const others = "make files in a `code` step, or mount one workspace on every worker and set compute.sharedWorkspace.";
  return fileWriters(definition)
    .filter(({ inWorktree }) => !inWorktree)
    .map(({ who, tools, path }) => ({
      severity: "error",
      path,
      message: `${who} can change files with ${tools.join(", ")}, and on ${name} they would be lost when the run moves to another machine.`,
      hint: hasWorktrees ? `Run it with --worktree, ${others}` : `Instead, ${others}`,
    }));
}

/** What would stop a run where it is to execute. Workers with settings of their own check those themselves. */
export async function preflightWhereItRuns(parts: Parts, definition: Definition): Promise<Problem[]> {
  const opened = isInline(parts.settings) ? undefined : await parts.compute();
  if (!opened || opened.sharesSettings) return preflight(parts, definition, "error");
  const errors = (await preflight(parts, definition, "warning")).filter(({ severity }) => severity === "error");
  return [...errors, ...filesLeftBehind(opened.compute, definition)];
}
