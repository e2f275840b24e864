import type { RunResult } from "@reins/host";
import { exitCodes } from "../errors.ts";
import { nextSteps } from "../next-steps.ts";
import { print, tell } from "../output.ts";
import type { Flags } from "../table.ts";
import { asText, elapsed, indent, spent } from "../text.ts";
import { describeDryRun } from "./dry-run.ts";

/** Tells how an attempt ended and what can be done next, and gives the exit code. */
export async function reportOutcome(flags: Flags, { result, ms }: { result: RunResult; ms: number }): Promise<number> {
  const heading = `Run ${result.runId} ${result.status} (${elapsed(ms)}, ${spent(result.usage)})`;
  switch (result.status) {
    case "completed":
      if (flags.json) return exitCodes.done;
      tell(heading, "green");
      if (flags["dry-run"]) tell(describeDryRun(result.output));
      await print(asText(result.output));
      return exitCodes.done;
    case "failed":
      tell(`${heading}: ${result.error.message} [${result.error.code}]`, "red");
      if (result.error.hint) tell(indent(result.error.hint));
      return exitCodes.failed;
    case "cancelled":
      tell(heading, "yellow");
      return exitCodes.stopped;
    case "suspended":
      tell(`${heading}: ${result.message}`, "yellow");
      tell(`\n${nextSteps(flags, result.runId, result, result.approvals)}`);
      return result.reason === "interrupted" ? exitCodes.stopped : exitCodes.suspended;
  }
}
