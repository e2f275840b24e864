import type { MediaPart, Message, Part } from "@reins/core";

/** Prose takes about four bytes a token and code nearer three, so this errs on the safe side. */
const bytesPerToken = 3;

const mediaTokens = 1600;
const cachedTokens = new WeakMap<Message, number>();

export function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / bytesPerToken);
}

export function tokensOf(messages: Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

export function messageTokens(message: Message): number {
  const tokens = cachedTokens.get(message) ?? message.content.reduce((sum, part) => sum + partTokens(part), 8);
  cachedTokens.set(message, tokens);
  return tokens;
}

/** Counts a part with its JSON punctuation, which stands in for the provider's own framing. */
export function partTokens(part: Part): number {
  if (part.type === "image" || part.type === "file") return attachmentTokens(part);
  if (part.type !== "tool-result") {
    return textTokens(JSON.stringify({ ...part, providerOptions: undefined, metadata: undefined }));
  }
  const { media = [], ...result } = part.result;
  const ownTokens = textTokens(JSON.stringify({ type: part.type, result }));
  return media.reduce((sum, item) => sum + attachmentTokens(item), ownTokens);
}

/** An image or a PDF is charged by what it shows, which its size in bytes says little about. */
function attachmentTokens({ data, mediaType = "" }: MediaPart): number {
  const textual = data !== undefined && /^text\/|json|xml|yaml|toml|javascript/.test(mediaType);
  return textual ? Math.ceil(Buffer.byteLength(data, "base64") / bytesPerToken) : mediaTokens;
}
