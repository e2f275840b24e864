import { isJsonObject, type Json, type MediaPart } from "@reins/core";
import { imageType } from "@reins/core/internal";
import { quote } from "./remote-tool.ts";

const maxImageBytes = 5_250_000;

/** One block of a result, as text or an image. A block that is neither is described in its place. */
export function readBlock(block: Json): string | MediaPart {
  if (typeof block === "string") return block;
  if (!isJsonObject(block)) return "[a content block that is not an object, not shown]";
  const { type } = block;
  if (type === "resource_link" && typeof block.uri === "string") {
    return `[${typeof block.name === "string" ? block.name : block.uri}](${block.uri})`;
  }
  const { text, data, blob, mimeType } = type === "resource" && isJsonObject(block.resource) ? block.resource : block;
  if (typeof text === "string") return text;
  const encoded = data ?? blob;
  if (typeof encoded === "string") return readBinary(encoded, typeof mimeType === "string" ? mimeType : "binary");
  // Some servers put an object in `text`, where its JSON belongs.
  if (text !== undefined && text !== null) return JSON.stringify(text);
  const kind = typeof type === "string" ? `of type ${quote(type)}` : "with no type";
  return `[a content block ${kind} that Reins cannot read, not shown]`;
}

/** A provider refuses a whole request over an image of another kind, a larger one, or one with the wrong label. */
function readBinary(encoded: string, label: string): string | MediaPart {
  const bytes = Buffer.from(encoded, "base64");
  const mediaType = imageType(bytes);
  if (mediaType && bytes.length <= maxImageBytes) {
    return { type: "image", data: bytes.toString("base64"), mediaType };
  }
  return `[${label} content of ${bytes.length} bytes, not shown]`;
}
