import { badInput, exitCodes } from "../errors.ts";
import { wholeNumber } from "../flag-values.ts";
import { catchInterruption } from "../interruption.ts";
import { tell } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function worker({ flags, host }: Invocation): Promise<number> {
  const concurrency = wholeNumber(flags, "concurrency");
  if (flags.stdio) {
    if (concurrency) throw badInput("A worker on --stdio does one run.", "Leave out --concurrency.");
    return (await import("@reins/worker")).serveWorker(host);
  }
  const signal = catchInterruption();
  await (await host()).worker({ signal, concurrency, log: (line) => tell(`${new Date().toISOString()} ${line}`) });
  return exitCodes.done;
}
