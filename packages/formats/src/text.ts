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

/** An error that stops the reading of a file. */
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
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw invalidBytes(bytes, encoding);
  }
  if (text.includes("\0")) throw notText();
  return withUnixLineEnds(text);
}

/** The decoder does not say where it failed, so this looks for the first replacement character. */
function invalidBytes(bytes: Buffer, encoding: string): ReinsError {
  const text = withUnixLineEnds(new TextDecoder(encoding).decode(bytes));
  if (text.includes("\0")) return notText();
  const position = positionsIn(text)(text.indexOf("\uFFFD"));
  return unreadable(`The file is not valid ${encoding.toUpperCase()}.`, "Save it as UTF-8.", position);
}

function notText(): ReinsError {
  return unreadable("This is not a text file.", "Save it as UTF-8 text.");
}

function withUnixLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/**
 * UTF-8 or UTF-16, told apart as YAML requires. `TextDecoder` must be given the encoding, and cannot tell.
 * Every format here starts with ASCII, so UTF-16 without a byte order mark has a zero in its first two bytes.
 */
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
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  };
}
