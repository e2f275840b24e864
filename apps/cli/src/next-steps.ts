import type { Approval, Suspension } from "@reins/core";
import type { Flags } from "./table.ts";
import { asText, indent, shellWord } from "./text.ts";

/** A command to copy, with the flags of this one that it must not lose: a run's policy is not pinned. */
export function commandLine(flags: Flags, ...words: string[]): string {
  const goesOn = words[0] === "resume" || words[0] === "mcp" || words.includes("--resume");
  const kept = (goesOn ? (["config", "policy", "compute"] as const) : (["config"] as const)).flatMap((name) =>
    flags[name] === undefined ? [] : [`--${name}`, flags[name]],
  );
  return ["reins", ...[...words, ...kept].map(shellWord)].join(" ");
}

/** What is being asked, in full: nobody should approve what they have not seen. */
export function describeApproval({ id, stepId, tool, input, reason, preview, premises }: Approval): string {
  const subject = [stepId && `step ${stepId}`, tool && `tool ${tool}`].filter(Boolean).join(", ");
  const resolved = premises?.resolvedInput;
  const shown = preview ?? (input === undefined || resolved !== undefined ? undefined : asText(input));
  const lines = [subject ? `${id}  (${subject})` : id, indent(reason)];
  if (resolved !== undefined) lines.push(indent(`It will run with: ${asText(resolved)}`, "  │ "));
  return (shown ? [...lines, indent(shown.trimEnd(), "  │ ")] : lines).join("\n");
}

/** What a suspended run waits for, and the commands that go on with it. */
export function nextSteps(
  flags: Flags,
  runId: string,
  { reason, message, until }: Suspension,
  approvals: Approval[],
): string {
  const command = (...words: string[]): string => indent(commandLine(flags, ...words));
  const resume = (...more: string[]): string => command("resume", runId, ...more);
  const lines = approvals.flatMap((approval) => [
    describeApproval(approval),
    command("approve", approval.id, ...(approval.kind === "input" ? ["--response", "ANSWER"] : [])),
    command("deny", approval.id),
    "",
  ]);
  if (reason === "in-doubt") {
    lines.push("Find out whether it took effect, then choose one:");
    lines.push(...["retry", "skip", "fail"].map((choice) => resume("--in-doubt", choice)));
  } else if (reason === "client") {
    lines.push("Serve it again with:", command("mcp", "--run-id", runId));
  } else if (reason === "budget") {
    // The message names a flag only if the run's own budget is used up. No flag lifts the host's.
    const flag = /--max-[a-z-]+/.exec(message)?.[0];
    lines.push("Go on with:", flag ? resume(flag, "HIGHER") : resume());
  } else {
    lines.push(until ? `After ${until}, go on with:` : approvals.length > 0 ? "Then go on with:" : "Go on with:");
    lines.push(resume());
  }
  return lines.join("\n");
}
