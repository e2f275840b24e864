import { isJsonObject, type Part } from "@reins/core";
import { splitThinking } from "./inline-thinking.ts";

// An aside is text that is not the answer: inline thinking, or OpenAI's commentary. It is recorded as reasoning, so
// that no reader of a message takes it for the answer, and it goes back to the model as the text that it was.

type TextPart = Extract<Part, { type: "text" }>;

export function isCommentary(part: Part): part is TextPart {
  if (part.type !== "text" || !part.providerOptions) return false;
  return Object.values(part.providerOptions).some(({ phase }) => phase === "commentary");
}

export function separateAsides(parts: Part[], thinksInText: boolean): Part[] {
  const firstText = parts.find((part) => part.type === "text");
  // Beside a call, commentary is all that the model says, and nothing is taken for an answer.
  const isLast = !parts.some((part) => part.type === "tool-call");
  return parts.flatMap((part): Part[] => {
    if (part.type !== "text") return [part];
    const split = thinksInText && part === firstText ? splitThinking(part.text) : undefined;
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
