import { printResult, tell } from "../output.ts";
import { statusOf } from "../run-status.ts";
import type { Invocation } from "../table.ts";

export default async function importRun({ args: [file = ""], flags, host }: Invocation): Promise<void> {
  const run = await (await host()).import(file);
  tell(`Imported run ${run.id}: ${statusOf(run)}.`);
  await printResult(flags, run, () => run.id);
}
