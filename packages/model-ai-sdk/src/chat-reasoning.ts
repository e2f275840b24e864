import type { SharedV4ProviderOptions } from "@ai-sdk/provider";
import { isJsonObject, type JsonObject, type Message, type Part } from "@reins/core";
import { originalText } from "./non-answer-text.ts";

// Chat completions have no standard for reasoning. The provider package always sends it back as `reasoning_content`,
// which DeepSeek needs and Groq, Cerebras and Mistral refuse. So Reins sends it back in the field that it came in.

/** How a chat completion's reasoning arrived. */
export interface ChatReasoning {
  /** Absent if the reply was no chat completion. `none` if no field of its own held the reasoning. */
  field?: "reasoning_content" | "reasoning" | "none";
  /** OpenRouter's `reasoning_details`, which hold the upstream vendor's signatures. */
  details: JsonObject[];
}

/** Adds to `found` what one event of a stream, or a whole reply, shows of the reasoning. */
export function readChatReasoning(found: ChatReasoning, raw: unknown): void {
  const choice = Object(raw).choices?.[0];
  const content: unknown = choice?.delta ?? choice?.message;
  if (!isJsonObject(content)) return;

  found.field ??= "none";
  if (content.reasoning_content) found.field = "reasoning_content";
  else if (content.reasoning && found.field === "none") found.field = "reasoning";

  if (!Array.isArray(content.reasoning_details)) return;
  for (const detail of content.reasoning_details.filter(isJsonObject)) addDetail(found.details, detail);
}

const textFields: Record<string, string | undefined> = { "reasoning.text": "text", "reasoning.summary": "summary" };

/** A block of text arrives in pieces, with its signature last, and is valid only when it goes back whole. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  const field = textFields[String(piece.type)];
  const signedAlready = Boolean(last?.signature && field && piece[field]);
  if (!last || !field || last.type !== piece.type || last.index !== piece.index || signedAlready) {
    details.push({ ...piece });
    return;
  }

  const text = `${last[field] ?? ""}${piece[field] ?? ""}`;
  for (const [key, value] of Object.entries(piece)) last[key] ||= value;
  last[field] = text;
}

/** The options in which a message records how its reasoning arrived. The default, `reasoning_content`, needs none. */
export function reasoningRecord({ field, details }: ChatReasoning, parts: Part[]): Message["providerOptions"] {
  if (details.length > 0) return { reins: { reasoningDetails: details } };
  if (field === undefined || field === "reasoning_content") return undefined;
  return parts.some(({ type }) => type === "reasoning") ? { reins: { reasoningField: field } } : undefined;
}

/** A recorded message's options, set so that the provider package sends its reasoning in the field that it came in. */
export function reasoningFields({ providerOptions, content }: Message): SharedV4ProviderOptions | undefined {
  if (!providerOptions?.reins) return providerOptions;
  const { reins, ...others } = providerOptions;
  const text = content.map((part) => (part.type === "reasoning" && !originalText(part) ? part.text : "")).join("");
  const fields = {
    reasoning_content: undefined,
    reasoning: reins.reasoningField === "reasoning" ? text : undefined,
    reasoning_details: reins.reasoningDetails,
  };
  return { ...others, openaiCompatible: { ...fields, ...others.openaiCompatible } };
}
