import type { Host, Run, RunOptions } from "@reins/host";
import { exitCodes, reportProblems } from "../errors.ts";
import { budgetFromFlags } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { suggestedCommand } from "../next-steps.ts";
import { printResult, printStderr } from "../output.ts";

/** Starts runs that go on without this command, and prints their ids. */
export async function runDetached(
  { flags, openHost }: Invocation,
  start: (host: Host, options: RunOptions) => Promise<Run[]>,
): Promise<number> {
  const budget = budgetFromFlags(flags);
  const host = await openHost();
  const runs = await start(host, { budget, detach: true });
  for (const { id, warnings } of runs) {
    reportProblems(warnings);
    printStderr(`Follow it with: ${suggestedCommand(flags, "events", id, "--follow")}`);
    await printResult(flags, { id }, () => id);
  }
  return exitCodes.done;
}
