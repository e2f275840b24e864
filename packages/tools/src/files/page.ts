// Reads the part of a file or artifact that a `read` call asks for, without loading the rest.
import { isUtf8 } from "node:buffer";
import { type Json, type JsonObject, ReinsError, type ToolContext } from "@reins/core";
import { maxValueBytes, notUtf8, notUtf8Note, secretContextLength, tooLargeForValue } from "../exact.ts";
import { pageText } from "./page-text.ts";

export interface ByteSource {
  size: number;
  read(position: number, length: number): Promise<Buffer>;
}

export interface PageRequest {
  path: string;
  offset?: number | undefined;
  limit?: number | undefined;
  byteOffset?: number | undefined;
}

const newline = 0x0a;
const scanBytes = 1024 * 1024;
const maxCharacterBytes = 4;

/** The whole text if that was asked for and fits in `maxBytes` of JSON, and otherwise a page that does. */
export async function readPage(
  source: ByteSource,
  request: PageRequest,
  maxBytes: number,
  context: ToolContext,
): Promise<Json> {
  const start = await findStart(source, request, context.signal);
  const window = await source.read(start, maxBytes);
  const requested = firstLines(window, request.limit);
  // Files under /proc report no size, so a short read is what shows the end.
  const size = window.length < maxBytes ? start + window.length : Math.max(source.size, start + window.length);
  // A model is shown line numbers, for which there must be room too.
  const sizeOf = (result: Json): number =>
    Math.max(jsonBytes(result), context.exact ? 0 : jsonBytes(pageText(result) ?? ""));
  const isWhole = start === 0 && requested.length === size;
  if (isWhole && isUtf8(requested) && sizeOf(requested.toString()) < maxBytes) return requested.toString();

  // A full window may end within a line or a character.
  const endsAtWindow = requested === window && start + requested.length < size;
  let part = endsAtWindow ? cutAtBoundary(requested, requested.length - 1) : requested;

  // Escapes and metadata make the JSON longer than the bytes, so shrink the part until the page fits.
  for (;;) {
    const page = describePage(part, start, size, request);
    const excess = sizeOf(page) - maxBytes;
    if (excess < 0 && (part.length > 0 || start >= size)) {
      return redactPage(page, source, start, part, request, context);
    }
    if (part.length <= maxCharacterBytes) {
      throw new ReinsError("OUTPUT_TOO_LARGE", `No page of ${request.path} fits in ${maxBytes} bytes.`, {
        hint: "The host must raise its limit on tool output.",
      });
    }
    const textBytes = sizeOf(part.toString());
    const fittingLength = Math.floor((part.length * (textBytes - excess - 1)) / textBytes);
    part = cutAtBoundary(part, Math.max(0, fittingLength));
  }
}

/** The lines that were asked for, however long they are: the text itself for a whole file, and otherwise a page. */
export async function readExactly(source: ByteSource, request: PageRequest, context: ToolContext): Promise<Json> {
  const start = await findStart(source, request, context.signal);
  const chunks: Buffer[] = [];
  let length = 0;
  let linesLeft = request.limit ?? Infinity;
  while (linesLeft > 0) {
    context.signal.throwIfAborted();
    const chunk = await source.read(start + length, scanBytes);
    const requested = firstLines(chunk, request.limit && linesLeft);
    chunks.push(requested);
    length += requested.length;
    if (length > maxValueBytes) {
      const message = `What was asked for of ${request.path} is over ${maxValueBytes} bytes.`;
      throw tooLargeForValue(
        message,
        "Read it in ranges of lines, with offset and limit. If one line is that long, page it with byteOffset alone.",
      );
    }
    if (chunk.length < scanBytes) break;
    if (request.limit) linesLeft -= requested.toString("latin1").split("\n").length - 1;
  }
  const part = Buffer.concat(chunks);
  const size = Math.max(source.size, start + length);
  if (start === 0 && length === size && isUtf8(part)) return part.toString();
  return redactPage(describePage(part, start, size, request), source, start, part, request, context);
}

/** Redacts with the text around the page, which catches a secret that the page holds only part of. */
async function redactPage(
  page: JsonObject,
  source: ByteSource,
  start: number,
  part: Buffer,
  { path }: PageRequest,
  { exact, redact }: ToolContext,
): Promise<JsonObject> {
  if (exact && !isUtf8(part)) throw notUtf8(path);
  if (!redact) return page;
  const from = Math.max(0, start - secretContextLength);
  const before = (await source.read(from, start - from)).toString();
  const after = (await source.read(start + part.length, secretContextLength)).toString();
  return { ...page, text: redact(part.toString(), { before, after }) };
}

function describePage(part: Buffer, start: number, size: number, request: PageRequest): JsonObject {
  const { path, offset, limit, byteOffset } = request;
  const end = start + part.length;
  const text = part.toString();
  const firstLine = Math.max(offset ?? 1, 1);
  const lastLine = firstLine + text.slice(0, -1).split("\n").length - 1;
  // Line numbers are unknown after a jump to a byte.
  const lines: JsonObject = byteOffset ? {} : { firstLine, lastLine };
  const metadata: JsonObject = { ...lines, totalBytes: size };
  if (!isUtf8(part)) metadata.warning = `This text ${notUtf8Note}`;
  if (end >= size) return { ...metadata, note: "This is the last page.", text };
  return {
    ...metadata,
    note: `Cut ${part.at(-1) === newline ? "after" : "within"} a line. To go on, call read with the arguments in next.`,
    next: { path, byteOffset: end, ...(limit && { limit }) },
    text,
  };
}

/** The byte at which the requested text starts. */
async function findStart(source: ByteSource, request: PageRequest, signal: AbortSignal): Promise<number> {
  const { path, offset = 1, byteOffset = 0 } = request;
  let position = byteOffset;
  let line = 1;
  let unfinishedLine = false;
  while (line < offset) {
    signal.throwIfAborted();
    const chunk = await source.read(position, scanBytes);
    if (chunk.length === 0) break;
    let used = 0;
    while (line < offset && used < chunk.length) {
      const found = chunk.indexOf(newline, used);
      unfinishedLine = found < 0;
      used = unfinishedLine ? chunk.length : found + 1;
      if (!unfinishedLine) line++;
    }
    position += used;
  }
  if (position === 0 && offset <= 1) return 0;
  if ((await source.read(position, 1)).length > 0) return position;

  const lineCount = unfinishedLine ? line : line - 1;
  const lines = byteOffset ? "" : `${lineCount} line(s) and `;
  throw new ReinsError(
    "INVALID_ARGUMENTS",
    `That is past the end of ${path}, which has ${lines}${source.size} bytes.`,
    {
      hint: "offset counts lines. To move within a long line, use byteOffset.",
    },
  );
}

function firstLines(bytes: Buffer, limit: number | undefined): Buffer {
  if (limit === undefined) return bytes;
  let end = 0;
  for (let line = 0; line < limit; line++) {
    end = bytes.indexOf(newline, end) + 1;
    if (end === 0) return bytes;
  }
  return bytes.subarray(0, end);
}

/** At most `length` bytes, ending with a line if there is one, and otherwise with a whole character. */
function cutAtBoundary(bytes: Buffer, length: number): Buffer {
  const lineEnd = bytes.subarray(0, length).lastIndexOf(newline) + 1;
  if (lineEnd > 0) return bytes.subarray(0, lineEnd);
  let end = length;
  while (end > 0 && length - end < maxCharacterBytes - 1 && isContinuationByte(bytes[end])) end--;
  return bytes.subarray(0, end);
}

function isContinuationByte(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}

function jsonBytes(value: Json): number {
  return Buffer.byteLength(JSON.stringify(value));
}
