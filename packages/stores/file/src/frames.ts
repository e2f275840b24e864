import { readSync } from "node:fs";
import { crc32 } from "node:zlib";

// A frame is a record separator (RS), eight hexadecimal digits of CRC-32, a space, JSON and a line feed. JSON holds
// neither of those two characters. So a reader skips what a torn write left by starting at the line's last RS, and the
// file never has to be truncated.
const start = "\x1e";
const end = "\n";
const headerBytes = 10;
const chunkBytes = 1024 * 1024;

export interface Span {
  offset: number;
  bytes: number;
}

export function encodeFrame(value: object): Buffer {
  const json = JSON.stringify(value);
  return Buffer.from(header(json) + json + end);
}

/** The value in the line's last frame, if that passes its checksum. */
export function decodeLine(line: Buffer): unknown {
  const at = line.lastIndexOf(start);
  const json = line.subarray(at + headerBytes, -1);
  if (at < 0 || line.toString("latin1", at, at + headerBytes) !== header(json)) return undefined;
  return JSON.parse(json.toString());
}

/** After a power cut, the blocks of a write that never reached the disk read as zeros. */
export function hasUnwrittenBlocks(line: Buffer): boolean {
  return line.includes("\0\0\0\0");
}

export function readSpan(fd: number, { offset, bytes }: Span): Buffer {
  const buffer = Buffer.allocUnsafe(bytes);
  return buffer.subarray(0, readSync(fd, buffer, 0, bytes, offset));
}

/** The whole lines between two offsets. An unfinished last one is torn, or is being written now. */
export function* linesBetween(fd: number, from: number, to: number): Generator<Buffer> {
  let unfinished: Buffer[] = [];
  for (let offset = from; offset < to; offset += chunkBytes) {
    const chunk = readSpan(fd, { offset, bytes: Math.min(chunkBytes, to - offset) });
    let next = 0;
    for (let at = chunk.indexOf(end); at >= 0; at = chunk.indexOf(end, next)) {
      const piece = chunk.subarray(next, at + 1);
      yield unfinished.length > 0 ? Buffer.concat([...unfinished, piece]) : piece;
      unfinished = [];
      next = at + 1;
    }
    unfinished.push(chunk.subarray(next));
  }
}

function header(json: string | Buffer): string {
  return `${start}${crc32(json).toString(16).padStart(8, "0")} `;
}
