import type { ComparedRun } from "@reins/host";
import { listFiles } from "./describe-changes.ts";
import type { Flags } from "./flags.ts";
import { suggestedCommand } from "./next-steps.ts";
import { formatColumns, formatCount, formatDuration, formatUsage, indent } from "./text.ts";

const maxFilesListed = 10;

/** A row for each runtime, the files that each changed, and last the commands that bring a result in. */
export function describeComparison(flags: Flags, rows: ComparedRun[]): string {
  const table = rows.map((row) => [
    row.movedTo ? `${row.runtime}, then ${row.movedTo}` : row.runtime,
    row.runId ?? "-",
    row.status,
    describeCheck(row),
    formatCount(row.files.length, "file"),
    formatDuration(row.durationMs),
    formatUsage(row.usage),
  ]);
  const sections = [formatColumns([["Runtime", "Run", "Status", "Check", "Changed", "Time", "Usage"], ...table])];

  for (const { runtime, files } of rows.filter((row) => row.files.length > 0)) {
    const more = files.length > maxFilesListed ? `\n  and ${files.length - maxFilesListed} more` : "";
    sections.push(`${runtime}\n${listFiles(files.slice(0, maxFilesListed))}${more}`);
  }

  const commands = rows.flatMap(({ runtime, runId }) =>
    runId === undefined ? [] : [`${suggestedCommand(flags, "apply", runId)}  # ${runtime}`],
  );
  sections.push(`\`reins diff RUN\` shows a result. Bring one in with:\n${indent(commands.join("\n"))}`);
  return sections.join("\n\n");
}

function describeCheck({ check }: ComparedRun): string {
  if (!check) return "-";
  if (check.error) return check.error.code === "DENIED" ? "denied" : `no result (${check.error.code})`;
  return check.exitCode === 0 ? "passed" : `failed (exit ${check.exitCode})`;
}
