import type { Validation } from "@reins/host";
import { exitCodes, reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { print, printJson } from "../output.ts";

export default async function validate({ args, flags, openHost }: Invocation): Promise<number> {
  const host = await openHost();
  const results: (Validation & { valid: boolean })[] = [];
  const reported = new Set<string>();
  for (const file of args) {
    const validation = await host.validate(file);
    const valid = validation.problems.every((problem) => problem.severity !== "error");
    results.push({ ...validation, valid });
    if (flags.json) continue;

    // Problems in the host's own rules come back with every file, and are printed only once.
    reportProblems(validation.problems.filter((problem) => !reported.has(JSON.stringify(problem))));
    for (const problem of validation.problems) reported.add(JSON.stringify(problem));
    if (valid) await print(`${file}: valid ${validation.kind ?? "file"}`);
  }

  if (flags.json) await printJson(results);
  return results.every(({ valid }) => valid) ? exitCodes.done : exitCodes.badInput;
}
