// Finds who in a definition can change files, and whether that would be in a worktree.

import { type Expert, matchesWildcard, type Problem } from "@reins/core";
import { type Definition, stepsOf, toolsNamedBy } from "@reins/engine";
import { writingTools } from "../tool-names.ts";

export interface FileWriter {
  /** For a message: the step or the Expert. */
  who: string;
  path?: Problem["path"];
  /** Those of its tools that change files. Never empty. */
  tools: string[];
  inWorktree: boolean;
}

/** An Expert that is used both in and outside a worktree is listed twice. */
export function fileWriters({
  manifest,
  experts,
  worktree,
}: Pick<Definition, "manifest" | "experts" | "worktree">): FileWriter[] {
  const steps: FileWriter[] = [];
  const expertUses = new Map<string, FileWriter>();

  function addExpert(name: string, inWorktree: boolean): void {
    const expert: Expert | undefined = experts[name];
    const use = JSON.stringify([name, inWorktree]);
    if (!expert || expertUses.has(use)) return;
    expertUses.set(use, { who: `The Expert "${expert.key}"`, tools: writersAmong(expert.tools), inWorktree });
    for (const delegate of expert.delegates) addExpert(delegate, inWorktree);
  }

  for (const visit of stepsOf(manifest)) {
    const { step, path } = visit;
    const inWorktree = worktree === true || visit.inWorktree;
    const tools = writersAmong(toolsNamedBy(step).map(({ name }) => name));
    steps.push({ who: `The step "${step.id}"`, path, tools, inWorktree });
    if (step.type === "prompt" && step.expert !== undefined) addExpert(step.expert, inWorktree);
  }
  return [...steps, ...expertUses.values()].filter(({ tools }) => tools.length > 0);
}

export function usesWorktrees({ manifest, worktree }: Pick<Definition, "manifest" | "worktree">): boolean {
  return worktree === true || [...stepsOf(manifest)].some(({ inWorktree }) => inWorktree);
}

function writersAmong(patterns: string[]): string[] {
  return writingTools.filter((tool) => patterns.some((pattern) => matchesWildcard(pattern, tool)));
}
