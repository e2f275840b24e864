import { deflateSync, inflateSync } from "node:zlib";
import { storeErrors } from "@reins/core";

/** Small enough to come from Node's buffer pool. */
const smallChunk = 4000;

/** A step's output recurs within its commit, so the fastest level saves most of it. zlib also adds a checksum. */
export function packRecords(records: string[]): Uint8Array {
  if (records.some((record) => record.includes("\n"))) throw storeErrors.notOneLine();
  return deflateSync(records.join("\n"), { level: 1, chunkSize: smallChunk });
}

/** Gives nothing for bytes that fail their checksum. */
export function unpackRecords(packed: Uint8Array): string[] | undefined {
  try {
    return inflateSync(packed).toString().split("\n");
  } catch {
    return undefined;
  }
}
