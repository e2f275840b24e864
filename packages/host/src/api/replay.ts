import type { Decision, Difference, Json, ManifestInput, Policy, Problem, RunStatus } from "@reins/core";
import type { RunOptions } from "./run.ts";

export type { Difference };

export interface ReplayOptions {
  /**
   * A manifest to replay, with the recorded variables, in place of the one that the run was started with. For a run of
   * one Expert, the Expert's key or file.
   */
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
  /** The status of the recorded run. A run that did not complete is replayed as far as its record goes. */
  status: RunStatus;
  /** There is no difference, and no decision has changed. */
  matches: boolean;
  difference?: Difference;
  /** Empty without `policy`. */
  decisions: ChangedDecision[];
  warnings: Problem[];
}

/**
 * An option that is left out keeps its value from the earlier run. A `principal` must have the same `tenant`, `id` and
 * `actsFor`.
 */
export interface ForkOptions extends Omit<RunOptions, "dryRun"> {
  /** A top-level step. This step and all later steps run again. */
  from: string;
  manifest?: ManifestInput | string;
}
