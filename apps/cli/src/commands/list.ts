import { reportProblems } from "../errors.ts";
import { printResult, tell } from "../output.ts";
import type { Invocation } from "../table.ts";
import { columns, oneLine } from "../text.ts";

export default async function list({ flags, host }: Invocation): Promise<void> {
  const { experts, warnings } = await (await host()).experts({ runtime: flags.runtime });
  reportProblems(warnings);
  if (experts.length === 0 && !flags.json) {
    const none = flags.runtime ? `No Expert works on ${flags.runtime}.` : "No Experts.";
    return tell(`${none} They are looked for in reins.toml, perstack.toml and .claude/agents/, or in --experts FILE.`);
  }
  const rows = experts.map(({ key, runtime, anyRuntime, description = "" }) => [
    key,
    anyRuntime ? "any" : runtime.join(", "),
    oneLine(description, 80),
  ]);
  await printResult(flags, experts, () => columns([["EXPERT", "RUNTIMES", "DESCRIPTION"], ...rows]));
}
