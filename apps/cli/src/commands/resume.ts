import { attend } from "../attempt/attend.ts";
import { badInput, reportProblems } from "../errors.ts";
import { oneOf } from "../flag-values.ts";
import { tell } from "../output.ts";
import type { Invocation } from "../table.ts";

export default function resume(invocation: Invocation): Promise<number> {
  const { args, flags } = invocation;
  const [runId] = args;
  if ((runId === undefined) === !flags.all) {
    throw badInput('"reins resume" needs either a run or --all.', '"reins runs" lists the runs.');
  }
  const choice = flags["in-doubt"];
  const inDoubt = choice === undefined ? undefined : oneOf("in-doubt", choice, ["retry", "skip", "fail"]);
  return attend(invocation, async (host, options) => {
    if (runId !== undefined) return [await host.resume(runId, { ...options, inDoubt })];
    const runs = await host.recover({ ...options, inDoubt, onSkipped: (problem) => reportProblems([problem]) });
    if (runs.length === 0) tell("No run is ready to go on.");
    return runs;
  });
}
