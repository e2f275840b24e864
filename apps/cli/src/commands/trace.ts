import { isJsonObject, type Json } from "@reins/core";
import type { ToolTrace, TracedApproval, TracedCall } from "@reins/host";
import { printResult } from "../output.ts";
import type { Invocation } from "../table.ts";
import { indent, inert } from "../text.ts";

const longestValue = 1000;

export default async function trace({ args: [runId = ""], flags, host }: Invocation): Promise<void> {
  const found = await (await host()).trace(runId);
  await printResult(flags, found, () => inert(describe(found)));
}

function describe({ runId, calls, approvals }: ToolTrace): string {
  const sections = [...calls.map(describeCall), ...approvals.map(describeApproval)];
  return sections.join("\n\n") || `Run ${runId} has made no calls.`;
}

function describeCall(call: TracedCall): string {
  const { tool, input, path, decisions, approvals, calls, logs = [] } = call;
  const code = tool === "run_code" && isJsonObject(input) && typeof input.code === "string" ? input.code : undefined;
  const details = [
    ...(code === undefined ? [] : [indent(code.trim(), "│ ")]),
    ...decisions.map(
      ({ decision, rule, reason }) => `${decision} by ${rule}${decision === "allow" ? "" : `: ${flat(reason)}`}`,
    ),
    ...approvals.map(describeApproval),
    ...calls.map(describeCall),
    ...logs.map((line) => `console: ${flat(line)}`),
    describeEnd(call),
  ];
  return `${flat(tool)}${code === undefined ? ` ${brief(input)}` : ""}  (${path})\n${indent(details.join("\n"))}`;
}

function describeEnd({ status, output = null, error, dryRun }: TracedCall): string {
  if (error) return `error ${error.code}: ${flat(error.message)}`;
  if (status === "completed") return `${dryRun ? "dry run" : "result"} ${brief(output)}`;
  return status === "started" ? "started, with no result" : "no result yet";
}

function describeApproval({ id, reason, answer }: TracedApproval): string {
  const asked = `approval ${id}: ${flat(reason)}`;
  if (!answer) return `${asked}\n  no answer taken up yet`;
  const { approved, by, note, respondedAt } = answer;
  const verdict = `${approved ? "approved" : "denied"}${by ? ` by ${by}` : ""} at ${respondedAt}${note ? `: ${note}` : ""}`;
  return `${asked}\n  ${flat(verdict)}`;
}

/** On one line, so that a model's text cannot pass for a line of the trace. */
function flat(text: string): string {
  return text.replaceAll("\n", "\\n");
}

function brief(value: Json): string {
  const json = JSON.stringify(value);
  const more = json.length - longestValue;
  return more > 0 ? `${json.slice(0, longestValue).toWellFormed()}… (${more} more characters with --json)` : json;
}
