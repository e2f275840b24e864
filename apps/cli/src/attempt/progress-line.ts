import type { RunEvent } from "@reins/core";
import { describeEvent } from "../describe-event.ts";
import type { Line, Style } from "../output.ts";
import { describeCall } from "./call-lines.ts";

/** The progress line for an event, or `undefined` if the event is not worth one. */
export function progressLine(event: RunEvent, stepPath: string, duration: string): Line | undefined {
  const detailLine = (style?: Style, text = describeEvent(event)): Line => ({
    text: `  ${stepPath ? `${stepPath}: ` : ""}${text}`,
    style,
  });
  switch (event.type) {
    case "run.started":
      return { text: `Run ${event.runId} started: ${describeEvent(event)}`, style: "bold" };
    case "run.resumed":
      return { text: `Run ${event.runId} resumed: ${describeEvent(event)}`, style: "bold" };
    case "step.started":
      return { text: `▸ ${stepPath}` };
    case "step.completed":
      return { text: `✓ ${stepPath}${event.kept ? " (kept)" : duration}`, style: "green" };
    case "step.skipped":
      return { text: `- ${stepPath} skipped`, style: "dim" };
    case "step.failed":
      return { text: `✗ ${stepPath}${duration}: ${describeEvent(event)}`, style: "red" };
    case "task.started":
      return event.expert || event.runtime !== "native" ? detailLine() : undefined;
    case "authority.decided":
      return event.decision === "allow" ? undefined : detailLine("yellow");
    case "tool.completed":
      // DENY_REQUESTABLE means that a program's call needs approval, which the decision's line has just said.
      return event.error && event.error.code !== "DENY_REQUESTABLE" ? detailLine("yellow") : undefined;
    case "notice":
      return detailLine(event.level === "warning" ? "yellow" : undefined, event.message);
    case "task.moved":
    case "step.retrying":
    case "model.retrying":
      return detailLine("yellow");
    case "tool.proposed":
      return detailLine(undefined, describeCall(event.tool, event.input));
    case "message.received":
    case "webhook.started":
    case "wait.started":
    case "wait.ended":
    case "approval.resolved":
    case "artifact.created":
    case "context.compacted":
      return detailLine();
    default:
      return undefined;
  }
}
