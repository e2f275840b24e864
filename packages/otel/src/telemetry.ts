import { diag, type MeterProvider, metrics, type TracerProvider, trace } from "@opentelemetry/api";
import { endsAttempt, type RunEvent, type Telemetry } from "@reins/core";
import type { RunIds } from "./ids.ts";
import { createMetricsRecorder } from "./metrics.ts";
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
const batchDelayMs = 10_000;

/** Gives a host's `telemetry`. The providers stay the caller's to flush and shut down. */
export function openTelemetry(options: OpenTelemetryOptions = {}): Telemetry {
  const { tracerProvider = trace, meterProvider = metrics, ids, captureContent = false } = options;
  const traces = new Map<string, RunTrace>();
  /** For each run whose history is being read, the events that have come meanwhile. */
  const waiting = new Map<string, RunEvent[]>();
  const reading = new Set<Promise<void>>();
  let cachedInstruments: Instruments | undefined;
  const instruments = (): Instruments => {
    cachedInstruments ??= {
      ids,
      captureContent,
      tracer: tracerProvider.getTracer("@reins/otel"),
      recordMetrics: createMetricsRecorder(meterProvider.getMeter("@reins/otel")),
    };
    return cachedInstruments;
  };

  function applyLive(event: RunEvent): void {
    if (event.type === "run.started") traces.set(event.runId, traceRun(instruments(), event));
    traces.get(event.runId)?.apply(event, "live");
  }

  /**
   * Replays earlier attempts, to find the operations that they left open and to send spans that a dead process lost.
   */
  async function replayHistory(history: AsyncIterable<RunEvent>, until: RunEvent): Promise<void> {
    let run: RunTrace | undefined;
    let pending: RunEvent[] = [];
    for await (const event of history) {
      if ((event.seq ?? 0) >= (until.seq ?? 0)) break;
      if (event.type === "run.started") run = traceRun(instruments(), event);
      pending.push(event);
      if (!endsAttempt(event)) continue;
      for (const past of pending) run?.apply(past, "past");
      pending = [];
    }

    // What remains belongs to attempts whose process died.
    const mayBeLost = eventsNearCrashes(pending);
    for (const event of pending) {
      // Without derived ids, a span that is sent again would be a second span, in another trace.
      run?.apply(event, ids && mayBeLost.has(event) ? "lost" : "past");
    }
    run?.abandon(ids ? "lost" : "past");
    if (run) traces.set(until.runId, run);
  }

  async function catchUp(history: () => AsyncIterable<RunEvent>, first: RunEvent, since: RunEvent[]): Promise<void> {
    try {
      await replayHistory(history(), first);
      for (const event of since) applyLive(event);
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
      if (queue) {
        queue.push(event);
        return;
      }

      if (event.type === "run.started" || (event.type !== "run.resumed" && traces.has(runId))) {
        applyLive(event);
        if (endsAttempt(event)) traces.delete(runId);
        return;
      }

      // This process has not seen the run's earlier events, or another process may have added some.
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

/** Of the events of attempts that crashed, those whose spans may never have been sent. */
function eventsNearCrashes(events: RunEvent[]): Set<RunEvent> {
  const found = new Set<RunEvent>();
  // Going backwards, the first event of each attempt to be seen is the last that its process recorded.
  let diedAt: number | undefined;
  for (const event of events.toReversed()) {
    const time = Date.parse(event.time);
    diedAt ??= time;
    const startsAttempt = event.type === "run.resumed";
    if (startsAttempt || diedAt - time <= batchDelayMs) found.add(event);
    if (startsAttempt) diedAt = undefined;
  }
  return found;
}
