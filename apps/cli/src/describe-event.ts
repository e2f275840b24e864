import { type EventOf, type RunEvent, textOf, type Wait } from "@reins/core";
import { formatCount, formatDuration, formatUsage, oneLine } from "./text.ts";

const maxMessageLength = 400;

/** The step or delegate in which an event happened: its path, without the turn or call inside it. */
export function stepPathOf({ path, stepId }: RunEvent): string {
  const parts = path?.split("/") ?? [];
  const isTurnOrCall = (part: string): boolean => part !== stepId && /^(turn|call|wait)(\[|$)/.test(part);
  const stepIndex = parts.findLastIndex((part) => !isTurnOrCall(part));
  if (stepIndex < 0) return oneLine(stepId ?? "");

  // A path percent-encodes `%`, `/`, `@`, `[` and `]` in a step's id, such as an Expert's `@acme/reviewer`.
  const escaped = parts.slice(0, stepIndex + 1).join("/");
  return oneLine(escaped.replace(/%(25|2F|40|5B|5D)/g, decodeURIComponent));
}

const moveReasons = {
  requested: "as asked",
  "rate-limit": "after a rate limit",
  "no-credit": "for want of credit",
  outage: "after an outage",
};

export function describeMove(move: Pick<EventOf<"task.moved">, "from" | "to" | "reason" | "message">): string {
  const moved = `moved from ${move.from} to ${move.to}, ${moveReasons[move.reason] ?? move.reason}`;
  return oneLine(move.message ? `${moved}: ${move.message}` : moved, maxMessageLength);
}

export function describeWait({ signal, until }: Wait): string {
  return oneLine([signal && `for the signal ${signal}`, until && `until ${until}`].filter(Boolean).join(", "));
}

/** What an event says beyond its type and step, on one line. */
export function describeEvent(event: RunEvent): string {
  switch (event.type) {
    case "run.started":
      if (event.continues && !event.forkedFrom) return `${oneLine(event.name)}, continuing ${event.continues}`;
      return oneLine(event.name) + (event.forkedFrom ? `, forked from ${event.forkedFrom.runId}` : "");
    case "run.resumed":
      return `attempt ${event.attempt}`;
    case "run.completed":
    case "step.completed":
      return oneLine(event.output);
    case "run.failed":
    case "step.failed":
      return oneLine(event.error.message, maxMessageLength);
    case "run.suspended":
      return oneLine(`${event.reason}: ${event.message}`, maxMessageLength);
    case "run.cancelled":
      return event.by ? oneLine(`by ${event.by}`) : "";
    case "step.started":
      return event.stepType;
    case "step.retrying":
    case "model.retrying":
      return `retrying in ${formatDuration(event.delayMs)}: ${oneLine(event.error.message, maxMessageLength)}`;
    case "task.started":
      return oneLine(`${event.expert ?? "task"} on ${event.runtime}`);
    case "task.moved":
      return describeMove(event);
    case "model.started":
      return oneLine(event.model);
    case "model.completed":
      return `${oneLine(event.model)}, ${formatUsage(event.usage)}`;
    case "model.unreported":
      return `${oneLine(event.model)} gave no usage, and may have billed the call`;
    case "context.compacted":
      return `summarised ${formatCount(event.messages, "message")}, leaving ${formatCount(event.tokensAfter, "token")}`;
    case "tool.proposed":
      return `${oneLine(event.tool)} ${oneLine(event.input)}`;
    case "authority.decided":
      return oneLine(`${event.tool}: ${event.decision} (${event.rule})`);
    case "network.decided":
      return oneLine(`${event.host}: ${event.decision} (${event.rule})`);
    case "tool.started":
      return oneLine(event.tool);
    case "tool.completed": {
      const outcome = oneLine(event.error?.message ?? event.output ?? "");
      return `${oneLine(event.tool)}${event.error ? " failed" : ""}: ${outcome}`;
    }
    case "webhook.started":
      return oneLine(`${event.method} ${event.url}`);
    case "message.received":
      return oneLine(textOf(event.message), maxMessageLength);
    case "approval.requested":
      return oneLine(`${event.approval.id}: ${event.approval.reason}`);
    case "wait.started":
      return `waiting ${describeWait(event.wait)}`;
    case "wait.ended":
      if (event.wait.signal === undefined) return "its time has come";
      return oneLine(`the signal ${event.wait.signal} ${event.timedOut ? "did not come in time" : "came"}`);
    case "approval.resolved": {
      if (event.timedOut) return oneLine(`${event.approval.id} expired`);
      const verdict = `${event.approval.id} ${event.approved ? "approved" : "denied"}`;
      const by = event.by ? ` by ${event.by}` : "";
      const note = event.note ? `: ${event.note}` : "";
      return oneLine(verdict + by + note, maxMessageLength);
    }
    case "artifact.created":
      return `saved ${oneLine(event.artifact.name)} (${formatCount(event.artifact.size, "byte")})`;
    case "notice":
      return oneLine(event.message, maxMessageLength);
    default:
      return "";
  }
}
