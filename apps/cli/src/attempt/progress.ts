import type { RunEvent } from "@reins/core";
import { describeEvent, placeOf } from "../describe-event.ts";
import type { Line, Style } from "../output.ts";
import { elapsed, oneLine, spent } from "../text.ts";
import type { View } from "./view.ts";

/** Turns one attempt's events into lines and status rows. Each line names its step, so concurrent ones stay apart. */
export function progress(view: View, prefix: string): (event: RunEvent) => void {
  /** When each unfinished step started, by its path. */
  const steps = new Map<string, number>();
  /** The unfinished line of each stream of text, by its place. */
  const streams = new Map<string, string>();
  const models = new Set<string>();
  const usage = {
    totalTokens: 0,
    costUsd: 0,
    estimated: false,
    costEstimated: false,
    unpricedCalls: 0,
    unreportedCalls: 0,
  };

  const add = (text: string, style?: Style): void => view.add({ text: prefix + text, style });

  view.showStatus(() => [
    ...[...new Set([...steps.keys(), ...streams.keys()])].map((at) => `${prefix}  ${at} │ ${streams.get(at) ?? ""}`),
    prefix + spent(usage),
  ]);

  function stream(place: string, text: string): void {
    const width = Math.max(20, (process.stderr.columns || 80) - prefix.length - place.length - 6);
    const lines = ((streams.get(place) ?? "") + text).split(/\r?\n/).flatMap((line) => wrap(line, width));
    streams.set(place, lines.pop() ?? "");
    for (const line of lines) add(`  ${place} │ ${line}`, "dim");
  }

  function endStream(place: string): void {
    if (streams.get(place)) stream(place, "\n");
    streams.delete(place);
  }

  function take(event: RunEvent): void {
    const place = placeOf(event);
    if (event.type === "text.delta") {
      if (view.isLive) stream(place, event.text);
      return;
    }
    endStream(place);
    if ("model" in event && !models.has(event.model)) {
      models.add(event.model);
      add(`Model: ${labelOf(oneLine(event.model))}`, "cyan");
    }
    const startedAt = steps.get(place);
    const took = startedAt === undefined ? "" : ` (${elapsed(Date.parse(event.time) - startedAt)})`;
    const line = view.isLive && event.type === "step.started" ? undefined : lineOf(event, place, took);
    if (line) add(line.text, line.style);
    tally(event, place);
  }

  function tally(event: RunEvent, place: string): void {
    if (event.type === "step.started") steps.set(place, Date.parse(event.time));
    if (["step.completed", "step.skipped", "step.failed"].includes(event.type)) steps.delete(place);
    if (event.type === "model.completed") {
      usage.totalTokens += event.usage.totalTokens;
      usage.costUsd += event.usage.costUsd ?? 0;
      usage.estimated ||= event.usage.estimated === true;
      usage.costEstimated ||= event.usage.costEstimated === true;
      if (event.usage.costUsd === undefined) usage.unpricedCalls++;
    }
    if (event.type === "model.unreported") usage.unreportedCalls++;
  }

  return take;
}

/** The line for an event that a person would want to see go by. */
function lineOf(event: RunEvent, place: string, took: string): Line | undefined {
  const aside = (style?: Style, text = describeEvent(event)): Line => ({
    text: `  ${place ? `${place}: ` : ""}${text}`,
    style,
  });
  switch (event.type) {
    case "run.started":
      return { text: `Run ${event.runId} started: ${describeEvent(event)}`, style: "bold" };
    case "run.resumed":
      return { text: `Run ${event.runId} resumed: ${describeEvent(event)}`, style: "bold" };
    case "step.started":
      return { text: `▸ ${place}` };
    case "step.completed":
      return { text: `✓ ${place}${event.kept ? " (kept)" : took}`, style: "green" };
    case "step.skipped":
      return { text: `- ${place} skipped`, style: "dim" };
    case "step.failed":
      return { text: `✗ ${place}${took}: ${describeEvent(event)}`, style: "red" };
    case "task.started":
      return event.expert || event.runtime !== "native" ? aside() : undefined;
    case "authority.decided":
      return event.decision === "allow" ? undefined : aside("yellow");
    case "tool.completed":
      // A program's ask has just been shown as its decision.
      return event.error && event.error.code !== "DENY_REQUESTABLE" ? aside("yellow") : undefined;
    case "notice":
      return aside(event.level === "warning" ? "yellow" : undefined, event.message);
    case "step.retrying":
    case "model.retrying":
      return aside("yellow");
    case "tool.proposed":
    case "webhook.started":
    case "approval.resolved":
    case "artifact.created":
    case "context.compacted":
      return aside();
    default:
      return undefined;
  }
}

function labelOf(model: string): string {
  return model.startsWith("scripted/") ? `${model} (scripted: its replies are fixed, and no model is called)` : model;
}

/** Breaks at spaces where it can. Always gives at least one line. */
function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let start = 0;
  while (text.length - start > width) {
    const space = text.slice(start, start + width).lastIndexOf(" ");
    const splitsPair = (text.codePointAt(start + width - 1) ?? 0) > 0xffff;
    const end = start + (space > 0 ? space + 1 : splitsPair ? width - 1 : width);
    lines.push(text.slice(start, end));
    start = end;
  }
  return [...lines, text.slice(start)];
}
