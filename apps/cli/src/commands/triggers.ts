import type { TriggerFiring, TriggerStatus } from "@reins/host";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatColumns, oneLine } from "../text.ts";

export default async function triggers({ flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const found = await host.triggers();
  if (found.length === 0 && !flags.json) return printStderr("No triggers.");
  const rows = found.map((each) => [each.name, when(each), oneLine(each.run), nextOf(each), describe(each.last)]);
  await printResult(flags, found, () => formatColumns([["TRIGGER", "WHEN", "RUNS", "NEXT", "LAST"], ...rows]));
}

function when({ kind, cron, timezone, scheme }: TriggerStatus): string {
  return kind === "cron" ? `${cron} (${timezone})` : `webhook (${scheme})`;
}

function nextOf({ next = "-", waitsFor }: TriggerStatus): string {
  return waitsFor === undefined ? next : `after ${waitsFor}`;
}

function describe(firing: TriggerFiring | undefined): string {
  if (!firing) return "-";
  return oneLine(`${firing.at} ${firing.outcome}: ${firing.runId ?? firing.message}`);
}
