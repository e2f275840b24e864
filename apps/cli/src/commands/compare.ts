import type { ComparedRun, Host, StartedComparison } from "@reins/host";
import { askAtTerminal } from "../attempt/ask.ts";
import { createProgressReporter } from "../attempt/progress.ts";
import { openView, stopOnInterruption, type View } from "../attempt/view.ts";
import { describeComparison } from "../describe-comparison.ts";
import { badInput, exitCodes, reportError, reportProblems } from "../errors.ts";
import { budgetFromFlags } from "../flag-values.ts";
import type { Flags } from "../flags.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { describeNextSteps } from "../next-steps.ts";
import { printResult, printStderr } from "../output.ts";
import { readPipedInput } from "../piped-input.ts";
import { canAsk } from "../terminal.ts";
import { indent } from "../text.ts";

export default async function compare({ args: [text = ""], flags, openHost }: Invocation): Promise<number> {
  if (flags.runtime === undefined) {
    throw badInput('"reins compare" needs --runtime.', "Name two or more, as in --runtime claude-code,codex.");
  }
  const runtimes = flags.runtime.split(",").map((name) => name.trim());
  const check = typeof flags.check === "string" ? flags.check : undefined;
  const budget = budgetFromFlags(flags);
  const input = await readPipedInput({ wait: flags.stdin === true });
  const host = await openHost();
  const interruption = catchInterruption();

  const view = openView(flags);
  const ask = canAsk() ? askAtTerminal(view, host, flags) : undefined;
  const comparison = await host.compare(text, { runtimes, check, input, budget, ask, model: flags.model });
  reportProblems(comparison.warnings);
  const errors = await watch(comparison, view, flags, interruption);
  for (const error of errors) await reportError(error, false);

  const rows = await comparison.result();
  for (const row of rows) await reportTrouble(host, flags, row);
  await printResult(flags, rows, () => describeComparison(flags, rows));
  return exitCodeOf(rows);
}

/** Shows the runs' progress until all have stopped. Gives the errors of those that could not record their end. */
async function watch(
  { runs }: StartedComparison,
  view: View,
  flags: Flags,
  interruption: AbortSignal,
): Promise<unknown[]> {
  stopOnInterruption(interruption, view, runs);

  const width = Math.max(...runs.map(({ runtime }) => runtime.length));
  const watched = runs.map(async (run) => {
    const show = createProgressReporter(view, `${run.runtime.padEnd(width)}  `);
    for await (const event of run.events()) {
      if (!flags.json) show(event);
    }
    await run.result();
  });
  const outcomes = await Promise.allSettled(watched);
  view.close();
  return outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
}

async function reportTrouble(host: Host, flags: Flags, row: ComparedRun): Promise<void> {
  const { runtime, runId, error, suspension } = row;
  if (error) {
    printStderr(`\n${runtime} failed: ${error.message} [${error.code}]`, "red");
    if (error.hint) printStderr(indent(error.hint));
  }
  if (suspension && runId !== undefined) {
    printStderr(`\n${runtime} waits: ${suspension.message}`, "yellow");
    const { approvals, waits } = await host.get(runId);
    printStderr(describeNextSteps(flags, runId, suspension, approvals, waits));
  }
}

/** That of the run which came off worst. A check that fails is a finding, and no failure of the command. */
function exitCodeOf(rows: ComparedRun[]): number {
  const wasStopped = ({ status, suspension }: ComparedRun): boolean =>
    status === "cancelled" || suspension?.reason === "interrupted";
  if (rows.some(wasStopped)) return exitCodes.stopped;
  if (rows.some(({ status }) => status === "failed" || status === "running")) return exitCodes.failed;
  return rows.some(({ status }) => status === "suspended") ? exitCodes.suspended : exitCodes.done;
}
