import type { Attributes, Counter, Histogram, Meter } from "@opentelemetry/api";
import type { Usage } from "@reins/core";
import type { SpanDescription } from "./conventions.ts";

/** Records the metrics of one operation that has ended. */
export type RecordMetrics = (operation: SpanDescription, seconds: number, errorType?: string, usage?: Usage) => void;

/** Bucket boundaries, each `factor` times the one before. */
function series(first: number, factor: number, length: number): number[] {
  return Array.from({ length }, (_, index) => first * factor ** index);
}

export function createMetricsRecorder(meter: Meter): RecordMetrics {
  const histogram = (name: string, unit: string, explicitBucketBoundaries: number[]): Histogram =>
    meter.createHistogram(name, { unit, advice: { explicitBucketBoundaries } });
  const agent = histogram("gen_ai.invoke_agent.duration", "s", series(0.1, 2, 21));
  const durations = {
    run: agent,
    agent,
    // The GenAI conventions have no metric for a step.
    step: undefined,
    inference: histogram("gen_ai.client.inference.duration", "s", series(0.01, 2, 14)),
    tool: histogram("gen_ai.execute_tool.duration", "s", series(0.01, 2, 14)),
  };
  const inputs = histogram("gen_ai.client.inference.operation.input_tokens", "{token}", series(1, 4, 14));
  const outputs = histogram("gen_ai.client.inference.operation.output_tokens", "{token}", series(1, 4, 14));
  // The conventions' value for tokens that are not broken down into text, image and audio.
  const modality = { "gen_ai.token.modality": "unknown" };
  const tokenCounter = (name: string): Counter =>
    meter.createCounter(`gen_ai.client.inference.usage.${name}`, { unit: "{token}" });
  const totals = [
    { field: "inputTokens", counter: tokenCounter("input_tokens"), attributes: modality },
    { field: "outputTokens", counter: tokenCounter("output_tokens"), attributes: modality },
    { field: "cachedInputTokens", counter: tokenCounter("cache_read.input_tokens"), attributes: modality },
    { field: "cacheWriteTokens", counter: tokenCounter("cache_write.input_tokens"), attributes: modality },
    { field: "reasoningTokens", counter: tokenCounter("reasoning.output_tokens"), attributes: {} },
  ] as const;

  return ({ kind, labels }, seconds, errorType, usage) => {
    const outcome: Attributes = errorType === undefined ? labels : { ...labels, "error.type": errorType };
    durations[kind]?.record(seconds, outcome);
    if (kind !== "inference") return;

    const estimate = usage?.estimated ? { "reins.usage.estimated": true } : undefined;
    inputs.record(usage?.inputTokens ?? 0, { ...outcome, ...estimate });
    outputs.record(usage?.outputTokens ?? 0, { ...outcome, ...estimate });
    for (const { field, counter, attributes } of totals) {
      if (usage?.[field]) counter.add(usage[field], { ...labels, ...attributes, ...estimate });
    }
  };
}
