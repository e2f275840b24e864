import {
  type Attributes,
  type Link,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { Usage } from "@reins/core";
import type { Description } from "./conventions.ts";
import { derivedId, type RunIds } from "./ids.ts";
import type { Measure } from "./metrics.ts";

export interface Instruments {
  tracer: Tracer;
  ids: RunIds | undefined;
  measure: Measure;
  captureContent: boolean;
}

/** A step, a task or a call. One that outlasts an attempt has a span in each attempt that works on it. */
export interface Operation extends Description {
  key: string;
  parent?: Operation;
  children: Set<Operation>;
  open?: {
    seq: number;
    start: number;
    /** When something last happened directly under it. */
    touched: number;
    notes: [name: string, attributes: Attributes, time: number][];
    links?: Link[];
    span?: Span;
  };
}

export interface Ending {
  outcome: "completed" | "failed" | "suspended" | "cancelled" | "abandoned" | "unfinished";
  error?: { code: string; message: string };
  attributes?: Attributes;
  usage?: Usage;
}

/** Where in its events a run is, and what becomes of the spans that end there. */
export interface Cursor {
  traceId: string;
  seq: number;
  time: number;
  /** `past` spans were exported by the process that made them. `lost` ones may not have been, but were measured. */
  mode: "live" | "past" | "lost";
}

export function open(operation: Operation, { seq, time }: Cursor): NonNullable<Operation["open"]> {
  for (let at: Operation | undefined = operation; at && !at.open; at = at.parent) {
    at.open = { seq, start: time, touched: time, notes: [] };
  }
  return operation.open as NonNullable<Operation["open"]>;
}

/** Ends an operation's span, after those of whatever is still open under it. */
export function end(instruments: Instruments, cursor: Cursor, operation: Operation, ending: Ending): void {
  const { open: opened } = operation;
  if (!opened) return;
  const { outcome, error, attributes, usage } = ending;
  for (const child of operation.children) {
    // A task has no last event of its own, and ends as its step or call does.
    const isCutShort = outcome === "completed" && child.kind !== "agent";
    end(instruments, cursor, child, { outcome: isCutShort ? "unfinished" : outcome, error });
  }
  if (cursor.mode !== "past") {
    const span = started(instruments, cursor, operation);
    span.setAttributes({ ...attributes, "reins.outcome": outcome, "error.type": error?.code });
    for (const [name, own, time] of opened.notes) span.addEvent(name, own, new Date(time));
    // An error's message may quote a prompt, a command or a file.
    if (error)
      span.setStatus({ code: SpanStatusCode.ERROR, message: instruments.captureContent ? error.message : error.code });
    span.end(new Date(cursor.time));
  }
  if (cursor.mode === "live" && (outcome === "completed" || outcome === "failed")) {
    instruments.measure(operation, (cursor.time - opened.start) / 1000, error?.code, usage);
  }
  operation.open = undefined;
  if (operation.parent?.open) operation.parent.open.touched = cursor.time;
}

/** A span is started only when it or a child ends, so that going over past events makes none. */
function started(instruments: Instruments, cursor: Cursor, operation: Operation): Span {
  const { tracer, ids } = instruments;
  const { traceId } = cursor;
  const opened = open(operation, cursor);
  if (opened.span) return opened.span;
  let parent = ROOT_CONTEXT;
  if (operation.parent) parent = trace.setSpan(parent, started(instruments, cursor, operation.parent));
  else if (ids && opened.seq > 1) {
    const firstAttempt = { traceId, spanId: derivedId(16, traceId, 1, ""), traceFlags: TraceFlags.SAMPLED };
    parent = trace.setSpanContext(parent, { ...firstAttempt, isRemote: true });
  }
  const options = {
    kind: operation.kind === "inference" ? SpanKind.CLIENT : SpanKind.INTERNAL,
    attributes: { ...operation.labels, ...operation.attributes },
    ...{ startTime: new Date(opened.start), links: opened.links },
  };
  const start = (): Span => tracer.startSpan(operation.name, options, parent);
  opened.span = ids
    ? ids.using({ traceId, spanId: derivedId(16, traceId, opened.seq, operation.key) }, start)
    : start();
  return opened.span;
}
