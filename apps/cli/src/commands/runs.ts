import { integerFlag, parseChoice } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { describeStatus } from "../run-status.ts";
import { formatColumns, formatUsage, oneLine } from "../text.ts";

export default async function runs({ flags, openHost }: Invocation): Promise<void> {
  const status = flags.status
    ?.flatMap((list) => list.split(","))
    .map((name) => parseChoice("status", name, ["running", "suspended", "completed", "failed", "cancelled"]));
  const limit = integerFlag(flags, "limit");

  const host = await openHost();
  const found = await host.runs({ status, limit });
  if (found.length === 0 && !flags.json) return printStderr("No runs.");
  const rows = found.map((run) => [
    run.id,
    describeStatus(run),
    run.updatedAt,
    run.usage ? formatUsage(run.usage) : "-",
    oneLine(run.name),
  ]);
  await printResult(flags, found, () => formatColumns([["RUN", "STATUS", "UPDATED", "COST", "NAME"], ...rows]));
}
