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

/** An envelope that the stream cuts short is left out. */
export async function* readEnvelopes(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Envelope> {
  let pending = Buffer.alloc(0);
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= headerLength) {
      const flags = pending.readUInt8(0);
      const length = pending.readUInt32BE(1);
      if (length > maxMessageLength) throw new Error("A message is longer than 64 MB.");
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
