// Translates between the protocol's content blocks and the parts of a message.
import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { type Message, ReinsError } from "@reins/core";
import type { MessageInput, MessagePart } from "@reins/host";

/** Text in a block of code that nothing in it can close, so that an editor shows it as it is. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** An editor sends a mention as a block in the middle of a sentence, so the words stay one text, and attachments follow. */
export function messageOfPrompt(blocks: ContentBlock[]): MessageInput {
  const words = blocks.map(wordsOf).join("");
  const attachments = blocks.flatMap(attachmentOf);
  return attachments.length === 0 ? words : [{ type: "text", text: words }, ...attachments];
}

/** The files of this machine whose content the editor has put in a prompt. The policy may call them private. */
export function filesOfPrompt(blocks: ContentBlock[]): string[] {
  return blocks.flatMap((block) => {
    const uri = block.type === "resource" ? block.resource.uri : block.type === "image" && block.uri;
    try {
      return uri ? fileURLToPath(uri) : [];
    } catch {
      return [];
    }
  });
}

function wordsOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  // A link is only named. The model reads it with a tool, under the policy.
  if (block.type === "resource_link") return `[${block.name}](${block.uri})`;
  return block.type === "resource" ? `<${block.resource.uri}>` : "";
}

function attachmentOf(block: ContentBlock): MessagePart[] {
  if (block.type === "audio") throw new ReinsError("INVALID_INPUT", "A message cannot hold audio.");
  if (block.type === "image") return [{ type: "image", data: block.data, mediaType: block.mimeType }];
  if (block.type !== "resource") return [];

  const { resource } = block;
  if ("text" in resource) return [{ type: "text", text: `\n\n<${resource.uri}> holds:\n${fenced(resource.text)}` }];
  const mediaType = resource.mimeType ?? "application/octet-stream";
  if (mediaType.startsWith("image/")) return [{ type: "image", data: resource.blob, mediaType }];
  return [{ type: "file", data: resource.blob, mediaType, name: resource.uri.split("/").at(-1)?.slice(-255) }];
}

export function blocksOfMessage({ content }: Message): ContentBlock[] {
  return content.flatMap((part): ContentBlock[] => {
    if (part.type === "text") return [{ type: "text", text: part.text }];
    if (part.type === "image" && part.data && part.mediaType) {
      return [{ type: "image", data: part.data, mimeType: part.mediaType }];
    }
    if (part.type !== "image" && part.type !== "file") return [];
    const name = (part.type === "file" && part.name) || part.mediaType || part.type;
    return [{ type: "text", text: `\n(Attached: ${name})` }];
  });
}
