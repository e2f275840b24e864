import { isJsonObject, type Part } from "@reins/core";
import { splitThinking, type ThinkingStyle } from "./inline-thinking.ts";

// An aside is text that is not the answer: inline thinking, or OpenAI's commentary. It is recorded as reasoning, so
// that no reader of a message takes it for the answer, and it goes back to the model as the text that it was.

type TextPart = Extract<Part, { type: "text" }>;

export function isCommentary(part: Part): part is TextPart {
  if (part.type !== "text" || !part.providerOptions) return false;
  return Object.values(part.providerOptions).some(({ phase }) => phase === "commentary");
}

export function separateAsides(parts: Part[], style: ThinkingStyle): Part[] {
  const firstText = parts.find((part) => part.type === "text");
  // A server that gave reasoning a field of its own has taken out what the template opened.
  const textStyle: ThinkingStyle = parts.some(({ type }) => type === "reasoning")
    ? { ...style, unopened: "never" }
    : style;
  // Beside a call, commentary is all that the model says, and nothing is taken for an answer.
  const isLast = !parts.some((part) => part.type === "tool-call");
  return parts.flatMap((part): Part[] => {
    if (part.type !== "text") return [part];
    const split = part === firstText ? splitThinking(part.text, textStyle) : undefined;
    if (split) {
      const thinking = aside({ type: "text", text: split.thinking }, split.before, split.after);
      return split.answer ? [thinking, { ...part, text: split.answer }] : [thinking];
    }
    return [isLast && isCommentary(part) ? aside(part, "", "") : part];
  });
}

function aside({ text, providerOptions }: TextPart, before: string, after: string): Part {
  return { type: "reasoning", text, providerOptions: { ...providerOptions, reins: { aside: { before, after } } } };
}

/** The text of an aside as the model wrote it, and nothing for any other part. */
export function asItCame(part: Part): string | undefined {
  const marks = part.providerOptions?.reins?.aside;
  if (part.type !== "reasoning" || !isJsonObject(marks)) return undefined;
  return `${marks.before}${part.text ?? ""}${marks.after}`;
}

/** Commentary, or thinking whose tag was never closed. */
export function isUnfinishedAside(part: Part): boolean {
  return Object(part.providerOptions?.reins?.aside).after === "";
}

/** Thinking that was known for what it is only by its closing tag. */
export function isUnopenedAside(part: Part): boolean {
  const { before, after } = Object(part.providerOptions?.reins?.aside);
  return before === "" && after !== "";
}
