import { badInput, exitCodes } from "../errors.ts";
import { integerFlag } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { printLogLine } from "../output.ts";

export default async function worker({ flags, openHost }: Invocation): Promise<number> {
  const concurrency = integerFlag(flags, "concurrency");
  if (flags.stdio) {
    if (concurrency) throw badInput("A worker on --stdio does one run.", "Leave out --concurrency.");
    const { serveWorker } = await import("@reins/worker");
    return serveWorker(openHost);
  }

  const signal = catchInterruption();
  const host = await openHost();
  await host.worker({ signal, concurrency, log: printLogLine });
  return exitCodes.done;
}
