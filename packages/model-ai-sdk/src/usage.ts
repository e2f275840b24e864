import type { ModelRequest, Part, Usage } from "@reins/core";
import type { Finish } from "./target.ts";
import { chargeIn, countsIn, reportsOutputTokens } from "./vendor-usage.ts";

const charactersPerToken = 4;

/** A reply's usage. Budgets must hold on a server that counts nothing, so missing counts are estimated and marked. */
export function usageOf(finish: Finish | undefined, request: ModelRequest, parts: Part[]): Usage {
  const counts = countsIn(finish);
  // No request is empty, so a server that reports no input has counted nothing.
  const lacksInput = counts.input === 0;
  const lacksOutput = counts.output === 0 && parts.length > 0 && (lacksInput || !reportsOutputTokens(finish));
  const inputTokens = lacksInput ? Math.ceil(lengthOfRequest(request) / charactersPerToken) : counts.input;
  const outputTokens = lacksOutput ? Math.ceil(lengthOf(parts) / charactersPerToken) : counts.output;

  const usage: Usage = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens, ...chargeIn(finish) };
  if (counts.cacheRead > 0) usage.cachedInputTokens = counts.cacheRead;
  if (counts.cacheWrite > 0) usage.cacheWriteTokens = counts.cacheWrite;
  if (counts.longCacheWrite > 0) usage.longCacheWriteTokens = counts.longCacheWrite;
  if (counts.reasoning > 0) usage.reasoningTokens = counts.reasoning;
  if (lacksInput || lacksOutput) usage.estimated = true;
  return usage;
}

function lengthOfRequest({ instructions, tools, messages }: ModelRequest): number {
  return messages.reduce((sum, { content }) => sum + lengthOf(content), instructions.length + lengthOf(tools));
}

const lengths = new WeakMap<object, number>();
const mediaLength = 6000;

/** The length of a value as JSON, cached, with each image or file counted as `mediaLength`. */
function lengthOf(value: object): number {
  const shorten = (_key: string, item: Part | null): unknown =>
    item?.type === "image" || item?.type === "file" ? " ".repeat(mediaLength) : item;
  const length = lengths.get(value) ?? JSON.stringify(value, shorten).length;
  lengths.set(value, length);
  return length;
}
