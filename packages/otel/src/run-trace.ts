import { type Attributes, trace } from "@opentelemetry/api";
import { type EventOf, endsAttempt, type RunEvent } from "@reins/core";
import {
  contentOf,
  type Description,
  describeCall,
  describeInference,
  describeRun,
  describeStep,
  describeTask,
  noteOf,
  usageAttributes,
  usageCaveats,
} from "./conventions.ts";
import { derivedId } from "./ids.ts";
import { type Cursor, type Ending, end, type Instruments, type Operation, open } from "./spans.ts";

/** Turns one run's events, from its first, into spans. */
export interface RunTrace {
  apply(event: RunEvent, mode: Cursor["mode"]): void;
  /** Ends the spans of an attempt that recorded no end of its own. */
  abandon(mode: Cursor["mode"]): void;
}

/** No path ends like this, so a task has a key beside that of its step or call. */
const taskMark = "/";

export function traceRun(instruments: Instruments, first: EventOf<"run.started">): RunTrace {
  // A run's id alone is not enough: two stores may each have a run called "nightly".
  const cursor: Cursor = { traceId: derivedId(32, first.runId, first.time), seq: 0, time: 0, mode: "past" };
  const root: Operation = { ...describeRun(first), key: "", children: new Set() };
  const operations = new Map<string, Operation>();
  const content = (event: RunEvent): Attributes => (instruments.captureContent ? contentOf(event) : {});

  /** The innermost operation at or above a path. */
  function enclosing(path: string): Operation {
    for (let at = path; at !== ""; at = above(at)) {
      const found = operations.get(at + taskMark) ?? operations.get(at);
      if (found) return found;
    }
    return root;
  }

  function begin(event: RunEvent, key: string, description: Description): Operation {
    finish(operations.get(key), { outcome: "unfinished" });
    const parent = enclosing(key.endsWith(taskMark) ? key.slice(0, -1) : above(key));
    const place = { "reins.run.id": event.runId, "reins.path": event.path, "reins.step.id": event.stepId };
    const attributes = { ...description.attributes, ...place, ...content(event) };
    const operation: Operation = { ...description, attributes, key, parent, children: new Set() };
    operations.set(key, operation);
    parent.children.add(operation);
    open(operation, cursor);
    return operation;
  }

  function forget(operation: Operation): void {
    for (const child of operation.children) forget(child);
    operation.parent?.children.delete(operation);
    operations.delete(operation.key);
  }

  function finish(operation: Operation | undefined, ending: Ending): void {
    if (!operation) return;
    end(instruments, cursor, operation, ending);
    forget(operation);
  }

  /** The operation at a path, with a span in this attempt. */
  function reopened(path: string): Operation | undefined {
    const operation = operations.get(path);
    if (operation) open(operation, cursor);
    return operation;
  }

  function inference(event: EventOf<"model.started" | "model.completed">, path: string): Operation {
    const task = enclosing(above(path));
    // A request that did not fit the window has no last event.
    for (const other of task.children) {
      if (other.kind === "inference" && other.key !== path) finish(other, { outcome: "unfinished" });
    }
    const known = reopened(path);
    if (known) return known;
    const { touched } = open(task, cursor);
    const operation = begin(event, path, describeInference(event.model, String(task.attributes?.["reins.runtime"])));
    // A harness reports only replies, so its call is taken to have begun when its task last did anything.
    if (event.type === "model.completed") open(operation, cursor).start = touched;
    return operation;
  }

  function applyInside(event: RunEvent, path: string): void {
    if (event.type === "step.started") begin(event, path, describeStep(event));
    else if (event.type === "task.started") begin(event, path + taskMark, describeTask(event));
    else if (event.type === "tool.proposed") begin(event, path, describeCall(event));
    else if (event.type === "model.started") {
      // At the task's own path, it is a harness that has started.
      if (operations.has(path + taskMark)) open(enclosing(path), cursor).touched = cursor.time;
      else inference(event, path);
    } else if (event.type === "model.completed") {
      const { usage, finishReason } = event;
      const reply = { "gen_ai.response.finish_reasons": [finishReason.replace("-", "_").replace(/calls$/, "call")] };
      const attributes = { ...usageAttributes(usage), ...reply, ...content(event) };
      finish(inference(event, path), { outcome: "completed", attributes, usage });
    } else if (event.type === "tool.completed") {
      finish(reopened(path), {
        outcome: event.error ? "failed" : "completed",
        error: event.error,
        attributes: content(event),
      });
    } else if (event.type === "step.completed") {
      finish(reopened(path), { outcome: "completed", attributes: { "reins.step.kept": event.kept } });
    } else if (event.type === "step.failed" || event.type === "step.retrying") {
      const step = reopened(path);
      const failed = event.type === "step.failed" ? [step] : [...(step?.children ?? [])];
      // Another try, now or after a resume, goes on inside the same operations, so they are not forgotten.
      for (const operation of failed)
        if (operation) end(instruments, cursor, operation, { outcome: "failed", error: event.error });
      if (step && event.type === "step.failed" && event.handled) forget(step);
    }
    const note = noteOf(event);
    if (!note) return;
    const owner = event.type === "step.retrying" ? operations.get(path) : enclosing(path);
    open(owner ?? root, cursor).notes.push([event.type, { ...note, ...content(event) }, cursor.time]);
  }

  function abandon(mode: Cursor["mode"]): void {
    const error = { code: "ABANDONED", message: "The process ended without recording the end of its attempt." };
    end(instruments, { ...cursor, mode }, root, { outcome: "abandoned", error });
  }

  return {
    abandon,
    apply(event, mode) {
      if (event.type === "run.resumed") abandon(mode);
      Object.assign(cursor, { seq: event.seq, time: Date.parse(event.time), mode });
      if (event.type === "run.started" || event.type === "run.resumed") {
        root.attributes = { ...root.attributes, "reins.run.id": event.runId, "reins.attempt": event.attempt };
        const caller = mode === "live" ? trace.getActiveSpan() : undefined;
        open(root, cursor).links = caller && [{ context: caller.spanContext() }];
      } else if (endsAttempt(event)) {
        open(root, cursor);
        end(instruments, cursor, root, {
          outcome: outcomes[event.type],
          error: event.type === "run.failed" ? event.error : undefined,
          attributes: {
            "reins.suspension": event.type === "run.suspended" ? event.reason : undefined,
            ...usageCaveats(event.usage),
          },
        });
      } else applyInside(event, event.path ?? "");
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
function above(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/"), path.lastIndexOf("[")));
}
