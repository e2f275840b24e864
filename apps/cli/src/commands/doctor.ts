import type { Diagnosis } from "@reins/host";
import { badInput, exitCodes } from "../errors.ts";
import { milliseconds } from "../flag-values.ts";
import { printResult } from "../output.ts";
import type { Invocation } from "../table.ts";
import { columns, elapsed, spent } from "../text.ts";

export default async function doctor({ flags, host }: Invocation): Promise<number> {
  if (flags.timeout !== undefined && !flags.live) throw badInput("--timeout limits only live checks.", "Add --live.");
  const diagnoses = await (await host()).doctor({ live: flags.live, timeoutMs: milliseconds(flags, "timeout") });
  const rows = diagnoses.flatMap((diagnosis) => [
    [diagnosis.status, diagnosis.name, describe(diagnosis)],
    ...(diagnosis.fix ? [["", "", `fix: ${diagnosis.fix}`]] : []),
  ]);
  await printResult(flags, diagnoses, () => columns(rows));
  return diagnoses.some(({ status }) => status === "failed") ? exitCodes.failed : exitCodes.done;
}

function describe({ detail, live }: Diagnosis): string {
  return live?.usage?.totalTokens ? `${detail} (${elapsed(live.durationMs)}, ${spent(live.usage)})` : detail;
}
