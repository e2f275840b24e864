import { diag, type MeterProvider, metrics, type TracerProvider, trace } from "@opentelemetry/api";
import { endsAttempt, type RunEvent, type Telemetry } from "@reins/core";
import type { RunIds } from "./ids.ts";
import { createMeasure } from "./metrics.ts";
import { type RunTrace, traceRun } from "./run-trace.ts";
import type { Instruments } from "./spans.ts";

export interface OpenTelemetryOptions {
  /** By default the global one. */
  tracerProvider?: TracerProvider;
  /** By default the global one, as it is when the first run starts. */
  meterProvider?: MeterProvider;
  /** The tracer provider's `idGenerator`. Without it, each attempt at a run is a trace of its own. */
  ids?: RunIds;
  /** Adds prompts, replies, arguments, results and error messages. */
  captureContent?: boolean;
}

/** A span that ended this soon before its process died may still have been waiting in a batch. */
const unsentMs = 10_000;

/** Gives a host's `telemetry`. The providers stay the caller's to flush and shut down. */
export function openTelemetry(options: OpenTelemetryOptions = {}): Telemetry {
  const { tracerProvider = trace, meterProvider = metrics, ids, captureContent = false } = options;
  const traces = new Map<string, RunTrace>();
  /** For each run whose past is being read, the events that have come since. */
  const waiting = new Map<string, RunEvent[]>();
  const reading = new Set<Promise<void>>();
  let made: Instruments | undefined;
  const instruments = (): Instruments => {
    made ??= {
      ...{ ids, captureContent, tracer: tracerProvider.getTracer("@reins/otel") },
      measure: createMeasure(meterProvider.getMeter("@reins/otel")),
    };
    return made;
  };

  function take(event: RunEvent): void {
    if (event.type === "run.started") traces.set(event.runId, traceRun(instruments(), event));
    traces.get(event.runId)?.apply(event, "live");
  }

  /** Goes over earlier attempts, for what they left open and for the spans that a dead process never sent. */
  async function recall(history: AsyncIterable<RunEvent>, until: RunEvent): Promise<void> {
    let run: RunTrace | undefined;
    let unended: RunEvent[] = [];
    for await (const event of history) {
      if ((event.seq ?? 0) >= (until.seq ?? 0)) break;
      if (event.type === "run.started") run = traceRun(instruments(), event);
      unended.push(event);
      if (!endsAttempt(event)) continue;
      for (const past of unended) run?.apply(past, "past");
      unended = [];
    }
    let diedAt: number | undefined;
    const mayBeLost = unended.toReversed().map(({ type, time }) => {
      diedAt ??= Date.parse(time);
      const isRecent = diedAt - Date.parse(time) <= unsentMs;
      if (type === "run.resumed") diedAt = undefined;
      return isRecent || type === "run.resumed";
    });
    // Without derived ids, a span that is sent again would be a second span, in another trace.
    for (const event of unended) run?.apply(event, mayBeLost.pop() && ids ? "lost" : "past");
    run?.abandon(ids ? "lost" : "past");
    if (run) traces.set(until.runId, run);
  }

  async function catchUp(history: () => AsyncIterable<RunEvent>, first: RunEvent, since: RunEvent[]): Promise<void> {
    try {
      await recall(history(), first);
      for (const event of since) take(event);
      if (endsAttempt(since.at(-1) ?? first)) traces.delete(first.runId);
    } catch (error) {
      diag.error(`Run ${first.runId} could not be traced.`, error);
    }
    waiting.delete(first.runId);
  }

  return {
    observe(event, history) {
      const { runId } = event;
      if (event.seq === undefined) return;
      const queue = waiting.get(runId);
      if (queue) return void queue.push(event);
      if (event.type === "run.started" || (event.type !== "run.resumed" && traces.has(runId))) {
        take(event);
        if (endsAttempt(event)) traces.delete(runId);
        return;
      }
      const since = [event];
      waiting.set(runId, since);
      traces.delete(runId);
      const read = catchUp(history, event, since).finally(() => reading.delete(read));
      reading.add(read);
    },
    async close() {
      await Promise.all(reading);
    },
  };
}
