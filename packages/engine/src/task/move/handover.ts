// Makes a conversation fit for a model that did not write it.

import { callsOf, isJsonObject, type Json, type Message, type Part, textMessage } from "@reins/core";
import { clip, readable } from "../../call/excerpt.ts";
import { digestOf } from "../../journal/digest.ts";
import { bytesOf } from "../../journal/plain.ts";

/** What Anthropic, OpenAI and Google all take. A harness has no way to repair a request that is refused for an id. */
const portableId = /^[\w-]{1,40}$/;
/** What is left of a long result or argument in a conversation that had to be shortened. */
const stubBytes = 300;

/**
 * Leaves out reasoning and signatures, which are bound to the model that made them, and gives each call an id of its
 * own. It depends on the messages alone, so every attempt and every replay builds the same conversation.
 */
export function portable(messages: Message[]): Message[] {
  return withPortableIds(messages.map(withoutSignatures).filter(({ content }) => content.length > 0));
}

/** The same, ready for a reply. Providers take a last message of the assistant's as the reply's start, or refuse it. */
export function handOver(messages: Message[]): Message[] {
  const conversation = portable(messages);
  const last = conversation.at(-1);
  const endsInSpeech = last?.role === "assistant" && callsOf(last).length === 0;
  return endsInSpeech ? [...conversation, textMessage("user", "Go on with the task.")] : conversation;
}

function withoutSignatures(message: Message): Message {
  if (message.role !== "assistant") return message;
  const content = message.content
    .filter(({ type }) => type !== "reasoning")
    .map(({ providerOptions: _options, metadata: _metadata, ...part }) => part as Part);
  return { role: message.role, content };
}

function withPortableIds(messages: Message[]): Message[] {
  const taken = new Set<string>();
  /** The new ids of the calls that wait for their results, by their old id. */
  const waiting = new Map<string, string[]>();

  function renamed(part: Part): Part {
    if (part.type === "tool-result") {
      const callId = waiting.get(part.result.callId)?.shift() ?? part.result.callId;
      return { ...part, result: { ...part.result, callId } };
    }
    if (part.type !== "tool-call") return part;
    const old = part.call.id;
    let id = old;
    while (taken.has(id) || !portableId.test(id)) id = digestOf([id, taken.size]).slice(0, 9);
    taken.add(id);
    waiting.set(old, [...(waiting.get(old) ?? []), id]);
    return { ...part, call: { ...part.call, id } };
  }

  return messages.map((message) => {
    if (message.role === "assistant") waiting.clear();
    return { ...message, content: message.content.map(renamed) };
  });
}

/**
 * A good third shorter, by cutting long results and arguments from the oldest on. Every call stays, so the model still
 * sees what is done. Undefined if nothing is left to cut.
 */
export function shorten(messages: Message[]): Message[] | undefined {
  const toCut = bytesOf(messages) * 0.4;
  let excess = toCut;
  const shorter = messages.map((message) => ({
    ...message,
    content: message.content.map((part) => {
      if (excess <= 0) return part;
      const stub = stubOf(part);
      const saved = bytesOf(part) - bytesOf(stub);
      if (saved < stubBytes) return part;
      excess -= saved;
      return stub;
    }),
  }));
  return excess < toCut ? shorter : undefined;
}

function stubOf(part: Part): Part {
  if (part.type === "tool-call") return { ...part, call: { ...part.call, input: clipStrings(part.call.input) } };
  if (part.type !== "tool-result") return part;
  const { callId, name, output = null, error } = part.result;
  const rest = error
    ? { error: { ...error, message: clip(error.message, stubBytes) } }
    : { output: clip(readable(output), stubBytes) };
  return { ...part, result: { callId, name, ...rest } };
}

function clipStrings(input: Json): Json {
  if (!isJsonObject(input)) return input;
  const entries = Object.entries(input).map(([key, value]) => [
    key,
    typeof value === "string" ? clip(value, stubBytes) : value,
  ]);
  return Object.fromEntries(entries);
}
