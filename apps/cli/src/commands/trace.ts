import { describeTrail, isJsonObject, type Json, type LabelTrail } from "@reins/core";
import type { ToolTrace, TracedApproval, TracedCall, TracedWait } from "@reins/host";
import { describeMove, describeWait } from "../describe-event.ts";
import type { Invocation } from "../invocation.ts";
import { printResult } from "../output.ts";
import { escapeControls, indent } from "../text.ts";

const maxValueLength = 1000;

export default async function trace({ args: [runId = ""], flags, openHost }: Invocation): Promise<void> {
  const host = await openHost();
  const toolTrace = await host.trace(runId);
  await printResult(flags, toolTrace, () => escapeControls(describe(toolTrace)));
}

function describe({ runId, calls, approvals, moves = [], waits = [] }: ToolTrace): string {
  // An approval of a call has that call's labels, which are shown with it. A webhook's has its own.
  const describeAlone = (approval: TracedApproval): string =>
    [describeApproval(approval), ...describeLabels("  holds", approval.labels)].join("\n");
  const sections = [...calls.map(describeCall), ...approvals.map(describeAlone), ...waits.map(describeTracedWait)];
  for (const move of moves.toReversed()) sections.splice(move.afterCalls, 0, `${describeMove(move)}  (${move.path})`);
  return sections.join("\n\n") || `Run ${runId} has made no calls.`;
}

function describeCall(call: TracedCall): string {
  const { tool, input, path, decisions, approvals, calls, connections = [], waits = [], logs = [] } = call;
  const code = programOf(call);
  const heading = code === undefined ? `${escapeNewlines(tool)} ${truncatedJson(input)}` : escapeNewlines(tool);
  const details = [
    ...describeLabels("holds", call.labels),
    ...decisions.map(describeDecision),
    ...approvals.map(describeApproval),
    ...connections.map((connection) => `network ${connection.host}: ${describeDecision(connection)}`),
    ...calls.map(describeCall),
    ...waits.map(describeTracedWait),
    ...logs.map((line) => `console: ${escapeNewlines(line)}`),
    describeEnd(call),
    ...describeLabels("brings", call.resultLabels),
  ];
  if (code !== undefined) details.unshift(indent(code.trim(), "│ "));
  return `${heading}  (${path})\n${indent(details.join("\n"))}`;
}

/** The source of a `run_code` call, which is shown as lines and not as JSON. */
function programOf({ tool, input }: TracedCall): string | undefined {
  if (tool !== "run_code" || !isJsonObject(input)) return undefined;
  return typeof input.code === "string" ? input.code : undefined;
}

function describeLabels(verb: string, labels: LabelTrail[] = []): string[] {
  return labels.map((trail) => `${verb} ${escapeNewlines(describeTrail(trail))}`);
}

function describeDecision({ decision, rule, reason }: TracedCall["decisions"][number]): string {
  const summary = `${decision} by ${rule}`;
  return decision === "allow" ? summary : `${summary}: ${escapeNewlines(reason)}`;
}

function describeEnd({ status, output = null, error, dryRun }: TracedCall): string {
  if (error) return `error ${error.code}: ${escapeNewlines(error.message)}`;
  if (status === "completed") return `${dryRun ? "dry run" : "result"} ${truncatedJson(output)}`;
  return status === "started" ? "started, with no result" : "no result yet";
}

function describeApproval({ id, reason, answer }: TracedApproval): string {
  const asked = `approval ${id}: ${escapeNewlines(reason)}`;
  if (!answer) return `${asked}\n  no answer taken up yet`;
  const { approved, by, note, timedOut, respondedAt } = answer;
  if (timedOut) return `${asked}\n  expired at ${respondedAt}`;
  let verdict = approved ? "approved" : "denied";
  if (by) verdict += ` by ${by}`;
  verdict += ` at ${respondedAt}`;
  if (note) verdict += `: ${note}`;
  return `${asked}\n  ${escapeNewlines(verdict)}`;
}

function describeTracedWait(wait: TracedWait): string {
  const { path, signal, endedAt, timedOut, output = null } = wait;
  const heading = `wait ${describeWait(wait)}  (${path})`;
  if (!endedAt) return `${heading}\n  not ended`;
  if (timedOut) return `${heading}\n  timed out, taken up at ${endedAt}`;
  return `${heading}\n  ended at ${endedAt}${signal === undefined ? "" : ` with ${truncatedJson(output)}`}`;
}

/** Keeps text on one line, so that a model's text cannot pass for a line of the trace. */
function escapeNewlines(text: string): string {
  return text.replaceAll("\n", "\\n");
}

function truncatedJson(value: Json): string {
  const json = JSON.stringify(value);
  const excess = json.length - maxValueLength;
  if (excess <= 0) return json;
  return `${json.slice(0, maxValueLength).toWellFormed()}… (${excess} more characters with --json)`;
}
