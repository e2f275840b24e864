import { badInput, exitCodes } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatColumns } from "../text.ts";

export default async function compile({ flags, openHost }: Invocation): Promise<number> {
  const { target, out = "." } = flags;
  const check = flags.check === true;
  if (target === undefined) {
    throw badInput('"reins policy compile" needs --target.', "Use claude-code, codex, gemini or cursor.");
  }

  const host = await openHost();
  const compiled = await host.compilePolicy(target, { out, check });
  const rows = compiled.fields.map(({ field, fidelity, note = "" }) => [field, fidelity, note]);
  await printResult(flags, compiled, () => formatColumns(rows));

  for (const { path, changed } of compiled.files) {
    if (!changed) printStderr(`${path} is up to date.`);
    else if (check) printStderr(`${path} has drifted from the policy. Run this without --check to mend it.`);
    else printStderr(`Wrote ${path}.`);
  }
  const anyChanged = compiled.files.some(({ changed }) => changed);
  return check && anyChanged ? exitCodes.failed : exitCodes.done;
}
