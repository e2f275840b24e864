import type { ApplyResult } from "@reins/host";
import { fileName, listFiles, reportLeftOut } from "../describe-changes.ts";
import { reportProblems } from "../errors.ts";
import type { Flags } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { suggestedCommand } from "../next-steps.ts";
import { printResult } from "../output.ts";
import { formatColumns, formatCount, indent } from "../text.ts";

export default async function apply({ args: [runId = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const result = await host.apply(runId, { from: flags.from, branch: flags.branch, dryRun: flags["dry-run"] });
  reportProblems(result.warnings);
  reportLeftOut("Left behind", result.leftOut);
  await printResult(flags, result, () => describe(result, flags));
}

function describe({ runId, files, branches }: ApplyResult, flags: Flags): string {
  if (branches.length > 0) {
    const rows = branches.map(({ name, commit, from }) => [
      name,
      commit.slice(0, 10),
      from === "." ? "" : fileName(from),
    ]);
    return `Run ${runId} is on ${branches.length === 1 ? "this branch" : "these branches"}:\n${indent(formatColumns(rows))}`;
  }
  if (files.length === 0) return `Run ${runId} has nothing to apply.`;

  const count = formatCount(files.length, "file");
  if (flags["dry-run"]) return `This would change ${count}:\n${listFiles(files)}`;
  return [
    `Applied run ${runId} to ${count}:`,
    listFiles(files),
    `Take it back with: ${suggestedCommand(flags, "undo", runId)}`,
  ].join("\n");
}
