import type { RunEvent } from "@reins/core";
import { stepPathOf } from "../describe-event.ts";
import type { Style } from "../output.ts";
import { formatDuration, formatUsage, oneLine, wrap } from "../text.ts";
import { followCalls } from "./call-lines.ts";
import { progressLine } from "./progress-line.ts";
import type { View } from "./view.ts";

/**
 * Returns a function that shows one attempt's events as lines and status rows. Each line names its step, so that
 * concurrent steps can be told apart. `prefix` does the same for concurrent runs.
 */
export function createProgressReporter(view: View, prefix: string): (event: RunEvent) => void {
  /** When each unfinished step started, by its path. */
  const stepStartTimes = new Map<string, number>();
  /** The unfinished line of streamed model text, by the path of its step. */
  const partialLines = new Map<string, string>();
  const announcedModels = new Set<string>();
  const linesAfter = followCalls();
  const usage = {
    totalTokens: 0,
    costUsd: 0,
    estimated: false,
    costEstimated: false,
    unpricedCalls: 0,
    unreportedCalls: 0,
  };

  const addLine = (text: string, style?: Style): void => view.add({ text: prefix + text, style });

  view.addStatusRows(() => {
    const activeSteps = new Set([...stepStartTimes.keys(), ...partialLines.keys()]);
    const rows = [...activeSteps].map((stepPath) => `${prefix}  ${stepPath} │ ${partialLines.get(stepPath) ?? ""}`);
    return [...rows, prefix + formatUsage(usage)];
  });

  function streamText(stepPath: string, text: string): void {
    const label = `  ${stepPath} │ `;
    const width = Math.max(20, (process.stderr.columns || 80) - prefix.length - label.length - 1);
    const pendingText = (partialLines.get(stepPath) ?? "") + text;
    const lines = pendingText.split(/\r?\n/).flatMap((line) => wrap(line, width));
    partialLines.set(stepPath, lines.pop() ?? "");
    for (const line of lines) addLine(label + line, "dim");
  }

  function endStream(stepPath: string): void {
    if (partialLines.get(stepPath)) streamText(stepPath, "\n");
    partialLines.delete(stepPath);
  }

  function showEvent(event: RunEvent): void {
    const stepPath = stepPathOf(event);
    if (event.type === "text.delta") {
      if (view.isLive) streamText(stepPath, event.text);
      return;
    }
    endStream(stepPath);

    if (event.type !== "task.moved" && "model" in event && !announcedModels.has(event.model)) {
      announcedModels.add(event.model);
      addLine(`Model: ${modelLabel(oneLine(event.model))}`, "cyan");
    }

    const startedAt = stepStartTimes.get(stepPath);
    const duration = startedAt === undefined ? "" : ` (${formatDuration(Date.parse(event.time) - startedAt)})`;
    // A live view shows a running step as a status row instead.
    const isStatusRow = view.isLive && event.type === "step.started";
    const line = isStatusRow ? undefined : progressLine(event, stepPath, duration);
    if (line) addLine(line.text, line.style);
    for (const { text, style } of linesAfter(event)) addLine(`  ${stepPath}: ${text}`, style);
    updateStatus(event, stepPath);
  }

  function updateStatus(event: RunEvent, stepPath: string): void {
    if (event.type === "step.started") stepStartTimes.set(stepPath, Date.parse(event.time));
    if (["step.completed", "step.skipped", "step.failed"].includes(event.type)) stepStartTimes.delete(stepPath);
    if (event.type === "model.completed") {
      usage.totalTokens += event.usage.totalTokens;
      usage.costUsd += event.usage.costUsd ?? 0;
      usage.estimated ||= event.usage.estimated === true;
      usage.costEstimated ||= event.usage.costEstimated === true;
      if (event.usage.costUsd === undefined) usage.unpricedCalls++;
    }
    if (event.type === "model.unreported") usage.unreportedCalls++;
  }

  return showEvent;
}

export function modelLabel(model: string): string {
  return model.startsWith("scripted/") ? `${model} (scripted: its replies are fixed, and no model is called)` : model;
}
