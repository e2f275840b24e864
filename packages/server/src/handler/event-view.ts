import type { RunEvent } from "@reins/core";
import type { View } from "./view-schemas.ts";
import {
  answerView,
  approvalView,
  artifactViews,
  errorView,
  messageView,
  personView,
  suspensionView,
  usageView,
  type Viewer,
} from "./views.ts";

/** What a caller may see of an event. A type that is not named here is left out. */
export function eventView(viewer: Viewer, event: RunEvent): View<"Event"> | undefined {
  const { runId, seq, time, path, stepId, callId, childId } = event;
  const envelope = { runId, seq, time, path, stepId, callId, childId };
  // What a delegate or a sub-run says is a result for its parent, and no reply to the caller.
  const isOwnWords = childId === undefined;

  switch (event.type) {
    case "run.started":
    case "run.resumed":
    case "wait.started":
    case "wait.ended":
    case "step.started":
    case "step.completed":
    case "step.skipped":
    case "step.retrying":
    case "step.failed":
      return { type: event.type, ...envelope };
    case "run.completed":
      return { type: event.type, ...envelope, output: event.output, usage: usageView(viewer, event.usage) };
    case "run.failed": {
      const error = errorView(viewer, event.error, "run");
      return { type: event.type, ...envelope, error, usage: usageView(viewer, event.usage) };
    }
    case "run.suspended":
      return { type: event.type, ...envelope, ...suspensionView(viewer, event), usage: usageView(viewer, event.usage) };
    case "run.cancelled":
      return { type: event.type, ...envelope, by: personView(viewer, event.by), usage: usageView(viewer, event.usage) };
    case "message.received": {
      const message = messageView(viewer, event.message);
      return { type: event.type, ...envelope, id: event.id, message, by: personView(viewer, event.by) };
    }
    case "model.started":
    case "model.retrying":
      return isOwnWords ? { type: event.type, ...envelope } : undefined;
    case "text.delta":
      return isOwnWords ? { type: event.type, ...envelope, text: event.text } : undefined;
    case "model.completed": {
      // A model call below a turn's own is a summary of the context, or a reply that was discarded.
      if (!isOwnWords || !path?.endsWith("]")) return undefined;
      const message = messageView(viewer, event.message);
      return { type: event.type, ...envelope, message, finishReason: event.finishReason };
    }
    case "tool.proposed": {
      const { type, tool, parentCallId } = event;
      return { type, ...envelope, tool, input: viewer.seesCallsOf(tool) ? event.input : undefined, parentCallId };
    }
    case "tool.started":
      return { type: event.type, ...envelope, tool: event.tool };
    case "tool.completed": {
      const { type, tool } = event;
      const output = viewer.seesCallsOf(tool) ? event.output : undefined;
      return { type, ...envelope, tool, output, error: event.error && errorView(viewer, event.error, "call") };
    }
    case "approval.requested":
      return { type: event.type, ...envelope, approval: approvalView(viewer, event.approval) };
    case "approval.resolved": {
      const approval = approvalView(viewer, event.approval);
      return { type: event.type, ...envelope, approval, ...answerView(viewer, event) };
    }
    case "artifact.created": {
      const [artifact] = artifactViews(viewer, [event.artifact]);
      return artifact && { type: event.type, ...envelope, artifact };
    }
    case "task.started": {
      if (!viewer.sees("instructions")) return undefined;
      const messages = event.messages.map((message) => messageView(viewer, message));
      return { type: event.type, ...envelope, instructions: event.instructions, messages };
    }
    case "authority.decided":
    case "network.decided": {
      const { type, decision, rule, reason } = event;
      return viewer.sees("rules") ? { type, ...envelope, decision, rule, reason } : undefined;
    }
    default:
      return undefined;
  }
}
