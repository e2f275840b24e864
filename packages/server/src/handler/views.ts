// Turns the host's values into what a caller may see. Each field is copied by name, so a new one stays behind.
import type { Answer, Approval, Artifact, ErrorInfo, Message, Part, Suspension, Usage } from "@reins/core";
import type { PlannedStep, RunSummary } from "@reins/host";
import type { HandlerDetail } from "./types.ts";
import type { View } from "./view-schemas.ts";

export interface Viewer {
  /** The caller's own id. */
  id: string;
  sees(detail: HandlerDetail): boolean;
  /** Whether they see this tool's arguments and results. Those of other tools hold the server's paths and files. */
  seesCallsOf(tool: string): boolean;
}

/** Where the engine keeps the whole of a tool's result that it has cut. */
const cutResultsFolder = "@results/";

export function usageView(viewer: Viewer, { inputTokens, outputTokens, totalTokens, costUsd }: Usage): View<"Usage"> {
  return { inputTokens, outputTokens, totalTokens, costUsd: viewer.sees("costs") ? costUsd : undefined };
}

export function errorView(viewer: Viewer, { code, message, hint }: ErrorInfo, subject: "run" | "call"): ErrorInfo {
  // A denial's message names the rule, or the person who refused.
  const isDenial = code.startsWith("DENI") || code === "APPROVAL_DENIED";
  const isShown = viewer.sees("errors") && (!isDenial || (viewer.sees("rules") && viewer.sees("principals")));
  if (isShown) return { code, message, hint };
  return { code, message: `The ${subject} ${isDenial ? "was refused" : "failed"}.` };
}

export function suspensionView(viewer: Viewer, { reason, message, until }: Suspension): Suspension {
  const isShown = viewer.sees("rules") && viewer.sees("errors");
  return { reason, message: isShown ? message : `The run is waiting (${reason}).`, until };
}

export function summaryView(viewer: Viewer, run: RunSummary): View<"RunSummary"> {
  const { id, name, tenant, status, abandoned, queued, createdAt, updatedAt } = run;
  const suspension = run.suspension && suspensionView(viewer, run.suspension);
  const usage = run.usage && usageView(viewer, run.usage);
  return { id, name, tenant, status, abandoned, queued, suspension, usage, createdAt, updatedAt };
}

/** Whoever can answer is shown all of what they would approve. */
export function approvalView(viewer: Viewer, approval: Approval, canApprove?: boolean): View<"Approval"> {
  const { id, runId, kind, stepId, tool, requestedAt, expiresAt } = approval;
  const seesCall = canApprove || viewer.seesCallsOf(tool ?? "");
  // An Expert's question is put to the user. An MCP server's is part of a call, and is as private as that call.
  const showsQuestion = kind === "input" && (approval.schema === undefined || seesCall);
  const showsInput = seesCall || showsQuestion;
  // A tool's or a skill's reason comes from a rule. A step's prompt is written for whoever answers it.
  const showsReason = kind === "input" ? showsQuestion : viewer.sees("rules") || (kind === "step" && canApprove);
  return {
    id,
    runId,
    kind,
    stepId,
    tool,
    input: showsInput ? approval.input : undefined,
    reason: showsReason ? approval.reason : "This needs approval.",
    preview: canApprove ? approval.preview : undefined,
    requestedAt,
    expiresAt,
    canApprove,
  };
}

export function personView(viewer: Viewer, by: string | undefined): string | undefined {
  return by === viewer.id || viewer.sees("principals") ? by : undefined;
}

export function answerView(viewer: Viewer, answer: Answer): View<"Answer"> {
  const { approved, note, response, timedOut, respondedAt } = answer;
  const by = personView(viewer, answer.by);
  const words = by === undefined ? undefined : { by, note, response };
  return { approved, ...words, timedOut, respondedAt };
}

export function artifactViews(viewer: Viewer, artifacts: Artifact[]): View<"Artifacts"> {
  return artifacts
    .filter(({ name }) => viewer.sees("tools") || !name.startsWith(cutResultsFolder))
    .map(({ id, name, mediaType, size }) => ({ id, name, mediaType, size }));
}

export function stepView({ id, type, after, steps }: PlannedStep): View<"GraphStep"> {
  return { id, type, after, steps: steps?.map(stepView) };
}

export function messageView(viewer: Viewer, { role, content }: Message): View<"Message"> {
  return { role, content: content.flatMap((part) => partView(viewer, part) ?? []) };
}

function partView(viewer: Viewer, part: Part): View<"Message">["content"][number] | undefined {
  switch (part.type) {
    case "text":
    case "reasoning":
      return part.text ? { type: part.type, text: part.text } : undefined;
    case "image":
      return { type: "image", mediaType: part.mediaType, data: part.data };
    case "file":
      return { type: "file", mediaType: part.mediaType, data: part.data, name: part.name };
    case "tool-call": {
      const { id, name, input } = part.call;
      return { type: "tool-call", call: { id, name, input: viewer.seesCallsOf(name) ? input : undefined } };
    }
    default:
      return undefined;
  }
}
