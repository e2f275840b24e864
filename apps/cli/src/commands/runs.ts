import { oneOf, wholeNumber } from "../flag-values.ts";
import { printResult, tell } from "../output.ts";
import { statusOf } from "../run-status.ts";
import type { Invocation } from "../table.ts";
import { columns, oneLine } from "../text.ts";

export default async function runs({ flags, host }: Invocation): Promise<void> {
  const status = flags.status
    ?.flatMap((list) => list.split(","))
    .map((name) => oneOf("status", name, ["running", "suspended", "completed", "failed", "cancelled"]));
  const limit = wholeNumber(flags, "limit");
  const found = await (await host()).runs({ status, limit });
  if (found.length === 0 && !flags.json) return tell("No runs.");
  const rows = found.map((run) => [run.id, statusOf(run), run.updatedAt, oneLine(run.name)]);
  await printResult(flags, found, () => columns([["RUN", "STATUS", "UPDATED", "NAME"], ...rows]));
}
