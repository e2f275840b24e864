import type { ModelRequest, Part, Usage } from "@reins/core";
import type { Finish } from "./target.ts";

/** A budget has to hold on a server that counts nothing, so missing counts are estimated. */
export function usageOf(finish: Finish | undefined, request: ModelRequest, parts: Part[]): Usage {
  const {
    inputTokens: input,
    outputTokens: output,
    cachedInputTokens: cached,
    reasoningTokens: reasoning,
  } = finish?.usage ?? {};
  const read = typeof input === "object" ? input : { total: input, cacheRead: cached };
  const written = typeof output === "object" ? output : { total: output, reasoning };
  const inputTokens =
    read.total ||
    Math.ceil(
      request.messages.reduce(
        (sum, { content }) => sum + lengthOf(content),
        request.instructions.length + lengthOf(request.tools),
      ) / 4,
    );
  const outputTokens = (read.total ? written.total : written.total || undefined) ?? Math.ceil(lengthOf(parts) / 4);
  return {
    inputTokens,
    outputTokens,
    totalTokens: inputTokens + outputTokens,
    ...(read.cacheRead ? { cachedInputTokens: read.cacheRead } : {}),
    ...(written.reasoning ? { reasoningTokens: written.reasoning } : {}),
  };
}

const lengths = new WeakMap<object, number>();
const mediaLength = 6000;

function lengthOf(value: object): number {
  const shorten = (_key: string, item: Part | null): unknown =>
    item?.type === "image" || item?.type === "file" ? " ".repeat(mediaLength) : item;
  const length = lengths.get(value) ?? JSON.stringify(value, shorten).length;
  lengths.set(value, length);
  return length;
}
