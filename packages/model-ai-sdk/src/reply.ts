import type {
  LanguageModelV4GenerateResult,
  LanguageModelV4StreamPart,
  SharedV4ProviderMetadata,
  SharedV4Warning,
} from "@ai-sdk/provider";
import {
  callsOf,
  type Message,
  type ModelReply,
  type ModelRequest,
  nestsDeeperThan,
  type Part,
  type ToolCall,
} from "@reins/core";
import { type ChatReasoning, readChatReasoning, reasoningRecord } from "./chat-reasoning.ts";
import { endingOf } from "./ending.ts";
import { printable, StreamFailure } from "./errors.ts";
import { type LiveText, type ThinkingStyle, withoutThinking } from "./inline-thinking.ts";
import { isCommentary, separateNonAnswerText } from "./non-answer-text.ts";
import { replyLimits, replyTooLarge } from "./reply-limits.ts";
import type { Finish, Target } from "./target.ts";
import { realName } from "./tool-names.ts";
import { usageOf } from "./usage.ts";

type TextBlock = Extract<Part, { type: "text" | "reasoning" }>;

/** A reply as far as it has arrived. */
export interface ReplyDraft {
  parts: Part[];
  /** The blocks that have started and not ended, by type and id. */
  open: Map<string, TextBlock>;
  /** How many characters have arrived. */
  characters: number;
  callsBegun: number;
  finish?: Finish;
  /** What the provider's package says of the request's settings. */
  warnings: SharedV4Warning[];
  chatReasoning: ChatReasoning;
  thinking: ThinkingStyle;
  live: LiveText;
}

export function newDraft(onText: (text: string) => void, thinking: ThinkingStyle): ReplyDraft {
  return {
    parts: [],
    open: new Map(),
    characters: 0,
    callsBegun: 0,
    warnings: [],
    chatReasoning: { details: [] },
    thinking,
    live: withoutThinking(onText, thinking),
  };
}

/** Adds one part of the provider's stream to the draft. */
export function addStreamPart(draft: ReplyDraft, part: LanguageModelV4StreamPart): void {
  enforceLimits(draft, part);
  switch (part.type) {
    case "text-start":
    case "text-delta":
    case "text-end":
    case "reasoning-start":
    case "reasoning-delta":
    case "reasoning-end": {
      const block = openBlock(draft, part.type.startsWith("text") ? "text" : "reasoning", part.id);
      addProviderMetadata(block, part.providerMetadata);
      if (part.type.endsWith("end")) draft.open.delete(block.type + part.id);
      if (!("delta" in part) || !part.delta) return;

      if (block.type === "text" && !block.text && followsCommentary(draft)) draft.live.write("\n\n");
      block.text += part.delta;
      if (block.type === "text") draft.live.write(part.delta);
      return;
    }
    case "tool-call": {
      if (part.providerExecuted) return;
      const call: Part = {
        type: "tool-call",
        call: { id: part.toolCallId, name: part.toolName, ...argumentsOf(part.input) },
      };
      addProviderMetadata(call, part.providerMetadata);
      draft.parts.push(call);
      return;
    }
    case "stream-start":
      draft.warnings = part.warnings ?? [];
      return;
    case "raw":
      readChatReasoning(draft.chatReasoning, part.rawValue);
      return;
    case "finish":
      draft.finish = part;
      return;
    case "error":
      throw new StreamFailure(part.error);
  }
}

/**
 * Throws once the reply passes a limit. Every part counts as at least one character, so a stream of empty parts ends
 * too.
 */
function enforceLimits(draft: ReplyDraft, part: LanguageModelV4StreamPart): void {
  let text = "";
  if ("delta" in part) text = part.delta;
  else if (part.type === "tool-call") text = part.input;
  draft.characters += text?.length || 1;
  if (draft.characters > replyLimits.characters) throw replyTooLarge(`${replyLimits.characters} characters`);
  if (draft.parts.length > replyLimits.parts) throw replyTooLarge(`${replyLimits.parts} parts`);
  // A package may hold back every call until the stream ends.
  if (part.type === "tool-input-start") draft.callsBegun++;
  if (draft.callsBegun > replyLimits.calls) throw replyTooLarge(`${replyLimits.calls} tool calls`);
}

/** Adds a whole reply, which was not streamed, to the draft. */
export function addWholeReply(draft: ReplyDraft, result: LanguageModelV4GenerateResult): void {
  for (const [index, part] of result.content.entries()) {
    if (part.type === "tool-call") addStreamPart(draft, part);
    if (part.type !== "text" && part.type !== "reasoning") continue;
    addStreamPart(draft, {
      type: `${part.type}-delta`,
      id: String(index),
      delta: part.text,
      providerMetadata: part.providerMetadata,
    });
  }
  readChatReasoning(draft.chatReasoning, result.response?.body);
  draft.warnings = result.warnings ?? [];
  draft.finish = result;
}

/** Turns a complete draft into the model's reply. Throws if the stream broke. */
export function replyOf(draft: ReplyDraft, request: ModelRequest, target: Target): ModelReply {
  draft.live.end();
  const written = draft.parts.filter(
    (part) => part.type === "tool-call" || part.providerOptions || ("text" in part && part.text),
  );
  const parts = separateNonAnswerText(written, draft.thinking);
  const { finishReason, detail } = endingOf(draft.finish, parts, request, target);

  // In a reply that did not end well, even a call whose arguments parse may have been meant to go on.
  const content = finishReason === "tool-calls" ? parts : parts.filter((part) => part.type !== "tool-call");
  const providerOptions = reasoningRecord(draft.chatReasoning, written);
  const message: Message = { role: "assistant", content, ...(providerOptions && { providerOptions }) };

  const calls = callsOf(message);
  for (const call of calls) call.name = realName(call.name, request.tools);
  makeIdsUnique(calls, request.messages);

  return {
    message,
    finishReason,
    ...(detail && { finishDetail: printable(detail, target.secrets) }),
    usage: usageOf(draft.finish, request, draft.parts),
  };
}

function followsCommentary({ parts }: ReplyDraft): boolean {
  return parts.slice(0, -1).some(isCommentary);
}

function openBlock(draft: ReplyDraft, type: TextBlock["type"], id: string): TextBlock {
  const open = draft.open.get(type + id);
  if (open) return open;
  const block = { type, text: "" };
  draft.open.set(type + id, block);
  draft.parts.push(block);
  return block;
}

/** A signature may come with any piece of its block. The copy drops `undefined`, which a journal cannot hold. */
function addProviderMetadata(part: Part, metadata: SharedV4ProviderMetadata | undefined): void {
  if (!metadata) return;
  for (const [provider, values] of Object.entries(metadata)) {
    const merged = { ...part.providerOptions?.[provider], ...JSON.parse(JSON.stringify(values ?? {})) };
    part.providerOptions = { ...part.providerOptions, [provider]: merged };
  }
}

function argumentsOf(written: string): Pick<ToolCall, "input" | "unparsed"> {
  try {
    const input = JSON.parse(written.trim() || "{}");
    return nestsDeeperThan(replyLimits.nesting, input) ? { input: {}, unparsed: written } : { input };
  } catch {
    return { input: {}, unparsed: written };
  }
}

/** The call ids of a conversation, cached under its last message so that the next turn only adds its own. */
const usedIds = new WeakMap<Message, { length: number; ids: Set<string> }>();

function callIdsIn(history: Message[]): Set<string> {
  const known = history.findLast((message, index) => usedIds.get(message)?.length === index + 1);
  const { length = 0, ids = new Set<string>() } = (known && usedIds.get(known)) ?? {};
  if (known) usedIds.delete(known);
  for (const message of history.slice(length)) {
    for (const { id } of callsOf(message)) ids.add(id);
  }
  const last = history.at(-1);
  if (last) usedIds.set(last, { length: history.length, ids });
  return ids;
}

/** Gives a new id to each call that has none, or whose id the conversation has used already. */
function makeIdsUnique(calls: ToolCall[], history: Message[]): void {
  if (calls.length === 0) return;
  const earlier = callIdsIn(history);
  const taken = new Set<string>();
  for (const call of calls) {
    if (!call.id || taken.has(call.id) || earlier.has(call.id)) {
      call.id = `call_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;
    }
    taken.add(call.id);
  }
}
