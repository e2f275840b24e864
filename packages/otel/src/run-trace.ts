import { type Attributes, trace } from "@opentelemetry/api";
import { type EventOf, endsAttempt, type RunEvent } from "@reins/core";
import {
  contentOf,
  describeCall,
  describeInference,
  describeRun,
  describeStep,
  describeTask,
  type SpanDescription,
  spanEventAttributes,
  usageAttributes,
  usageCaveats,
} from "./conventions.ts";
import { derivedId } from "./ids.ts";
import { type Cursor, type Ending, endSpan, type Instruments, type Operation, openSpan } from "./spans.ts";

/** Turns one run's events, from its first, into spans. */
export interface RunTrace {
  apply(event: RunEvent, mode: Cursor["mode"]): void;
  /** Ends the spans of an attempt that recorded no end of its own. */
  abandon(mode: Cursor["mode"]): void;
}

/** A task has the same path as its step or call, so its key is that path with this suffix. No path ends in it. */
const taskSuffix = "/";

export function traceRun(instruments: Instruments, first: EventOf<"run.started">): RunTrace {
  // A run's id alone is not enough: two stores may each have a run called "nightly".
  const cursor: Cursor = { traceId: derivedId(32, first.runId, first.time), seq: 0, time: 0, mode: "past" };
  const root: Operation = { ...describeRun(first), key: "", children: new Set() };
  const operations = new Map<string, Operation>();
  const content = (event: RunEvent): Attributes => (instruments.captureContent ? contentOf(event) : {});

  /** The innermost operation at or above a path. */
  function enclosing(path: string): Operation {
    for (let at = path; at !== ""; at = parentPath(at)) {
      const found = operations.get(at + taskSuffix) ?? operations.get(at);
      if (found) return found;
    }
    return root;
  }

  function begin(event: RunEvent, key: string, description: SpanDescription): Operation {
    finish(operations.get(key), { outcome: "unfinished" });
    const parent = enclosing(key.endsWith(taskSuffix) ? key.slice(0, -1) : parentPath(key));
    const place = { "reins.run.id": event.runId, "reins.path": event.path, "reins.step.id": event.stepId };
    const attributes = { ...description.attributes, ...place, ...content(event) };
    const operation: Operation = { ...description, attributes, key, parent, children: new Set() };
    operations.set(key, operation);
    parent.children.add(operation);
    openSpan(operation, cursor);
    return operation;
  }

  function forget(operation: Operation): void {
    for (const child of operation.children) forget(child);
    operation.parent?.children.delete(operation);
    operations.delete(operation.key);
  }

  function finish(operation: Operation | undefined, ending: Ending): void {
    if (!operation) return;
    endSpan(instruments, cursor, operation, ending);
    forget(operation);
  }

  /** The operation at a path, if there is one. It is given a span in this attempt if it has none yet. */
  function reopened(path: string): Operation | undefined {
    const operation = operations.get(path);
    if (operation) openSpan(operation, cursor);
    return operation;
  }

  /** The operation of a model call, which is begun if this is its first event. */
  function inference(event: EventOf<"model.started" | "model.completed">, path: string): Operation {
    const task = enclosing(parentPath(path));
    // An earlier call is still open if its request did not fit the window, since no event ends such a call.
    for (const other of task.children) {
      if (other.kind === "inference" && other.key !== path) finish(other, { outcome: "unfinished" });
    }

    const known = reopened(path);
    if (known) return known;
    const { lastActivity } = openSpan(task, cursor);
    const operation = begin(event, path, describeInference(event.model, String(task.attributes?.["reins.runtime"])));
    // A harness reports only replies, so its call is taken to have begun when its task last did anything.
    if (event.type === "model.completed") openSpan(operation, cursor).start = lastActivity;
    return operation;
  }

  function applyInside(event: RunEvent, path: string): void {
    updateOperations(event, path);

    const attributes = spanEventAttributes(event);
    if (!attributes) return;
    const owner = event.type === "step.retrying" ? operations.get(path) : enclosing(path);
    openSpan(owner ?? root, cursor).spanEvents.push([event.type, { ...attributes, ...content(event) }, cursor.time]);
  }

  function updateOperations(event: RunEvent, path: string): void {
    switch (event.type) {
      case "step.started":
        begin(event, path, describeStep(event));
        break;
      case "task.started":
        begin(event, path + taskSuffix, describeTask(event));
        break;
      case "task.moved": {
        // A harness's model calls take their provider from this.
        const task = enclosing(path);
        task.attributes = { ...task.attributes, "reins.runtime": event.runtime };
        break;
      }
      case "tool.proposed":
        begin(event, path, describeCall(event));
        break;
      case "model.started":
        // At the task's own path, this event means that a harness has started, and not a model call.
        if (operations.has(path + taskSuffix)) openSpan(enclosing(path), cursor).lastActivity = cursor.time;
        else inference(event, path);
        break;
      case "model.completed": {
        const { usage, finishReason } = event;
        // The conventions spell these `content_filter` and `tool_call`.
        const reason = finishReason.replace("-", "_").replace(/calls$/, "call");
        const attributes = { ...usageAttributes(usage), "gen_ai.response.finish_reasons": [reason], ...content(event) };
        finish(inference(event, path), { outcome: "completed", attributes, usage });
        break;
      }
      case "tool.completed": {
        const { error } = event;
        finish(reopened(path), { outcome: error ? "failed" : "completed", error, attributes: content(event) });
        break;
      }
      case "step.completed":
        finish(reopened(path), { outcome: "completed", attributes: { "reins.step.kept": event.kept } });
        break;
      // After a failure the spans end, but the operations stay: a retry or a resume goes on inside the same ones.
      case "step.retrying":
        for (const child of reopened(path)?.children ?? []) {
          endSpan(instruments, cursor, child, { outcome: "failed", error: event.error });
        }
        break;
      case "step.failed": {
        const step = reopened(path);
        if (!step) break;
        endSpan(instruments, cursor, step, { outcome: "failed", error: event.error });
        if (event.handled) forget(step);
        break;
      }
    }
  }

  function abandon(mode: Cursor["mode"]): void {
    const error = { code: "ABANDONED", message: "The process ended without recording the end of its attempt." };
    endSpan(instruments, { ...cursor, mode }, root, { outcome: "abandoned", error });
  }

  return {
    abandon,
    apply(event, mode) {
      if (event.type === "run.resumed") abandon(mode);

      cursor.seq = event.seq ?? 0;
      cursor.time = Date.parse(event.time);
      cursor.mode = mode;

      if (event.type === "run.started" || event.type === "run.resumed") {
        root.attributes = { ...root.attributes, "reins.run.id": event.runId, "reins.attempt": event.attempt };
        const caller = mode === "live" ? trace.getActiveSpan() : undefined;
        openSpan(root, cursor).links = caller && [{ context: caller.spanContext() }];
      } else if (endsAttempt(event)) {
        openSpan(root, cursor);
        endSpan(instruments, cursor, root, {
          outcome: outcomes[event.type],
          error: event.type === "run.failed" ? event.error : undefined,
          attributes: {
            "reins.suspension": event.type === "run.suspended" ? event.reason : undefined,
            ...usageCaveats(event.usage),
          },
        });
      } else {
        applyInside(event, event.path ?? "");
      }
    },
  };
}

const outcomes = {
  "run.completed": "completed",
  "run.failed": "failed",
  "run.suspended": "suspended",
  "run.cancelled": "cancelled",
} as const;

/** `loop[3]/draft` is under `loop[3]`, which is under `loop`. */
function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/"), path.lastIndexOf("[")));
}
