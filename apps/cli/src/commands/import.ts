import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { describeStatus } from "../run-status.ts";

export default async function importRun({ args: [file = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const run = await host.import(file);
  printStderr(`Imported run ${run.id}: ${describeStatus(run)}.`);
  await printResult(flags, run, () => run.id);
}
