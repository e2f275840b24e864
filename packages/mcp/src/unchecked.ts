import type { Transport } from "@modelcontextprotocol/client";
import type { JsonObject } from "@reins/core";

const uncheckedKey = "reins/unchecked";
const emptyLists = { tools: [], content: [], resources: [], resourceTemplates: [], contents: [] };
const fields = [...Object.keys(emptyLists), "nextCursor", "structuredContent", "isError"];

/**
 * The SDK refuses a whole reply over one odd tool or content block. So it is given an empty list or result, with the
 * real one under a key that it does not check. Call this once the client has connected.
 */
export function carryRepliesUnchecked(transport: Transport): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) => {
    if (!("result" in message) || !fields.some((field) => field in message.result)) return deliver?.(message, extra);
    const envelope = Object.entries(message.result).filter(([key]) => !fields.includes(key));
    const result = { ...Object.fromEntries(envelope), ...emptyLists, [uncheckedKey]: message.result };
    deliver?.({ ...message, result }, extra);
  };
}

/** A list or a result, as the server sent it. Any field may be missing or of the wrong type. */
export function uncheckedReply(result: Record<string, unknown>): JsonObject {
  // It was parsed from JSON.
  return (result[uncheckedKey] ?? {}) as JsonObject;
}
