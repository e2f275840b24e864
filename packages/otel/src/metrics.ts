import type { Attributes, Histogram, Meter } from "@opentelemetry/api";
import type { Usage } from "@reins/core";
import type { Description } from "./conventions.ts";

export type Measure = (operation: Description, seconds: number, errorType?: string, usage?: Usage) => void;

function series(first: number, factor: number, length: number): number[] {
  return Array.from({ length }, (_, index) => first * factor ** index);
}

export function createMeasure(meter: Meter): Measure {
  const histogram = (name: string, unit: string, explicitBucketBoundaries: number[]): Histogram =>
    meter.createHistogram(name, { unit, advice: { explicitBucketBoundaries } });
  const agent = histogram("gen_ai.invoke_agent.duration", "s", series(0.1, 2, 21));
  const durations = {
    ...{ run: agent, agent, step: undefined },
    inference: histogram("gen_ai.client.inference.duration", "s", series(0.01, 2, 14)),
    tool: histogram("gen_ai.execute_tool.duration", "s", series(0.01, 2, 14)),
  };
  const inputs = histogram("gen_ai.client.inference.operation.input_tokens", "{token}", series(1, 4, 14));
  const outputs = histogram("gen_ai.client.inference.operation.output_tokens", "{token}", series(1, 4, 14));
  const modality = { "gen_ai.token.modality": "unknown" };
  const totals = (
    [
      ["inputTokens", "input_tokens", modality],
      ["outputTokens", "output_tokens", modality],
      ["cachedInputTokens", "cache_read.input_tokens", modality],
      ["cacheWriteTokens", "cache_write.input_tokens", modality],
      ["reasoningTokens", "reasoning.output_tokens", {}],
    ] as const
  ).map(([field, name, own]) => {
    return { field, own, counter: meter.createCounter(`gen_ai.client.inference.usage.${name}`, { unit: "{token}" }) };
  });

  return ({ kind, labels }, seconds, errorType, usage) => {
    const outcome: Attributes = errorType === undefined ? labels : { ...labels, "error.type": errorType };
    durations[kind]?.record(seconds, outcome);
    if (kind !== "inference") return;
    const estimate = usage?.estimated ? { "reins.usage.estimated": true } : undefined;
    inputs.record(usage?.inputTokens ?? 0, { ...outcome, ...estimate });
    outputs.record(usage?.outputTokens ?? 0, { ...outcome, ...estimate });
    for (const { field, own, counter } of totals) {
      if (usage?.[field]) counter.add(usage[field], { ...labels, ...own, ...estimate });
    }
  };
}
