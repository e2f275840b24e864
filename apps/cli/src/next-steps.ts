// Tells the user what a run is waiting for, and which commands continue it.
import { type Approval, describeTrail, type Suspension, type Wait } from "@reins/core";
import type { Flags } from "./flags.ts";
import { asText, indent, oneLine, shellQuote } from "./text.ts";

/**
 * A command for the user to copy. It repeats the current `--config`. If it continues a run, it also repeats `--policy`
 * and `--compute`, because a run does not remember them.
 */
export function suggestedCommand(flags: Flags, ...words: string[]): string {
  const continuesRun = words[0] === "resume" || words[0] === "mcp" || words.includes("--resume");
  const repeated = continuesRun ? (["config", "policy", "compute"] as const) : (["config"] as const);
  const command = ["reins", ...words];
  for (const name of repeated) {
    const value = flags[name];
    if (value !== undefined) command.push(`--${name}`, value);
  }
  return command.map(shellQuote).join(" ");
}

/** Describes an approval with nothing cut: nobody should approve what they have not seen. */
export function describeApproval(approval: Approval): string {
  const { id, stepId, tool, input, reason, preview, premises, labels = [], expiresAt } = approval;
  const subject = [stepId && `step ${stepId}`, tool && `tool ${tool}`, expiresAt && `expires ${expiresAt}`]
    .filter(Boolean)
    .join(", ");
  const lines = [subject ? `${id}  (${subject})` : id, indent(reason)];
  for (const trail of labels) lines.push(indent(oneLine(describeTrail(trail), Infinity)));

  const quote = (text: string): string => indent(text, "  │ ");
  const resolvedInput = premises?.resolvedInput;
  if (resolvedInput !== undefined) lines.push(quote(`It will run with: ${asText(resolvedInput)}`));

  // The arguments as they were proposed are shown only when there is nothing more exact.
  const showsInput = input !== undefined && resolvedInput === undefined;
  const details = preview ?? (showsInput ? asText(input) : undefined);
  if (details) lines.push(quote(details.trimEnd()));
  return lines.join("\n");
}

/** An MCP server's question, for a run that cannot prompt. */
export function describeHeldQuestion(flags: Flags, question: Approval): string {
  const command = suggestedCommand(flags, "approve", question.id, "--response", "ANSWER");
  return `Question ${describeApproval(question)}\nThe call is held open for now. Answer from elsewhere:\n${indent(command)}`;
}

/** What a suspended run waits for, and the commands that continue it. */
export function describeNextSteps(
  flags: Flags,
  runId: string,
  { reason, message, until }: Suspension,
  approvals: Approval[],
  waits: Wait[] = [],
): string {
  const command = (...words: string[]): string => indent(suggestedCommand(flags, ...words));
  const resume = (...extraWords: string[]): string => command("resume", runId, ...extraWords);

  const lines: string[] = [];
  for (const approval of approvals) {
    const response = approval.kind === "input" ? ["--response", "ANSWER"] : [];
    lines.push(describeApproval(approval));
    lines.push(command("approve", approval.id, ...response));
    lines.push(command("deny", approval.id));
    const { grantable } = approval;
    if (grantable) lines.push(indent(`Approving with --always also grants ${grantable.description}.`));
    lines.push("");
  }

  const signals = new Set(waits.flatMap(({ signal }) => signal ?? []));
  if (signals.size > 0)
    lines.push(`Send ${signals.size === 1 ? "the" : "a"} signal, with its data as JSON after the name:`);
  for (const name of signals) lines.push(command("signal", runId, name, "--resume"));

  if (reason === "in-doubt") {
    lines.push("Find out whether it took effect, then choose one:");
    for (const choice of ["retry", "skip", "fail"]) lines.push(resume("--in-doubt", choice));
  } else if (reason === "client") {
    lines.push("Serve it again with:", command("mcp", "--run-id", runId));
  } else if (reason === "budget") {
    // The message names a flag only if the run's own budget is used up. No flag raises the host's limits.
    const flag = /--max-[a-z-]+/.exec(message)?.[0];
    lines.push("Go on with:", flag ? resume(flag, "HIGHER") : resume());
  } else if (reason === "quota") {
    lines.push("See what is used with:", command("quotas"));
    const when = until ? `After ${until}` : "When it is this run's turn";
    lines.push(`${when}, or once you have raised it under \`quotas\` in the host configuration, go on with:`);
    lines.push(command("resume", "--all"), "A daemon does that by itself.");
  } else if (reason === "signal") {
    if (until) lines.push(`Or, after ${until}, go on without it:`, resume());
  } else if (until && approvals.length === 0) {
    lines.push(`After ${until}, go on with:`, resume());
    if (reason === "rate-limit") {
      lines.push("Or go on now, on another runtime or model:", resume("--runtime", "NAME"), resume("--model", "MODEL"));
    }
  } else {
    lines.push(approvals.length > 0 ? "Then go on with:" : "Go on with:", resume());
  }
  return lines.join("\n");
}
