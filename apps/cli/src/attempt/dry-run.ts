import type { Json } from "@reins/core";
import { formatCount, indent, oneLine } from "../text.ts";

/** A tool call or webhook that a real run would make, or would ask approval for. */
type PlannedCall = {
  path: string;
  tool?: string;
  webhook?: string;
  input?: Json;
  reason?: string;
  rule?: string;
  result?: Json;
  preview?: string | null;
};

type DryRunOutput = {
  changes: PlannedCall[];
  approvals: PlannedCall[];
  endedEarly?: string;
};

/** The output of a completed dry run, for a person. */
export function describeDryRun(output: Json): string {
  const { changes, approvals, endedEarly } = output as DryRunOutput;

  const lines = [`A dry run: nothing was written. A real run would make ${formatCount(changes.length, "change")}`];
  for (const change of changes) lines.push(describeCall(change, change.result ?? change.preview));

  lines.push(`and need ${formatCount(approvals.length, "approval")}`);
  for (const approval of approvals) {
    const rule = approval.rule ? `(${approval.rule})` : "";
    lines.push(describeCall(approval, `${approval.reason ?? ""} ${rule}`));
  }

  if (endedEarly) lines.push(`It ended early, so there may be more. ${endedEarly}`);
  return lines.join("\n");
}

function describeCall({ path, tool, input, webhook }: PlannedCall, detail: Json | undefined): string {
  const call = tool ? `${tool} ${oneLine(input ?? {}, 200)}` : oneLine(webhook ?? path);
  if (!detail) return indent(call);
  return indent(`${call}\n${indent(oneLine(detail, 400))}`);
}
