import type { MessagePart } from "@reins/host";
import { bytes } from "./format.ts";

/** In base64, this fills the largest message that the host takes. */
export const maxAttachedBytes = 6_000_000;
/** Not SVG, which can hold a script. */
export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];

export interface Attachment {
  name: string;
  size: number;
  part: MessagePart;
}

/** Reads the file at once, since it may be changed or gone by the time that the message is sent. */
export async function readAttachment(file: File, room: number): Promise<Attachment> {
  const { name, size } = file;
  if (size === 0) throw new Error(`${name} is empty.`);
  if (size > room) {
    const most = `${bytes(maxAttachedBytes)} of files that a message holds`;
    throw new Error(`${name} would pass the ${most}. Put it in the workspace, and name it in the text.`);
  }

  const content = new Uint8Array(await file.arrayBuffer());
  const data = toBase64(content);
  if (imageTypes.includes(file.type)) return { name, size, part: { type: "image", data, mediaType: file.type } };
  // A browser guesses the type from the name, and takes a `.ts` file for a video.
  const mediaType = file.type === "application/pdf" ? file.type : "text/plain";
  if (mediaType === "text/plain" && !isText(content)) {
    throw new Error(`${name} is not a PNG, JPEG, GIF, WebP, PDF or UTF-8 text file.`);
  }
  return { name, size, part: { type: "file", data, mediaType, name } };
}

function isText(content: Uint8Array): boolean {
  try {
    return !new TextDecoder("utf-8", { fatal: true }).decode(content).includes("\0");
  } catch {
    return false;
  }
}

function toBase64(content: Uint8Array): string {
  const pieces: string[] = [];
  for (let at = 0; at < content.length; at += 8192)
    pieces.push(String.fromCharCode(...content.subarray(at, at + 8192)));
  return btoa(pieces.join(""));
}

/** Returns nothing for data that is not whole, as when the server has cut it. */
export function fromBase64(data: string, type: string): Blob | undefined {
  let binary: string;
  try {
    binary = atob(data);
  } catch {
    return undefined;
  }
  const content = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) content[at] = binary.charCodeAt(at);
  return new Blob([content], { type });
}
