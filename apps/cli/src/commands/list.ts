import { reportProblems } from "../errors.ts";
import type { Invocation } from "../invocation.ts";
import { printResult, printStderr } from "../output.ts";
import { formatColumns, oneLine } from "../text.ts";

export default async function list({ flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const { experts, warnings } = await host.experts({ runtime: flags.runtime });
  reportProblems(warnings);
  if (experts.length === 0 && !flags.json) {
    const none = flags.runtime ? `No Expert works on ${flags.runtime}.` : "No Experts.";
    return printStderr(
      `${none} They are looked for in reins.toml, perstack.toml and .claude/agents/, or in --experts FILE. "coder" is built in.`,
    );
  }

  const rows = experts.map(({ key, runtime, anyRuntime, description = "" }) => [
    key,
    anyRuntime ? "any" : runtime.join(", "),
    oneLine(description, 80),
  ]);
  await printResult(flags, experts, () => formatColumns([["EXPERT", "RUNTIMES", "DESCRIPTION"], ...rows]));
}
