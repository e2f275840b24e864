import type { RunDetail } from "@reins/host";
import { commandLine, nextSteps } from "../next-steps.ts";
import { printResult } from "../output.ts";
import { statusOf } from "../run-status.ts";
import type { Flags, Invocation } from "../table.ts";
import { asText, columns, indent, spent } from "../text.ts";

export default async function show({ args: [runId = ""], flags, host }: Invocation): Promise<void> {
  const run = await (await host()).get(runId);
  await printResult(flags, run, () => describe(run, flags));
}

function describe(run: RunDetail, flags: Flags): string {
  const { id, error, suspension, output } = run;
  const sections = [
    columns([
      ["Run", id],
      ["Name", run.name],
      ...(run.forkedFrom ? [["Forked from", `${run.forkedFrom.runId}, at ${run.forkedFrom.stepId}`]] : []),
      ["Status", statusOf(run)],
      ["Started", run.createdAt],
      ["Updated", run.updatedAt],
      ["Attempts", String(run.attempts)],
      ["Usage", spent(run.usage)],
    ]),
    !run.open && `Steps\n${indent(columns(run.steps.map((step) => [step.id, step.type, step.status])))}`,
    error && `Error ${error.code}\n${indent([error.message, error.hint].filter(Boolean).join("\n"))}`,
    suspension && `${suspension.message}\n${nextSteps(flags, id, suspension, run.approvals)}`,
    run.abandoned &&
      `Its process is gone. Go on with:\n${indent(commandLine(flags, ...(run.open ? ["mcp", "--run-id"] : ["resume"]), id))}`,
    output !== undefined && `Output\n${asText(output)}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}
