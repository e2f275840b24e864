import { createReadStream } from "node:fs";
import { messageOf, ReinsError } from "@reins/core";
import { limits } from "./limits.ts";

export interface Position {
  line: number;
  column: number;
}

const fileErrors: Record<string, [message: string, hint: string]> = {
  ENOENT: ["There is no such file.", "Check the path."],
  ENOTDIR: ["There is no such file.", "Check the path."],
  EISDIR: ["This is a folder, not a file.", "Name a file inside it."],
  EACCES: ["The file cannot be read.", "Check its permissions."],
};

/** A reason why nothing more can be read from a file. */
export function unreadable(message: string, hint: string, position?: Position): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { problems: [{ severity: "error", message, hint, ...position }] });
}

export function fileError(cause: unknown): ReinsError {
  const known = fileErrors[(cause as NodeJS.ErrnoException).code ?? ""];
  return known ? unreadable(...known) : unreadable(`The file cannot be read: ${messageOf(cause)}.`, "Check the path.");
}

/** The file's text, without a byte order mark and with `\n` line ends. */
export async function readText(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of createReadStream(file, { end: limits.fileBytes })) chunks.push(chunk);
  } catch (cause) {
    throw fileError(cause);
  }
  const bytes = Buffer.concat(chunks);
  if (bytes.length > limits.fileBytes) {
    throw unreadable(`The file is larger than ${limits.fileBytes / 2 ** 20} MiB.`, "Move large data out of it.");
  }
  return decode(bytes);
}

function decode(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding)
    .decode(bytes)
    .replace(/^\uFEFF+/, "")
    .replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw unreadable("This is not a text file.", "Save it as UTF-8 text.");
  try {
    if (text.includes("\uFFFD")) new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const position = positionsIn(text)(text.indexOf("\uFFFD"));
    throw unreadable(`The file is not valid ${encoding.toUpperCase()}.`, "Save it as UTF-8.", position);
  }
  return text;
}

/** Every format here starts with ASCII, so UTF-16 without a mark shows as a zero in the first two bytes. */
export function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}

/** Turns offsets into positions. The lines are indexed when first needed. */
export function positionsIn(text: string): (offset: number) => Position {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}
