import { gunzipSync } from "node:zlib";

/** One message of a stream in the Connect protocol. The last one holds JSON that says how the stream ended. */
export interface Envelope {
  isLast: boolean;
  data: Buffer;
}

const headerLength = 5;
const compressedFlag = 1;
const lastFlag = 2;
const maxMessageLength = 64 * 1024 * 1024;

/** Reads a body that is one message, with no envelope. It has the same limit as a message of a stream. */
export async function readWholeMessage(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const received: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    length += chunk.length;
    requireWithinLimit(length);
    received.push(chunk);
  }
  return Buffer.concat(received);
}

function requireWithinLimit(length: number): void {
  if (length > maxMessageLength) throw new Error("A message is longer than 64 MB.");
}

/** An envelope that the stream cuts short is left out. */
export async function* readEnvelopes(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Envelope> {
  let pending = Buffer.alloc(0);
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= headerLength) {
      const flags = pending.readUInt8(0);
      const length = pending.readUInt32BE(1);
      requireWithinLimit(length);
      if (pending.length < headerLength + length) break;
      const body = pending.subarray(headerLength, headerLength + length);
      pending = pending.subarray(headerLength + length);
      yield {
        isLast: (flags & lastFlag) !== 0,
        data: flags & compressedFlag ? gunzipSync(body, { maxOutputLength: maxMessageLength }) : body,
      };
    }
  }
}

export function encodeEnvelope({ isLast, data }: Envelope): Buffer {
  const header = Buffer.alloc(headerLength);
  header.writeUInt8(isLast ? lastFlag : 0, 0);
  header.writeUInt32BE(data.length, 1);
  return Buffer.concat([header, data]);
}
