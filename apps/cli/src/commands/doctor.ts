import type { Diagnosis } from "@reins/host";
import { badInput, exitCodes } from "../errors.ts";
import { durationFlag } from "../flag-values.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";
import { formatColumns, formatDuration, formatUsage } from "../text.ts";

export default async function doctor({ flags, openHost }: Invocation): Promise<number> {
  if (flags.timeout !== undefined && !flags.live) throw badInput("--timeout limits only live checks.", "Add --live.");
  const host = await openHost();
  const diagnoses = await host.doctor({ live: flags.live, timeoutMs: durationFlag(flags, "timeout") });

  const rows: string[][] = [];
  for (const diagnosis of diagnoses) {
    rows.push([diagnosis.status, diagnosis.name, describe(diagnosis)]);
    if (diagnosis.fix) rows.push(["", "", `fix: ${diagnosis.fix}`]);
  }
  await printResult(flags, diagnoses, () => formatColumns(rows));
  return diagnoses.some(({ status }) => status === "failed") ? exitCodes.failed : exitCodes.done;
}

function describe({ detail, live }: Diagnosis): string {
  if (!live?.usage?.totalTokens) return detail;
  return `${detail} (${formatDuration(live.durationMs)}, ${formatUsage(live.usage)})`;
}
