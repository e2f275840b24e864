import { isJsonObject, ReinsError } from "@reins/core";
import type { z } from "zod";
import { type ClientMessage, clientMessages, type WorkerMessage, workerMessages } from "./messages.ts";

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const maxMessageLength = 1024 * 1024;
/**
 * With its marker, a piece is under 512 bytes. POSIX writes that much to a pipe atomically, whoever else is writing.
 */
const pieceLength = 400;

function protocolError(what: string): ReinsError {
  return new ReinsError("PROTOCOL_ERROR", `A message of the worker protocol ${what}.`, {
    hint: "Run the same version of Reins in the client and the worker.",
  });
}

/**
 * Splits bytes into lines. A line that is too long is cut just past the limit, so that `parse` refuses it. It is
 * yielded at once, since its end may never come.
 */
async function* linesOf(chunks: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let line = "";
  let isSkippingRest = false;
  for await (const chunk of chunks) {
    for (const [index, part] of decoder.decode(chunk, { stream: true }).split("\n").entries()) {
      if (index > 0) {
        if (!isSkippingRest) yield line;
        line = "";
        isSkippingRest = false;
      }
      if (isSkippingRest) continue;

      line += part;
      if (line.length > maxMessageLength) {
        yield line.slice(0, maxMessageLength + 1);
        line = "";
        isSkippingRest = true;
      }
    }
  }
  if (line) yield line;
}

/** Returns the message in a list, or an empty list if its type is unknown. */
function parse<Schemas extends Record<string, z.ZodType>>(
  schemas: Schemas,
  text: string,
): z.infer<Schemas[keyof Schemas]>[] {
  if (text.length > maxMessageLength) throw protocolError("is longer than 1 MiB");
  try {
    const value: unknown = JSON.parse(text);
    if (!isJsonObject(value) || typeof value.type !== "string") throw new TypeError("It has no type.");
    const schema = Object.hasOwn(schemas, value.type) ? schemas[value.type] : undefined;
    return schema ? [schema.parse(value) as z.infer<Schemas[keyof Schemas]>] : [];
  } catch {
    throw protocolError("is malformed");
  }
}

/** What a client writes to its worker: one JSON object a line. */
export async function* readRequests(chunks: Chunks): AsyncGenerator<ClientMessage> {
  for await (const line of linesOf(chunks)) {
    if (line.trim()) yield* parse(clientMessages, line);
  }
}

/**
 * Splits a worker's message into pieces, each to be written with one call. A piece is a line that starts with `@`, the
 * token, and `+` if more follow or `.` if it is the last. A newline comes first, to end any other output before it.
 */
export function frame(token: string, message: WorkerMessage): string[] {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = JSON.stringify(message).replace(/[^ -~]/g, escaped);
  const pieces: string[] = [];
  for (let start = 0; start < text.length; start += pieceLength) {
    const end = start + pieceLength;
    const marker = end < text.length ? "+" : ".";
    pieces.push(`\n@${token}${marker}${text.slice(start, end)}\n`);
  }
  return pieces;
}

/** The messages in a worker's standard output. Whatever else it printed goes to `onOtherOutput`. */
export async function* readFrames(
  token: string,
  chunks: Chunks,
  onOtherOutput: (line: string) => void,
): AsyncGenerator<WorkerMessage> {
  const morePrefix = `@${token}+`;
  const finalPrefix = `@${token}.`;
  let text = "";
  for await (const line of linesOf(chunks)) {
    const isFinal = line.startsWith(finalPrefix);
    if (isFinal || line.startsWith(morePrefix)) text += line.slice(morePrefix.length);
    else if (line) onOtherOutput(line);
    if (!isFinal && text.length <= maxMessageLength) continue;
    yield* parse(workerMessages, text);
    text = "";
  }
}
