import type { JSONObject, LanguageModelV4Message } from "@ai-sdk/provider";
import type { OutgoingRequest } from "../target.ts";

// Repairs to the messages as the provider's package takes them.

type Assistant = Extract<LanguageModelV4Message, { role: "assistant" }>;

/** Google's documented stand-in for the signature of a call that Gemini did not make. */
const skipSignature = "skip_thought_signature_validator";

function withPrompt(outgoing: OutgoingRequest, prompt: LanguageModelV4Message[]): OutgoingRequest {
  return { ...outgoing, options: { ...outgoing.options, prompt } };
}

function editReplies(outgoing: OutgoingRequest, edit: (message: Assistant) => Assistant): OutgoingRequest {
  const prompt = outgoing.options.prompt.map((message) => (message.role === "assistant" ? edit(message) : message));
  return withPrompt(outgoing, prompt);
}

/** Sets fields that the chat completions package writes into the message's JSON, over its own. */
function withFields(message: Assistant, fields: JSONObject): Assistant {
  const openaiCompatible = { ...message.providerOptions?.openaiCompatible, ...fields };
  return { ...message, providerOptions: { ...message.providerOptions, openaiCompatible } };
}

export function withoutCacheMarks(outgoing: OutgoingRequest): OutgoingRequest {
  const prompt = outgoing.options.prompt.map((message) => {
    if (!message.providerOptions?.anthropic) return message;
    const anthropic = { ...message.providerOptions.anthropic, cacheControl: undefined };
    return { ...message, providerOptions: { ...message.providerOptions, anthropic } };
  });
  return withPrompt(outgoing, prompt);
}

/** Gives every earlier reply a `reasoning_content`, for servers that demand one. */
export function withChatReasoning(outgoing: OutgoingRequest): OutgoingRequest {
  return editReplies(outgoing, (message) => {
    const text = message.content.map((part) => (part.type === "reasoning" ? part.text : "")).join("");
    // Some servers take an empty string for a missing one.
    return withFields(message, { reasoning_content: text || " " });
  });
}

export function withoutChatReasoning(outgoing: OutgoingRequest): OutgoingRequest {
  return editReplies(outgoing, (message) => {
    const plain = { ...message, content: message.content.filter(({ type }) => type !== "reasoning") };
    if (!message.providerOptions?.openaiCompatible) return plain;
    return withFields(plain, { reasoning: undefined, reasoning_details: undefined });
  });
}

/** Gives unsigned calls Google's placeholder signature. */
export function withSkipSignatures(outgoing: OutgoingRequest): OutgoingRequest {
  return editReplies(outgoing, (message) => {
    // Of calls made together, only the first is signed.
    const index = message.content.findIndex(({ type }) => type === "tool-call");
    const call = message.content[index];
    if (!call || Object.values(call.providerOptions ?? {}).some((values) => values.thoughtSignature)) return message;
    const providerOptions = { ...call.providerOptions, google: { thoughtSignature: skipSignature } };
    return { ...message, content: message.content.with(index, { ...call, providerOptions }) };
  });
}

/** Gives unsigned calls Google's placeholder signature, in the form that OpenRouter takes. */
export function withSkipDetails(outgoing: OutgoingRequest): OutgoingRequest {
  const format = "google-gemini-v1";
  return editReplies(outgoing, (message) => {
    const call = message.content.find((part) => part.type === "tool-call");
    const details = [message.providerOptions?.openaiCompatible?.reasoning_details].flat();
    if (!call || details.some((detail) => Object(detail).format === format)) return message;
    const placeholder = { type: "reasoning.encrypted", id: call.toolCallId, data: skipSignature, format, index: 0 };
    return withFields(message, { reasoning_details: [placeholder] });
  });
}

export function instructionsAsUserText(outgoing: OutgoingRequest): OutgoingRequest {
  const [first, ...rest] = outgoing.options.prompt;
  if (first?.role !== "system") return outgoing;
  return withAlternatingRoles(
    withPrompt(outgoing, [{ role: "user", content: [{ type: "text", text: first.content }] }, ...rest]),
  );
}

/**
 * Makes the roles alternate. They may not, since a summary after the request and an image after a result are user
 * messages.
 */
export function withAlternatingRoles(outgoing: OutgoingRequest): OutgoingRequest {
  const prompt: LanguageModelV4Message[] = [];
  for (const message of outgoing.options.prompt) {
    const last = prompt.at(-1);
    if (message.role === "user" && last?.role === "user") {
      prompt[prompt.length - 1] = { ...message, content: joinTexts([...last.content, ...message.content]) };
    } else if (message.role === "assistant" && last?.role === "assistant") {
      prompt[prompt.length - 1] = { ...message, content: joinTexts([...last.content, ...message.content]) };
    } else if (message.role === "user" && last?.role === "tool") {
      prompt.push({ role: "assistant", content: [{ type: "text", text: "I have the results." }] }, message);
    } else {
      prompt.push(message);
    }
  }
  return withPrompt(outgoing, prompt);
}

/**
 * Joins neighbouring text parts. A chat template that demands alternating roles often takes only a string as content.
 */
function joinTexts<Item extends Assistant["content"][number]>(parts: Item[]): Item[] {
  const joined: Item[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (part.type === "text" && last?.type === "text") {
      joined[joined.length - 1] = { ...part, text: `${last.text}\n\n${part.text}` };
    } else {
      joined.push(part);
    }
  }
  return joined;
}
