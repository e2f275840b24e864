// The inspector is type-checked against this file with a browser's globals, so it may not import the host's code.
import type { ErrorInfo, RunStatus, Suspension, Usage } from "@reins/core";
import type { ChangedFile } from "./changes.ts";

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
