import type { Json } from "@reins/core";
import { count, indent, oneLine } from "../text.ts";

type Planned = {
  path: string;
  tool?: string;
  webhook?: string;
  input?: Json;
  reason?: string;
  rule?: string;
  result?: Json;
  preview?: string | null;
};

/** The output of a completed dry run, for a person. */
export function describeDryRun(output: Json): string {
  const { changes, approvals, endedEarly } = output as {
    changes: Planned[];
    approvals: Planned[];
    endedEarly?: string;
  };
  const call = ({ path, tool, input, webhook }: Planned): string =>
    tool ? `${tool} ${oneLine(input ?? {}, 200)}` : oneLine(webhook ?? path);
  const item = (planned: Planned, detail: Json | undefined): string =>
    indent(detail ? `${call(planned)}\n${indent(oneLine(detail, 400))}` : call(planned));
  return [
    `A dry run: nothing was written. A real run would make ${count(changes.length, "change")}`,
    ...changes.map((change) => item(change, change.result ?? change.preview)),
    `and need ${count(approvals.length, "approval")}`,
    ...approvals.map((approval) => item(approval, [approval.reason, approval.rule && `(${approval.rule})`].join(" "))),
    ...(endedEarly ? [`It ended early, so there may be more. ${endedEarly}`] : []),
  ].join("\n");
}
