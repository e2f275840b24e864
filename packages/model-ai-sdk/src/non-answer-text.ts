import { isJsonObject, type Part } from "@reins/core";
import { splitThinking, type ThinkingStyle } from "./inline-thinking.ts";

// Some of a reply's text is not the answer: inline thinking, and OpenAI's commentary. It is recorded as reasoning, so
// that no reader of the message takes it for the answer. The stored field `reins.aside` holds the tags that were
// around it, so that later requests can send it back exactly as the model wrote it.

type TextPart = Extract<Part, { type: "text" }>;

export function isCommentary(part: Part): part is TextPart {
  if (part.type !== "text" || !part.providerOptions) return false;
  return Object.values(part.providerOptions).some(({ phase }) => phase === "commentary");
}

/** Turns the reply's inline thinking and commentary into reasoning parts. */
export function separateNonAnswerText(parts: Part[], style: ThinkingStyle): Part[] {
  const firstText = parts.find((part) => part.type === "text");
  // A server that sends reasoning in its own field has already dealt with a `<think>` that the chat template opened.
  const textStyle: ThinkingStyle = parts.some(({ type }) => type === "reasoning")
    ? { ...style, unopened: "never" }
    : style;
  // In a reply with tool calls, commentary stays text: such a reply is never taken for the answer.
  const isFinalReply = !parts.some((part) => part.type === "tool-call");

  return parts.flatMap((part): Part[] => {
    if (part.type !== "text") return [part];
    const split = part === firstText ? splitThinking(part.text, textStyle) : undefined;
    if (split) {
      const thinking = asReasoning({ type: "text", text: split.thinking }, split.before, split.after);
      return split.answer ? [thinking, { ...part, text: split.answer }] : [thinking];
    }
    return [isFinalReply && isCommentary(part) ? asReasoning(part, "", "") : part];
  });
}

function asReasoning({ text, providerOptions }: TextPart, before: string, after: string): Part {
  return { type: "reasoning", text, providerOptions: { ...providerOptions, reins: { aside: { before, after } } } };
}

/** For a part that was turned into reasoning here, the text as the model wrote it. Otherwise undefined. */
export function originalText(part: Part): string | undefined {
  const marks = part.providerOptions?.reins?.aside;
  if (part.type !== "reasoning" || !isJsonObject(marks)) return undefined;
  return `${marks.before}${part.text ?? ""}${marks.after}`;
}

/** Whether the part is commentary, or thinking whose tag was never closed. */
export function isUnfinishedThinking(part: Part): boolean {
  return Object(part.providerOptions?.reins?.aside).after === "";
}

/** Whether the part is thinking that had a closing tag and no opening one. */
export function isUnopenedThinking(part: Part): boolean {
  const { before, after } = Object(part.providerOptions?.reins?.aside);
  return before === "" && after !== "";
}
