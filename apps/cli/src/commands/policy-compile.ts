import { badInput, exitCodes } from "../errors.ts";
import { printResult, tell } from "../output.ts";
import type { Invocation } from "../table.ts";
import { columns } from "../text.ts";

export default async function compile({ flags, host }: Invocation): Promise<number> {
  const { target, out = ".", check } = flags;
  if (target === undefined) {
    throw badInput('"reins policy compile" needs --target.', "Use claude-code, codex, gemini or cursor.");
  }
  const compiled = await (await host()).compilePolicy(target, { out, check });
  const rows = compiled.fields.map(({ field, fidelity, note = "" }) => [field, fidelity, note]);
  await printResult(flags, compiled, () => columns(rows));
  for (const { path, changed } of compiled.files) {
    if (!changed) tell(`${path} is up to date.`);
    else tell(check ? `${path} has drifted from the policy. Run this without --check to mend it.` : `Wrote ${path}.`);
  }
  return check && compiled.files.some(({ changed }) => changed) ? exitCodes.failed : exitCodes.done;
}
