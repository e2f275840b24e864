import { runInForeground } from "../attempt/foreground.ts";
import { badInput, reportProblems } from "../errors.ts";
import { inDoubtFlag, integerFlag } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printStderr } from "../output.ts";

export default function resume(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [runId] = args;
  const hasOneTarget = flags.all ? runId === undefined : runId !== undefined;
  if (!hasOneTarget) {
    throw badInput('"reins resume" needs either a run or --all.', '"reins runs" lists the runs.');
  }
  const inDoubt = inDoubtFlag(flags);
  const { runtime, model } = flags;
  if (flags.all && (runtime ?? model) !== undefined) {
    throw badInput("--runtime and --model move one run, so they cannot go with --all.", "Name the run.");
  }
  const concurrency = integerFlag(flags, "concurrency");
  if (concurrency !== undefined && !flags.all) {
    throw badInput("--concurrency applies only to several runs.", "Add --all.");
  }

  return runInForeground(invocation, async (host, options, signal, onResumed) => {
    if (runId !== undefined) return [await host.resume(runId, { ...options, inDoubt, runtime, model })];
    const runs = await host.recover({
      ...options,
      inDoubt,
      concurrency,
      signal,
      onResumed,
      onSkipped: (problem) => reportProblems([problem]),
    });
    if (runs.length === 0) printStderr("No run is ready to go on.");
    return runs;
  });
}
