import type { RunResult } from "@reins/host";
import { exitCodes } from "../errors.ts";
import type { Flags } from "../flags.ts";
import { describeNextSteps } from "../next-steps.ts";
import { print, printStderr } from "../output.ts";
import { asText, formatDuration, formatUsage, indent } from "../text.ts";
import { describeDryRun } from "./dry-run.ts";

export interface Outcome {
  result: RunResult;
  /** How long this attempt took. */
  durationMs: number;
  /** This attempt changed files, or an earlier one may have. */
  mayHaveChangedFiles?: boolean;
}

/** Prints how an attempt ended and what can be done next, and returns the exit code. */
export async function reportOutcome(flags: Flags, { result, durationMs }: Outcome): Promise<number> {
  const heading = `Run ${result.runId} ${result.status} (${formatDuration(durationMs)}, ${formatUsage(result.usage)})`;
  switch (result.status) {
    case "completed":
      if (flags.json) return exitCodes.done;
      printStderr(heading, "green");
      if (flags["dry-run"]) printStderr(describeDryRun(result.output));
      await print(asText(result.output));
      return exitCodes.done;
    case "failed":
      printStderr(`${heading}: ${result.error.message} [${result.error.code}]`, "red");
      if (result.error.hint) printStderr(indent(result.error.hint));
      return exitCodes.failed;
    case "cancelled":
      printStderr(heading, "yellow");
      return exitCodes.stopped;
    case "suspended":
      printStderr(`${heading}: ${result.message}`, "yellow");
      printStderr(`\n${describeNextSteps(flags, result.runId, result, result.approvals, result.waits)}`);
      return result.reason === "interrupted" ? exitCodes.stopped : exitCodes.suspended;
  }
}
