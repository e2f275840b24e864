import { describeEvent, placeOf } from "../describe-event.ts";
import { exitCodes } from "../errors.ts";
import { wholeNumber } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import { outputClosed, printResult } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function events({ args: [runId = ""], flags, host: open }: Invocation): Promise<number> {
  const after = wholeNumber(flags, "after", 0);
  const host = await open();
  const interruption = catchInterruption();
  const signal = AbortSignal.any([interruption, outputClosed]);
  try {
    for await (const event of host.events(runId, { after, follow: flags.follow, signal })) {
      await printResult(flags, event, () => {
        const fields = [String(event.seq ?? "").padStart(4), event.time, event.type.padEnd(19)];
        return [...fields, placeOf(event), describeEvent(event)].filter(Boolean).join("  ").trimEnd();
      });
      if (signal.aborted) break;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return interruption.aborted ? exitCodes.stopped : exitCodes.done;
}
