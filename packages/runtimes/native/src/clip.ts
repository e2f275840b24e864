import type { Message, Part, ToolResult } from "@reins/core";
import { messageTokens, partTokens, textTokens } from "./tokens.ts";

/** Keeps the start and the end of a text, within `tokens` once it is written as JSON. */
export function clipText(text: string, tokens: number): string {
  let clipped = text;
  let keep = text.length;
  for (let size = jsonTokens(text); size > tokens && keep > 0; size = jsonTokens(clipped)) {
    keep = Math.max(0, Math.floor(((keep * tokens) / size) * 0.95));
    const tail = Math.floor(keep / 3);
    const gap = `\n[${text.length - keep} characters cut to fit the context window]\n`;
    clipped = (text.slice(0, keep - tail) + gap + text.slice(text.length - tail)).toWellFormed();
  }
  return clipped;
}

function jsonTokens(text: string): number {
  return textTokens(JSON.stringify(text));
}

/** The largest size that can be allowed to each item within `total`, so that small ones stay whole. */
export function fairShare(sizes: number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Cuts the largest tool results until `messages` are `excess` tokens shorter. */
export function clipResults(messages: Message[], excess: number): Message[] {
  const sizes = messages.flatMap(({ role, content }) => (role === "tool" ? content.map(partTokens) : []));
  const share = fairShare(sizes, sizes.reduce((sum, size) => sum + size, 0) - excess);
  return messages.map((message) => {
    if (message.role !== "tool" || messageTokens(message) <= share) return message;
    return { ...message, content: message.content.map((part) => clipPart(part, share)) };
  });
}

function clipPart(part: Part, tokens: number): Part {
  if (part.type !== "tool-result" || partTokens(part) <= tokens) return part;
  const { callId, name, error, media } = part.result;
  const withContent = (text: string, keptMedia: ToolResult["media"]): Part => {
    const result: ToolResult = { callId, name };
    if (error) result.error = { code: error.code, message: text };
    else result.output = text;
    if (keptMedia) result.media = keptMedia;
    return { ...part, result };
  };

  // Attachments stay only if they leave room for some text.
  const keptMedia = partTokens(withContent("", media)) < tokens * 0.8 ? media : undefined;
  const note = media?.length && !keptMedia ? "\n[Attachments were left out for space.]" : "";
  const room = tokens - partTokens(withContent("", keptMedia));
  return withContent(clipText(resultText(part.result) + note, room), keptMedia);
}

export function resultText({ output, error }: ToolResult): string {
  return [error?.message, error?.hint, typeof output === "string" ? output : JSON.stringify(output)]
    .filter(Boolean)
    .join("\n");
}
