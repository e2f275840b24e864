import type { Problem } from "@reins/core";
import type { ComparedRun } from "./compared.ts";
import type { AskOptions, Run } from "./run.ts";

export type * from "./compared.ts";

export interface CompareOptions extends Pick<AskOptions, "input" | "model" | "principal" | "budget" | "ask"> {
  /** Two or more. Each gets a run of its own, in a worktree. */
  runtimes: string[];
  /** A command that runs in each worktree once the coder has answered. It is decided like any call of `shell`. */
  check?: string;
}

/** A handle on a comparison that has begun. Its runs go on whether or not anyone reads it. */
export interface StartedComparison {
  id: string;
  warnings: Problem[];
  runs: (Run & { runtime: string })[];
  /** Resolves once every run has completed, failed or begun to wait. */
  result(): Promise<ComparedRun[]>;
}
