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
import type { SpanDescription } from "./conventions.ts";
import { derivedId, type RunIds } from "./ids.ts";
import type { RecordMetrics } from "./metrics.ts";

export interface Instruments {
  tracer: Tracer;
  ids: RunIds | undefined;
  recordMetrics: RecordMetrics;
  captureContent: boolean;
}

/** A step, a task or a call. One that outlasts an attempt has a span in each attempt that works on it. */
export interface Operation extends SpanDescription {
  key: string;
  parent?: Operation;
  children: Set<Operation>;
  /** Set while the operation has a span that has not ended. */
  current?: OpenSpan;
}

/** What is known of a span so far. */
interface OpenSpan {
  /** The number of the event that opened it. */
  seq: number;
  start: number;
  /** When something last happened directly under it. */
  lastActivity: number;
  spanEvents: [name: string, attributes: Attributes, time: number][];
  links?: Link[];
  span?: Span;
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
  /**
   * - `live`: the event is happening now, so spans are exported and measured.
   * - `past`: an earlier process exported the spans, so nothing is done again.
   * - `lost`: an earlier process measured the spans, but may have died before it exported them.
   */
  mode: "live" | "past" | "lost";
}

/** Opens a span for the operation and for each of its ancestors, where they have none. */
export function openSpan(operation: Operation, cursor: Cursor): OpenSpan {
  if (operation.current) return operation.current;
  if (operation.parent) openSpan(operation.parent, cursor);
  const { seq, time } = cursor;
  operation.current = { seq, start: time, lastActivity: time, spanEvents: [] };
  return operation.current;
}

/** Ends an operation's span, after those of whatever is still open under it. */
export function endSpan(instruments: Instruments, cursor: Cursor, operation: Operation, ending: Ending): void {
  const opened = operation.current;
  if (!opened) return;
  const { outcome, error, attributes, usage } = ending;
  for (const child of operation.children) {
    // A task has no last event of its own, and ends as its step or call does.
    const isCutShort = outcome === "completed" && child.kind !== "agent";
    endSpan(instruments, cursor, child, { outcome: isCutShort ? "unfinished" : outcome, error });
  }

  if (cursor.mode !== "past") {
    const span = sdkSpanOf(instruments, cursor, operation);
    span.setAttributes({ ...attributes, "reins.outcome": outcome, "error.type": error?.code });
    for (const [name, own, time] of opened.spanEvents) span.addEvent(name, own, new Date(time));
    if (error) {
      // An error's message may quote a prompt, a command or a file.
      span.setStatus({ code: SpanStatusCode.ERROR, message: instruments.captureContent ? error.message : error.code });
    }
    span.end(new Date(cursor.time));
  }

  if (cursor.mode === "live" && (outcome === "completed" || outcome === "failed")) {
    instruments.recordMetrics(operation, (cursor.time - opened.start) / 1000, error?.code, usage);
  }
  operation.current = undefined;
  if (operation.parent?.current) operation.parent.current.lastActivity = cursor.time;
}

/**
 * The SDK's span for an operation. It is started only when it or a child ends, so that reading past events makes none.
 */
function sdkSpanOf(instruments: Instruments, cursor: Cursor, operation: Operation): Span {
  const { tracer, ids } = instruments;
  const { traceId } = cursor;
  const opened = openSpan(operation, cursor);
  if (opened.span) return opened.span;

  let parent = ROOT_CONTEXT;
  if (operation.parent) {
    parent = trace.setSpan(parent, sdkSpanOf(instruments, cursor, operation.parent));
  } else if (ids && opened.seq > 1) {
    // The root span of a later attempt is a child of the first attempt's.
    const firstAttempt = { traceId, spanId: derivedId(16, traceId, 1, ""), traceFlags: TraceFlags.SAMPLED };
    parent = trace.setSpanContext(parent, { ...firstAttempt, isRemote: true });
  }

  const options = {
    kind: operation.kind === "inference" ? SpanKind.CLIENT : SpanKind.INTERNAL,
    attributes: { ...operation.labels, ...operation.attributes },
    startTime: new Date(opened.start),
    links: opened.links,
  };
  const start = (): Span => tracer.startSpan(operation.name, options, parent);
  opened.span = ids
    ? ids.using({ traceId, spanId: derivedId(16, traceId, opened.seq, operation.key) }, start)
    : start();
  return opened.span;
}
