import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { storeErrors } from "@reins/core";

const checksumBytes = 4;
/** Small enough to come from Node's buffer pool. */
const chunkSize = 4000;
/** Less than this has little to save, and starting a compressor is a fifth of a commit's work. */
const minBytesToCompress = 2048;

export function packRecords(records: string[]): Uint8Array {
  const joined = records.join("\n");
  // Searching each record would copy it first.
  if (joined.split("\n").length > Math.max(records.length, 1)) throw storeErrors.notOneLine();
  const text = Buffer.from(joined);
  const deflated = text.length < minBytesToCompress ? storedBlock(text) : compressed(text);
  const packed = Buffer.allocUnsafe(checksumBytes + deflated.length);
  packed.writeUInt32LE(crc32(deflated));
  deflated.copy(packed, checksumBytes);
  return packed;
}

/** A step's output recurs within its commit, so the fastest level saves most of it. */
function compressed(text: Buffer): Buffer {
  // The compressor's memory is set up for each commit, so it is no larger than the text needs.
  const windowBits = Math.min(Math.ceil(Math.log2(text.length)), 15);
  return deflateRawSync(text, { level: 1, chunkSize, windowBits, memLevel: windowBits - 7 });
}

/** DEFLATE's form for bytes left as they are (RFC 1951, 3.2.4): "last block", the length, and its complement. */
function storedBlock(text: Buffer): Buffer {
  const header = Buffer.allocUnsafe(5);
  header.writeUInt8(1, 0);
  header.writeUInt16LE(text.length, 1);
  header.writeUInt16LE(text.length ^ 0xffff, 3);
  return Buffer.concat([header, text]);
}

/** The checksum covers the compressed bytes, so a whole journal can be checked without inflating it. */
export function isIntact(packed: unknown): boolean {
  if (!(packed instanceof Uint8Array) || packed.length <= checksumBytes) return false;
  return new DataView(packed.buffer, packed.byteOffset).getUint32(0, true) === crc32(packed.subarray(checksumBytes));
}

/** Gives nothing for bytes that fail their checksum. */
export function unpackRecords(packed: Uint8Array): string[] | undefined {
  if (!isIntact(packed)) return undefined;
  return inflateRawSync(packed.subarray(checksumBytes), { chunkSize }).toString().split("\n");
}
