import type { RunDetail } from "@reins/host";
import { describeComparison } from "../describe-comparison.ts";
import { describeWait } from "../describe-event.ts";
import type { Flags } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { describeNextSteps, suggestedCommand } from "../next-steps.ts";
import { printResult } from "../output.ts";
import { describeStatus } from "../run-status.ts";
import { asText, formatColumns, formatUsage, indent, oneLine } from "../text.ts";

export default async function show({ args: [runId = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const run = await host.get(runId);
  const compared = run.comparison && !flags.json ? (await host.comparison(run.id)).runs : undefined;
  const comparison = compared ? `\n\nComparison\n${indent(describeComparison(flags, compared))}` : "";
  await printResult(flags, run, () => describe(run, flags) + comparison);
}

function describe(run: RunDetail, flags: Flags): string {
  const { id, error, suspension, output } = run;
  const sections = [formatSummary(run)];
  if (!run.open) {
    const rows = run.steps.map((step) => [step.id, step.type, step.status]);
    sections.push(`Steps\n${indent(formatColumns(rows))}`);
  }
  if (error) {
    const details = [error.message, error.hint].filter(Boolean).join("\n");
    sections.push(`Error ${error.code}\n${indent(details)}`);
  }
  if (run.waits) {
    const rows = run.waits.map((wait) => [oneLine(wait.stepId ?? ""), describeWait(wait)]);
    sections.push(`Waits\n${indent(formatColumns(rows))}`);
  }
  if (suspension)
    sections.push(`${suspension.message}\n${describeNextSteps(flags, id, suspension, run.approvals, run.waits)}`);
  if (run.abandoned) {
    const words = run.open ? ["mcp", "--run-id", id] : ["resume", id];
    sections.push(`Its process is gone. Go on with:\n${indent(suggestedCommand(flags, ...words))}`);
  }
  if (output !== undefined) sections.push(`Output\n${asText(output)}`);
  return sections.join("\n\n");
}

function formatSummary(run: RunDetail): string {
  const rows = [
    ["Run", run.id],
    ["Name", run.name],
  ];
  if (run.continues) rows.push(["Continues", run.continues]);
  if (run.continuedBy) rows.push(["Continued by", run.continuedBy]);
  if (run.forkedFrom) rows.push(["Forked from", `${run.forkedFrom.runId}, at ${run.forkedFrom.stepId}`]);
  rows.push(
    ["Status", describeStatus(run)],
    ["Started", run.createdAt],
    ["Updated", run.updatedAt],
    ["Attempts", String(run.attempts)],
    ["Usage", formatUsage(run.usage)],
  );
  return formatColumns(rows);
}
