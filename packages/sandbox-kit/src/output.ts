import { isUtf8 } from "node:buffer";
import type { ExecResult } from "@reins/core";

export interface OutputBuffer {
  add(chunk: Uint8Array): void;
  read(): { text: string; truncated: boolean; notUtf8?: true };
}

/** JSON writes a control character as `\u0000`, and output is copied several times on its way into the journal. */
const escapedSize = 6;
/** Output may always take this much as JSON, so that escaping never cuts a stream of up to 1 MiB. */
const minJsonBytes = escapedSize * 1024 * 1024;

/**
 * Keeps the start and the end of a stream, `maxBytes` in all, and marks what it leaves out between them. Of a long
 * stream with many control characters, it keeps less.
 */
export function outputBuffer(maxBytes: number): OutputBuffer {
  const headSize = Math.ceil(maxBytes / 2);
  const tailSize = maxBytes - headSize;
  const head: Uint8Array[] = [];
  let tail: Uint8Array[] = [];
  let tailBytes = 0;
  let total = 0;
  const lastBytes = (): Buffer => Buffer.concat(tail).subarray(Math.max(0, tailBytes - tailSize));

  return {
    add(chunk) {
      const room = Math.max(0, headSize - total);
      total += chunk.length;
      if (room > 0) head.push(chunk.subarray(0, room));
      if (chunk.length <= room) return;
      tail.push(chunk.subarray(room));
      tailBytes += chunk.length - room;

      // The tail may grow to twice its size, so that it is not copied for every chunk.
      if (tailBytes <= 2 * tailSize) return;
      tail = [lastBytes()];
      tailBytes = tailSize;
    },
    read() {
      const bytes = Buffer.concat([...head, lastBytes()]);
      const room = Math.max(maxBytes, minJsonBytes);
      if (total <= maxBytes && bytesThatFit(bytes, room, "start") === total) {
        const whole = { text: bytes.toString(), truncated: false };
        return isUtf8(bytes) ? whole : { ...whole, notUtf8: true };
      }

      const startBytes = bytesThatFit(bytes.subarray(0, headSize), Math.ceil(room / 2), "start");
      const rest = bytes.subarray(total > maxBytes ? headSize : startBytes);
      const endBytes = bytesThatFit(rest, Math.floor(room / 2), "end");
      // Either cut may fall inside a character.
      const start = bytes.toString("utf8", 0, startBytes).replace(/\uFFFD$/, "");
      const end = bytes.toString("utf8", bytes.length - endBytes).replace(/^\uFFFD{1,3}/, "");
      return { text: `${start}\n[${total - startBytes - endBytes} bytes left out]\n${end}`, truncated: true };
    },
  };
}

type OutputFields = Pick<ExecResult, "stdout" | "stderr" | "truncated" | "notUtf8">;

/** The part of a command's result that describes its output. */
export function outputFields(stdout: OutputBuffer, stderr: OutputBuffer): OutputFields {
  const out = stdout.read();
  const err = stderr.read();
  const fields: OutputFields = { stdout: out.text, stderr: err.text };
  if (out.truncated || err.truncated) fields.truncated = true;
  if (out.notUtf8) fields.notUtf8 = true;
  return fields;
}

/** How many of the bytes at one end fit in `room`, with each control character at its size in JSON. */
function bytesThatFit(bytes: Buffer, room: number, from: "start" | "end"): number {
  if (bytes.length * escapedSize <= room) return bytes.length;
  let used = 0;
  for (let count = 0; count < bytes.length; count++) {
    const byte = bytes[from === "start" ? count : bytes.length - 1 - count] ?? 0;
    const isEscaped = byte < 0x20 && byte !== 0x09 && byte !== 0x0a && byte !== 0x0d;
    used += isEscaped ? escapedSize : 1;
    if (used > room) return count;
  }
  return bytes.length;
}
