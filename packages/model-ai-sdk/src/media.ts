import type { LanguageModelV4FilePart, LanguageModelV4TextPart } from "@ai-sdk/provider";
import type { MediaPart } from "@reins/core";

export type UserPart = LanguageModelV4TextPart | LanguageModelV4FilePart;

const textual = /^text\/|^application\/(.*\+)?(json|xml|yaml|toml|javascript)(;|$)|^image\/svg/;
const widelyTaken = /^image(\/(\*|png|jpeg|gif|webp))?$|^application\/pdf$/;

/** A text file goes as text, which every provider takes. */
export function mediaPart(part: MediaPart, taggedFiles: boolean): UserPart {
  const inline = /^data:([^;,]+)(?:;[^,]*)?;base64,/.exec(part.url ?? "");
  const data = inline ? part.url?.slice(inline[0].length) : part.data;
  const filename = part.type === "file" ? part.name : undefined;
  const mediaType = part.mediaType ?? inline?.[1] ?? guessedType(part.type, filename ?? part.url ?? "");
  if (data !== undefined && textual.test(mediaType)) {
    return { type: "text", text: `File ${filename ?? `(${mediaType})`}:\n${Buffer.from(data, "base64").toString()}` };
  }
  const source = data ?? URL.parse(part.url ?? "");
  if (source === null) return { type: "text", text: `[An attached ${part.type} is not available.]` };
  const tagged = typeof source === "string" ? { type: "data", data: source } : { type: "url", url: source };
  const content = (taggedFiles ? tagged : source) as LanguageModelV4FilePart["data"];
  return { type: "file", mediaType, filename, data: content, providerOptions: part.providerOptions };
}

/** A tool may return anything, and a type that the provider refuses would fail every later request. */
export function resultMediaPart(part: MediaPart, taggedFiles: boolean): UserPart {
  const projected = mediaPart(part, taggedFiles);
  if (projected.type === "text" || widelyTaken.test(projected.mediaType)) return projected;
  return { type: "text", text: `[A file of type ${projected.mediaType} cannot be shown.]` };
}

function guessedType(type: MediaPart["type"], name: string): string {
  if (type === "image") return "image/*";
  return /\.pdf($|\?)/i.test(name) ? "application/pdf" : "application/octet-stream";
}
