import { readFile, stat } from "node:fs/promises";
import { basename, extname } from "node:path";
import { messageOf } from "@reins/core";
import { encodingOf } from "@reins/formats";
import type { MessageInput, MessagePart } from "@reins/host";
import { badInput } from "./errors.ts";

/** What fits in a message once it is in base64. */
const maxFileBytes = 6 * 1024 * 1024;

/** The kinds that models take. Any other file must be text. */
const mediaTypes = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
  [".pdf", "application/pdf"],
]);

/** The text, followed by the files that `--attach` names. */
export async function withAttachments(text: string, paths: string[] = []): Promise<MessageInput> {
  if (paths.length === 0) return text;
  return [{ type: "text", text }, ...(await Promise.all(paths.map(attachmentOf)))];
}

async function attachmentOf(path: string): Promise<MessagePart> {
  const bytes = await contentOf(path);
  const name = basename(path);
  const mediaType = mediaTypes.get(extname(path).toLowerCase());
  if (mediaType === undefined) return { type: "file", name, mediaType: "text/plain", data: asUtf8(path, bytes) };
  const data = bytes.toString("base64");
  return mediaType.startsWith("image/") ? { type: "image", mediaType, data } : { type: "file", name, mediaType, data };
}

async function contentOf(path: string): Promise<Buffer> {
  const unreadable = (error: unknown): never => {
    throw badInput(`--attach ${path} cannot be read: ${messageOf(error)}`, "Give its path from the working folder.");
  };
  const file = await stat(path).catch(unreadable);
  if (!file.isFile()) throw badInput(`--attach ${path} is not a file.`, "Attach a folder's files one by one.");
  if (file.size === 0) throw badInput(`--attach ${path} is empty.`, "Leave it out.");
  if (file.size > maxFileBytes) {
    const hint = "Put it in the workspace, and name it in the text.";
    throw badInput(`--attach ${path} is ${file.size} bytes, and the most is ${maxFileBytes}.`, hint);
  }
  return readFile(path).catch(unreadable);
}

/** In base64. */
function asUtf8(path: string, bytes: Buffer): string {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return Buffer.from(text).toString("base64");
  } catch {
    // Reported below.
  }
  const hint = `Attach text in UTF-8 or UTF-16, or a file that ends in ${[...mediaTypes.keys()].join(", ")}.`;
  throw badInput(`--attach ${path} is not text, an image or a PDF.`, hint);
}
