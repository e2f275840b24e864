import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";

/** A response's decompressed body, or undefined if its content encoding is unknown. */
export async function decompressed(response: IncomingMessage): Promise<Readable | undefined> {
  const encoding = response.headers["content-encoding"]?.toLowerCase() || "identity";
  if (encoding === "identity") return response;
  if (!["gzip", "x-gzip", "deflate", "br"].includes(encoding)) return undefined;
  const { createBrotliDecompress, createUnzip } = await import("node:zlib");
  const decompressor = encoding === "br" ? createBrotliDecompress() : createUnzip();
  // The callback ignores errors, since the reader of the returned stream gets them.
  return pipeline(response, decompressor, () => undefined);
}
