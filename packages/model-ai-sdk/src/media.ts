import type { LanguageModelV4FilePart, LanguageModelV4TextPart } from "@ai-sdk/provider";
import type { MediaPart } from "@reins/core";

export type UserPart = LanguageModelV4TextPart | LanguageModelV4FilePart;

const textType = /^text\/|^application\/(.*\+)?(json|xml|yaml|toml|javascript)(;|$)|^image\/svg/;
const widelySupportedType = /^image(\/(\*|png|jpeg|gif|webp))?$|^application\/pdf$/;

/** Converts an image or a file for the provider. A text file is sent as text, which every provider takes. */
export function mediaPart(part: MediaPart, taggedFiles: boolean): UserPart {
  const inline = /^data:([^;,]+)(?:;[^,]*)?;base64,/.exec(part.url ?? "");
  const data = inline ? part.url?.slice(inline[0].length) : part.data;
  const filename = part.type === "file" ? part.name : undefined;
  const mediaType = part.mediaType ?? inline?.[1] ?? guessedType(part.type, filename ?? part.url ?? "");

  if (data !== undefined && textType.test(mediaType)) {
    return { type: "text", text: `File ${filename ?? `(${mediaType})`}:\n${Buffer.from(data, "base64").toString()}` };
  }

  const source = data ?? URL.parse(part.url ?? "");
  if (source === null) return { type: "text", text: `[An attached ${part.type} is not available.]` };
  const tagged = typeof source === "string" ? { type: "data", data: source } : { type: "url", url: source };
  const content = (taggedFiles ? tagged : source) as LanguageModelV4FilePart["data"];
  return { type: "file", mediaType, filename, data: content, providerOptions: part.providerOptions };
}

/**
 * Converts a tool result's media. A type that the provider refuses would fail every later request, so it becomes a
 * note.
 */
export function resultMediaPart(part: MediaPart, taggedFiles: boolean): UserPart {
  const projected = mediaPart(part, taggedFiles);
  if (projected.type === "text" || widelySupportedType.test(projected.mediaType)) return projected;
  return { type: "text", text: `[A file of type ${projected.mediaType} cannot be shown.]` };
}

function guessedType(type: MediaPart["type"], name: string): string {
  if (type === "image") return "image/*";
  return /\.pdf($|\?)/i.test(name) ? "application/pdf" : "application/octet-stream";
}
