import type { RunEvent } from "@reins/core";
import { describeEvent, placeOf } from "../describe-event.ts";
import type { Style } from "../output.ts";
import { elapsed, oneLine, spent } from "../text.ts";
import type { View } from "./view.ts";

export interface Progress {
  take(event: RunEvent): void;
  /** What a dry run would have changed, and the approvals that it would have needed. */
  dryRun: string[];
}

/** Turns one attempt's events into lines and status rows. Each line names its step, so concurrent ones stay apart. */
export function progress(view: View, prefix: string): Progress {
  /** When each unfinished step started, by its path. */
  const steps = new Map<string, number>();
  /** The unfinished line of each stream of text, by its place. */
  const streams = new Map<string, string>();
  const models = new Set<string>();
  const usage = { totalTokens: 0, costUsd: 0 };
  const dryRun: string[] = [];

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

  function endStep(event: RunEvent, place: string): string {
    const startedAt = steps.get(place);
    steps.delete(place);
    return startedAt === undefined ? "" : ` (${elapsed(Date.parse(event.time) - startedAt)})`;
  }

  function take(event: RunEvent): void {
    const place = placeOf(event);
    if (event.type === "text.delta") return view.isLive ? stream(place, event.text) : undefined;
    endStream(place);
    const detail = describeEvent(event);
    const aside = (text: string, style?: Style): void => add(`  ${place ? `${place}: ` : ""}${text}`, style);
    switch (event.type) {
      case "run.started":
        return view.add({ text: `Run ${event.runId} started: ${oneLine(event.name)}`, style: "bold" });
      case "run.resumed":
        return view.add({ text: `Run ${event.runId} resumed: attempt ${event.attempt}`, style: "bold" });
      case "step.started":
        steps.set(place, Date.parse(event.time));
        return view.isLive ? undefined : add(`▸ ${place}`);
      case "step.completed":
        return add(`✓ ${place}${endStep(event, place)}`, "green");
      case "step.skipped":
        return add(`- ${place} skipped${endStep(event, place)}`, "dim");
      case "step.failed":
        return add(`✗ ${place}${endStep(event, place)}: ${detail}`, "red");
      case "model.started":
      case "model.completed":
        if (!models.has(event.model)) add(`Model: ${labelOf(event.model)}`, "cyan");
        models.add(event.model);
        if (event.type === "model.started") return;
        usage.totalTokens += event.usage.totalTokens;
        usage.costUsd += event.usage.costUsd ?? 0;
        return;
      case "task.started":
        return event.expert || event.runtime !== "native" ? aside(detail) : undefined;
      case "authority.decided":
        if (event.decision === "ask") dryRun.push(`${place}: ${event.tool} would need approval (${event.rule})`);
        return event.decision === "allow" ? undefined : aside(detail, "yellow");
      case "tool.completed":
        if (event.dryRun) dryRun.push(`${place}: ${event.tool} would change: ${oneLine(event.output ?? null, 400)}`);
        return event.error ? aside(detail, "yellow") : undefined;
      case "notice":
        return aside(event.message, event.level === "warning" ? "yellow" : undefined);
      case "step.retrying":
      case "model.retrying":
        return aside(detail, "yellow");
      case "tool.proposed":
      case "webhook.started":
      case "approval.resolved":
      case "artifact.created":
      case "context.compacted":
        return aside(detail);
    }
  }

  return { take, dryRun };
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
