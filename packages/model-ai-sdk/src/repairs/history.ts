import { hash } from "node:crypto";
import type { JsonObject, Message, ModelRequest, Part } from "@reins/core";
import { originalText } from "../non-answer-text.ts";

// Repairs to the conversation. A repair that concerns only some messages records the digest of the newest of them.
// Later messages are then sent unchanged, and the start of the request stays the same from turn to turn.

const digests = new WeakMap<object, string>();

export function digestOf(value: object): string {
  const digest = digests.get(value) ?? hash("sha256", JSON.stringify(value)).slice(0, 16);
  digests.set(value, digest);
  return digest;
}

function newest(messages: Message[], wanted: (message: Message) => boolean): string | undefined {
  const found = messages.findLast(wanted);
  return found && digestOf(found);
}

const signatureKeys = [
  "signature",
  "redactedData",
  "reasoningEncryptedContent",
  "thoughtSignature",
  "reasoningDetails",
];

function isSigned(message: Message): boolean {
  const options = [message, ...message.content].flatMap(({ providerOptions }) => Object.values(providerOptions ?? {}));
  // Without its encrypted content, OpenAI's reasoning is only an id.
  const hasStoredReasoning = message.content.some((part) => part.type === "reasoning" && part.providerOptions?.openai);
  return hasStoredReasoning || options.some((values) => signatureKeys.some((key) => values[key]));
}

export function newestSigned(messages: Message[]): string | undefined {
  return newest(messages, isSigned);
}

/** Takes signed reasoning out of the messages, up to and including the message with this digest. */
export function withoutSignatures(request: ModelRequest, newestDigest: string): ModelRequest {
  const last = request.messages.findLastIndex((message) => isSigned(message) && digestOf(message) === newestDigest);
  const messages = request.messages.map((message, index) => {
    if (index > last || !isSigned(message)) return message;
    const kept = message.content.filter((part) => part.type !== "reasoning" || originalText(part));
    return withoutSignature({ ...message, content: kept.map(withoutSignature) });
  });
  return { ...request, messages };
}

function withoutSignature<Holder extends Message | Part>(holder: Holder): Holder {
  const providerOptions: Record<string, JsonObject> = {};
  for (const [provider, values] of Object.entries(holder.providerOptions ?? {})) {
    // OpenAI refuses an item's id without the reasoning that led to it.
    const kept = Object.entries(values).filter(([key]) => key !== "itemId" && !signatureKeys.includes(key));
    providerOptions[provider] = Object.fromEntries(kept);
  }
  return { ...holder, providerOptions };
}

function hasMedia({ content }: Message): boolean {
  return content.some((part) => part.type === "tool-result" && (part.result.media?.length ?? 0) > 0);
}

export function newestWithMedia(messages: Message[]): string | undefined {
  return newest(messages, hasMedia);
}

/**
 * Replaces media in tool results with a note. The task's own media stays: an answer about an unseen picture would be
 * wrong.
 */
export function withoutMedia(request: ModelRequest, digest: string, where: "before" | "in" | "up to"): ModelRequest {
  const named = request.messages.findLastIndex((message) => hasMedia(message) && digestOf(message) === digest);
  const first = where === "in" ? named : 0;
  const last = where === "before" ? named - 1 : named;
  const messages = request.messages.map((message, index) => {
    if (index < first || index > last || !hasMedia(message)) return message;
    return { ...message, content: message.content.map(withNoteForMedia) };
  });
  return { ...request, messages };
}

function withNoteForMedia(part: Part): Part {
  if (part.type !== "tool-result" || !part.result.media?.length) return part;
  const { media, output = "", ...result } = part.result;
  const text = typeof output === "string" ? output : JSON.stringify(output);
  const note = `[${media.length} attached image(s) or file(s) cannot be shown to you: your provider refused them.]`;
  return { ...part, result: { ...result, output: `${text}\n${note}`.trimStart() } };
}

/** Nine letters and digits are what Mistral demands, and suit every other provider. */
function shortId(id: string): string {
  return /^[a-zA-Z0-9]{9}$/.test(id) ? id : hash("sha256", id, "base64").replace(/\W/g, "").slice(0, 9);
}

export function withShortCallIds(request: ModelRequest): ModelRequest {
  const shorten = (part: Part): Part => {
    if (part.type === "tool-call") return { ...part, call: { ...part.call, id: shortId(part.call.id) } };
    if (part.type === "tool-result") {
      return { ...part, result: { ...part.result, callId: shortId(part.result.callId) } };
    }
    return part;
  };
  const messages = request.messages.map((message) => ({ ...message, content: message.content.map(shorten) }));
  return { ...request, messages };
}

/** Half of a surrogate pair, which a tool leaves when it cuts a text, is not valid JSON to some providers. */
export function withWellFormedText(request: ModelRequest): ModelRequest {
  return JSON.parse(
    JSON.stringify(request, (_key, value) => (typeof value === "string" ? value.toWellFormed() : value)),
  );
}
