// Estimates a model call before it is made, and reserves that from the quotas.

import type { Message, ModelProfile, ModelRequest } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import type { QuotaGuard, Settle, Spend } from "../context/quota.ts";
import { bytesOf } from "../journal/plain.ts";
import { costOf } from "./cost.ts";

type Request = Pick<ModelRequest, "instructions" | "tools" | "messages" | "maxOutputTokens">;
type Price = ModelProfile["price"];

/** Reserved for an answer whose length nothing bounds. */
const assumedOutputTokens = 8192;
const bytesPerToken = 4;
const sizes = new WeakMap<Message, number>();

export function sizeOf({ instructions, tools, messages }: Request): number {
  let bytes = Buffer.byteLength(instructions) + (tools.length > 0 ? bytesOf(tools) : 0);
  for (const message of messages) {
    const size = sizes.get(message) ?? bytesOf(message);
    sizes.set(message, size);
    bytes += size;
  }
  return bytes;
}

/** An image's or a file's bytes say little about its tokens. */
function sizeOfText(request: Request): number {
  const messages = JSON.stringify(request.messages, (name, value) => (name === "data" ? undefined : value));
  return sizeOf({ ...request, messages: [] }) + Buffer.byteLength(messages);
}

function spendOf(inputBytes: number, outputTokens: number, price: Price): Spend {
  const inputTokens = Math.ceil(inputBytes / bytesPerToken);
  const usage = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
  return { totalTokens: usage.totalTokens, costUsd: costOf(usage, price) ?? 0 };
}

export function estimateOf(request: Request, price: Price): Spend {
  return spendOf(sizeOf(request), request.maxOutputTokens ?? assumedOutputTokens, price);
}

export function reserveCall(
  { signal, pauseTimeouts }: Pick<Frame, "signal" | "pauseTimeouts">,
  quotas: QuotaGuard,
  { model, price, request }: { model: string; price: Price; request: Request },
): Promise<Settle> {
  const call = {
    model,
    isPriced: price !== undefined,
    estimate: estimateOf(request, price),
    least: () => spendOf(sizeOfText(request), 0, price),
  };
  const reserve = (): Promise<Settle> => quotas.reserve(call, signal);
  return pauseTimeouts ? pauseTimeouts(reserve) : reserve();
}

/**
 * A harness calls its model when it starts, and when it has the results of all its tool calls. It holds a reservation
 * only then: a delegate needs one too, and would wait for ever for its parent's.
 */
export interface HarnessReservation {
  take(): Promise<void>;
  releaseDuring<Value>(toolCall: () => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

export function createHarnessReservation(reserve: () => Promise<Settle>, stopped: AbortSignal): HarnessReservation {
  let settle: Settle | undefined;
  let toolCalls = 0;
  let closed = false;

  async function release(): Promise<void> {
    const held = settle;
    settle = undefined;
    await held?.();
  }

  async function take(): Promise<void> {
    if (toolCalls > 0 || closed) return;
    const taken = await reserve().catch((error) => {
      // A harness that has stopped makes no call, and whatever stopped it is the cause to report.
      if (!stopped.aborted) throw error;
    });
    if (!taken) return;
    // Another tool call may have come meanwhile.
    if (toolCalls > 0 || closed || settle) await taken();
    else settle = taken;
  }

  return {
    take,
    async releaseDuring(toolCall) {
      toolCalls++;
      // The call starts at once, since calls are keyed by their order of arrival.
      const [value] = await Promise.all([toolCall(), release()]).finally(() => toolCalls--);
      await take();
      return value;
    },
    close() {
      closed = true;
      return release();
    },
  };
}
