import { isJsonObject, ReinsError } from "@reins/core";
import type { z } from "zod";
import { type ClientMessage, clientMessages, type WorkerMessage, workerMessages } from "./messages.ts";

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const maxMessageLength = 1024 * 1024;
/** With its marker this is under 512 bytes, the least that POSIX has a pipe write whole, whoever else is writing. */
const pieceLength = 400;

function broken(what: string): ReinsError {
  return new ReinsError("PROTOCOL_ERROR", `A message of the worker protocol ${what}.`, {
    hint: "Run the same version of Reins in the client and the worker.",
  });
}

/** Lines without their ends. One that is too long comes cut, with the rest dropped. */
async function* linesOf(chunks: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let line = "";
  for await (const chunk of chunks) {
    for (const [index, part] of decoder.decode(chunk, { stream: true }).split("\n").entries()) {
      if (index > 0) {
        yield line;
        line = "";
      }
      line += part.slice(0, maxMessageLength + 1 - line.length);
    }
  }
  if (line) yield line;
}

function parse<Schemas extends Record<string, z.ZodType>>(
  schemas: Schemas,
  text: string,
): z.infer<Schemas[keyof Schemas]>[] {
  if (text.length > maxMessageLength) throw broken("is longer than 1 MiB");
  try {
    const value: unknown = JSON.parse(text);
    if (!isJsonObject(value) || typeof value.type !== "string") throw new TypeError("It has no type.");
    const schema = Object.hasOwn(schemas, value.type) ? schemas[value.type] : undefined;
    return schema ? [schema.parse(value) as z.infer<Schemas[keyof Schemas]>] : [];
  } catch {
    throw broken("is malformed");
  }
}

/** What a client writes to its worker: one JSON object a line. */
export async function* readRequests(chunks: Chunks): AsyncGenerator<ClientMessage> {
  for await (const line of linesOf(chunks)) if (line.trim()) yield* parse(clientMessages, line);
}

/** A worker's message as pieces, each to be written in one go. The first newline ends any noise before it. */
export function frame(token: string, message: WorkerMessage): string[] {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = JSON.stringify(message).replace(/[^ -~]/g, escaped);
  const pieces: string[] = [];
  for (let at = 0; at < text.length; at += pieceLength)
    pieces.push(`\n@${token}${at + pieceLength < text.length ? "+" : "."}${text.slice(at, at + pieceLength)}\n`);
  return pieces;
}

/** The messages in a worker's standard output. Whatever else it printed goes to `noise`. */
export async function* readFrames(
  token: string,
  chunks: Chunks,
  noise: (line: string) => void,
): AsyncGenerator<WorkerMessage> {
  const [more, final] = [`@${token}+`, `@${token}.`];
  let text = "";
  for await (const line of linesOf(chunks)) {
    const isFinal = line.startsWith(final);
    if (isFinal || line.startsWith(more)) text += line.slice(more.length);
    else if (line) noise(line);
    if (!isFinal && text.length <= maxMessageLength) continue;
    yield* parse(workerMessages, text);
    text = "";
  }
}
