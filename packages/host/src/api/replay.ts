import type { Decision, Difference, Json, ManifestInput, Policy, Problem, RunStatus } from "@reins/core";
import type { RunOptions } from "./run.ts";

export type { Difference };

export interface ReplayOptions {
  /** Replays this, with the recorded variables, in place of what the run pinned. For a run of one Expert: its key or file. */
  manifest?: ManifestInput | string;
  /** Judges the run's calls again under this policy, given as a value or a file. */
  policy?: Policy | string;
}

/** A past call that another policy would have decided differently. */
export interface ChangedDecision {
  path: string;
  stepId?: string;
  tool: string;
  input: Json;
  recorded: Decision;
  replayed: Decision;
  message: string;
}

export interface ReplayReport {
  runId: string;
  /** Of the recorded run. One that did not complete is replayed as far as its record goes. */
  status: RunStatus;
  /** There is no difference, and no decision has changed. */
  matches: boolean;
  difference?: Difference;
  /** Empty without `policy`. */
  decisions: ChangedDecision[];
  warnings: Problem[];
}

/** What is left out is as it was in the earlier run. A `principal` must have the same `tenant`, `id` and `actsFor`. */
export interface ForkOptions extends Omit<RunOptions, "dryRun"> {
  /** A top-level step. It and all after it run again. */
  from: string;
  manifest?: ManifestInput | string;
}
