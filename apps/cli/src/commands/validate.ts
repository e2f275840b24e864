import type { Validation } from "@reins/host";
import { exitCodes, reportProblems } from "../errors.ts";
import { print, printJson } from "../output.ts";
import type { Invocation } from "../table.ts";

export default async function validate({ args, flags, host: open }: Invocation): Promise<number> {
  const host = await open();
  const checked: (Validation & { valid: boolean })[] = [];
  const told = new Set<string>();
  for (const file of args) {
    const validation = await host.validate(file);
    const valid = validation.problems.every((problem) => problem.severity !== "error");
    checked.push({ ...validation, valid });
    if (flags.json) continue;
    // What is wrong with the host's rules comes with every file, and is told once.
    reportProblems(validation.problems.filter((problem) => !told.has(JSON.stringify(problem))));
    for (const problem of validation.problems) told.add(JSON.stringify(problem));
    if (valid) await print(`${file}: valid ${validation.kind ?? "file"}`);
  }
  if (flags.json) await printJson(checked);
  return checked.every(({ valid }) => valid) ? exitCodes.done : exitCodes.badInput;
}
