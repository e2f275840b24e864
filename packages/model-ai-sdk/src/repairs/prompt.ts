import type { JSONObject, LanguageModelV4Message } from "@ai-sdk/provider";
import type { Outgoing } from "../target.ts";

// Repairs to the messages as the provider's package takes them.

type Assistant = Extract<LanguageModelV4Message, { role: "assistant" }>;

/** Google's documented stand-in for the signature of a call that Gemini did not make. */
const skipSignature = "skip_thought_signature_validator";

function withPrompt(outgoing: Outgoing, prompt: LanguageModelV4Message[]): Outgoing {
  return { ...outgoing, options: { ...outgoing.options, prompt } };
}

function editReplies(outgoing: Outgoing, edit: (message: Assistant) => Assistant): Outgoing {
  const prompt = outgoing.options.prompt.map((message) => (message.role === "assistant" ? edit(message) : message));
  return withPrompt(outgoing, prompt);
}

/** The package for chat completions writes these over the message's own fields. */
function withFields(message: Assistant, fields: JSONObject): Assistant {
  const openaiCompatible = { ...message.providerOptions?.openaiCompatible, ...fields };
  return { ...message, providerOptions: { ...message.providerOptions, openaiCompatible } };
}

export function withoutCacheMarks(outgoing: Outgoing): Outgoing {
  const prompt = outgoing.options.prompt.map((message) => {
    if (!message.providerOptions?.anthropic) return message;
    const anthropic = { ...message.providerOptions.anthropic, cacheControl: undefined };
    return { ...message, providerOptions: { ...message.providerOptions, anthropic } };
  });
  return withPrompt(outgoing, prompt);
}

export function withChatReasoning(outgoing: Outgoing): Outgoing {
  return editReplies(outgoing, (message) => {
    const text = message.content.map((part) => (part.type === "reasoning" ? part.text : "")).join("");
    // Some servers take an empty string for a missing one.
    return withFields(message, { reasoning_content: text || " " });
  });
}

export function withoutChatReasoning(outgoing: Outgoing): Outgoing {
  return editReplies(outgoing, (message) => {
    const plain = { ...message, content: message.content.filter(({ type }) => type !== "reasoning") };
    if (!message.providerOptions?.openaiCompatible) return plain;
    return withFields(plain, { reasoning: undefined, reasoning_details: undefined });
  });
}

export function withSkipSignatures(outgoing: Outgoing): Outgoing {
  return editReplies(outgoing, (message) => {
    // Of calls made together, only the first is signed.
    const index = message.content.findIndex(({ type }) => type === "tool-call");
    const call = message.content[index];
    if (!call || Object.values(call.providerOptions ?? {}).some((values) => values.thoughtSignature)) return message;
    const providerOptions = { ...call.providerOptions, google: { thoughtSignature: skipSignature } };
    return { ...message, content: message.content.with(index, { ...call, providerOptions }) };
  });
}

export function withSkipDetails(outgoing: Outgoing): Outgoing {
  const format = "google-gemini-v1";
  return editReplies(outgoing, (message) => {
    const call = message.content.find((part) => part.type === "tool-call");
    const details = [message.providerOptions?.openaiCompatible?.reasoning_details].flat();
    if (!call || details.some((detail) => Object(detail).format === format)) return message;
    const placeholder = { type: "reasoning.encrypted", id: call.toolCallId, data: skipSignature, format, index: 0 };
    return withFields(message, { reasoning_details: [placeholder] });
  });
}

export function instructionsAsUserText(outgoing: Outgoing): Outgoing {
  const [first, ...rest] = outgoing.options.prompt;
  if (first?.role !== "system") return outgoing;
  return alternating(
    withPrompt(outgoing, [{ role: "user", content: [{ type: "text", text: first.content }] }, ...rest]),
  );
}

/** A summary follows the request as a second message of the user's, and an image follows a result as one. */
export function alternating(outgoing: Outgoing): Outgoing {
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

/** A template that is this strict often takes only a string as a message's content. */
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
