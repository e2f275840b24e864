import { printResult } from "../output.ts";
import type { Invocation } from "../table.ts";
import { columns } from "../text.ts";

export default async function doctor({ flags, host }: Invocation): Promise<void> {
  const diagnoses = await (await host()).doctor();
  const rows = diagnoses.flatMap(({ status, name, detail, fix }) => [
    [status, name, detail],
    ...(fix ? [["", "", `fix: ${fix}`]] : []),
  ]);
  await printResult(flags, diagnoses, () => columns(rows));
}
