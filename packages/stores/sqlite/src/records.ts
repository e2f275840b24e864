import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { storeErrors } from "@reins/core";

const checksumBytes = 4;
/** Small enough to come from Node's buffer pool. */
const chunkSize = 4000;

/** A step's output recurs within its commit, so the fastest level saves most of it. */
export function packRecords(records: string[]): Uint8Array {
  if (records.some((record) => record.includes("\n"))) throw storeErrors.notOneLine();
  const deflated = deflateRawSync(records.join("\n"), { level: 1, chunkSize });
  const packed = Buffer.allocUnsafe(checksumBytes + deflated.length);
  deflated.copy(packed, packed.writeUInt32LE(crc32(deflated)));
  return packed;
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
