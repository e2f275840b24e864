import type { ErrorInfo, Problem, RunStatus, Suspension, Usage } from "@reins/core";
import type { ChangedFile } from "./changes.ts";
import type { AskOptions, Run } from "./run.ts";

export interface CompareOptions extends Pick<AskOptions, "input" | "model" | "principal" | "budget" | "ask"> {
  /** Two or more. Each gets a run of its own, in a worktree. */
  runtimes: string[];
  /** A command that runs in each worktree once the coder has answered. It is decided like any call of `shell`. */
  check?: string;
}

/** How one runtime did. */
export interface ComparedRun {
  runtime: string;
  /** Absent if the runtime could not be started. `error` says why. */
  runId?: string;
  status: RunStatus;
  /** Absent until the check has ended. It has an `error` in place of the rest if it was denied or could not run. */
  check?: { exitCode?: number; output?: string; error?: ErrorInfo };
  files: ChangedFile[];
  usage: Usage;
  /** The time spent working, without waits for a person. */
  durationMs: number;
  /** The coder's report. */
  output?: string;
  error?: ErrorInfo;
  suspension?: Suspension;
  /** The runtime that `resume` has since moved it to. */
  movedTo?: string;
}

export interface Comparison {
  id: string;
  /** The task, with any piped input. */
  text: string;
  check?: string;
  /** In the order in which the runtimes were named. A run that has been pruned is left out. */
  runs: ComparedRun[];
}

/** A handle on a comparison that has begun. Its runs go on whether or not anyone reads it. */
export interface StartedComparison {
  id: string;
  warnings: Problem[];
  runs: (Run & { runtime: string })[];
  /** Resolves once every run has completed, failed or begun to wait. */
  result(): Promise<ComparedRun[]>;
}
