import type { RunEvent } from "@reins/core";
import { describeEvent, stepPathOf } from "../describe-event.ts";
import { exitCodes } from "../errors.ts";
import { integerFlag } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { outputClosed, printResult } from "../output.ts";

export default async function events({ args: [runId = ""], flags, openHost }: Invocation): Promise<number> {
  const after = integerFlag(flags, "after", 0);
  const host = await openHost();
  const interruption = catchInterruption();
  const signal = AbortSignal.any([interruption, outputClosed]);

  try {
    for await (const event of host.events(runId, { after, follow: flags.follow, signal })) {
      await printResult(flags, event, () => formatEvent(event));
      if (signal.aborted) break;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return interruption.aborted ? exitCodes.stopped : exitCodes.done;
}

function formatEvent(event: RunEvent): string {
  const seq = String(event.seq ?? "").padStart(4);
  const fields = [seq, event.time, event.type.padEnd(19), stepPathOf(event), describeEvent(event)];
  return fields.filter(Boolean).join("  ").trimEnd();
}
