import type { Host, Run, RunOptions } from "@reins/host";
import { exitCodes, reportProblems } from "../errors.ts";
import { commandLine } from "../next-steps.ts";
import { printResult, tell } from "../output.ts";
import type { Invocation } from "../table.ts";
import { budgetOf } from "./attend.ts";

/** Starts runs that go on without this command, and prints their ids. */
export async function detach(
  { flags, host }: Invocation,
  start: (host: Host, options: RunOptions) => Promise<Run[]>,
): Promise<number> {
  const budget = budgetOf(flags);
  for (const { id, warnings } of await start(await host(), { budget, detach: true })) {
    reportProblems(warnings);
    tell(`Follow it with: ${commandLine(flags, "events", id, "--follow")}`);
    await printResult(flags, { id }, () => id);
  }
  return exitCodes.done;
}
