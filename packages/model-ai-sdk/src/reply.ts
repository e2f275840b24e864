import type {
  LanguageModelV4GenerateResult,
  LanguageModelV4StreamPart,
  SharedV4ProviderMetadata,
} from "@ai-sdk/provider";
import {
  callsOf,
  type FinishReason,
  finishReasonSchema,
  type Message,
  type ModelReply,
  type ModelRequest,
  type Part,
  type ToolCall,
} from "@reins/core";
import { StreamFailure } from "./errors.ts";
import type { Finish } from "./target.ts";
import { usageOf } from "./usage.ts";

type Written = Extract<Part, { type: "text" | "reasoning" }>;

/** A reply as far as it has arrived. */
export interface Draft {
  parts: Part[];
  open: Map<string, Written>;
  finish?: Finish;
  onText(text: string): void;
}

export function newDraft(onText: Draft["onText"]): Draft {
  return { parts: [], open: new Map(), onText };
}

export function takePart(draft: Draft, part: LanguageModelV4StreamPart): void {
  switch (part.type) {
    case "text-start":
    case "text-delta":
    case "text-end":
    case "reasoning-start":
    case "reasoning-delta":
    case "reasoning-end": {
      const block = openBlock(draft, part.type.startsWith("text") ? "text" : "reasoning", part.id);
      annotate(block, part.providerMetadata);
      if (part.type.endsWith("end")) draft.open.delete(block.type + part.id);
      if (!("delta" in part) || !part.delta) return;
      block.text += part.delta;
      if (block.type === "text") draft.onText(part.delta);
      return;
    }
    case "tool-call": {
      if (part.providerExecuted) return;
      const call: Part = {
        type: "tool-call",
        call: { id: part.toolCallId, name: part.toolName, ...argumentsOf(part.input) },
      };
      annotate(call, part.providerMetadata);
      draft.parts.push(call);
      return;
    }
    case "finish":
      draft.finish = part;
      return;
    case "error":
      throw new StreamFailure(part.error);
  }
}

/** Takes a reply that was not streamed. */
export function takeContent(draft: Draft, result: LanguageModelV4GenerateResult): void {
  for (const [index, part] of result.content.entries()) {
    if (part.type === "tool-call") takePart(draft, part);
    if (part.type !== "text" && part.type !== "reasoning") continue;
    takePart(draft, {
      type: `${part.type}-delta`,
      id: String(index),
      delta: part.text,
      providerMetadata: part.providerMetadata,
    });
  }
  draft.finish = result;
}

export function replyOf({ parts, finish }: Draft, request: ModelRequest): ModelReply {
  const reason = reasonOf(finish);
  // Even a call whose arguments parse may have been meant to go on.
  const truncated = reason === "length" || reason === "content-filter";
  const content = parts.filter((part) =>
    part.type === "tool-call" ? !truncated : part.providerOptions || ("text" in part && part.text),
  );
  const calls = content.filter((part) => part.type === "tool-call").map(({ call }) => call);
  makeIdsUnique(calls, request.messages);
  return {
    message: { role: "assistant", content },
    finishReason: calls.length > 0 ? "tool-calls" : reason === "tool-calls" ? "stop" : reason,
    usage: usageOf(finish, request, parts),
  };
}

function openBlock(draft: Draft, type: Written["type"], id: string): Written {
  const open = draft.open.get(type + id);
  if (open) return open;
  const block = { type, text: "" };
  draft.open.set(type + id, block);
  draft.parts.push(block);
  return block;
}

/** A signature may come with any piece of its block. The copy drops `undefined`, which a journal cannot hold. */
function annotate(part: Part, metadata: SharedV4ProviderMetadata | undefined): void {
  if (!metadata) return;
  for (const [provider, values] of Object.entries(metadata)) {
    const merged = { ...part.providerOptions?.[provider], ...JSON.parse(JSON.stringify(values ?? {})) };
    part.providerOptions = { ...part.providerOptions, [provider]: merged };
  }
}

function argumentsOf(written: string): Pick<ToolCall, "input" | "unparsed"> {
  try {
    return { input: JSON.parse(written.trim() || "{}") };
  } catch {
    return { input: {}, unparsed: written };
  }
}

function reasonOf(finish: Finish | undefined): FinishReason {
  const given = finish?.finishReason ?? "unknown";
  const { unified, raw } = typeof given === "string" ? { unified: given, raw: given } : given;
  if (unified === "error") throw new StreamFailure(`The reply ended with an error${raw ? ` (${raw})` : ""}.`);
  const reason = finishReasonSchema.options.find((known) => known === unified);
  // Provider packages make up a finish, with no reason of the provider's own, when a stream just ends.
  if (!reason || (reason === "other" && raw === undefined))
    throw new StreamFailure("The stream ended before the reply did.");
  return reason;
}

/** By a conversation's last message, so that the next turn has only to add its own. */
const usedIds = new WeakMap<Message, { length: number; ids: Set<string> }>();

function callIdsIn(history: Message[]): Set<string> {
  const known = history.findLast((message, index) => usedIds.get(message)?.length === index + 1);
  const { length = 0, ids = new Set<string>() } = (known && usedIds.get(known)) ?? {};
  if (known) usedIds.delete(known);
  for (const message of history.slice(length)) for (const { id } of callsOf(message)) ids.add(id);
  const last = history.at(-1);
  if (last) usedIds.set(last, { length: history.length, ids });
  return ids;
}

function makeIdsUnique(calls: ToolCall[], history: Message[]): void {
  if (calls.length === 0) return;
  const [earlier, taken] = [callIdsIn(history), new Set<string>()];
  for (const call of calls) {
    if (!call.id || taken.has(call.id) || earlier.has(call.id)) {
      call.id = `call_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;
    }
    taken.add(call.id);
  }
}
