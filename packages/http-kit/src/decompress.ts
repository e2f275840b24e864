import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";

/** A response's body without its content encoding, or nothing if that is not a known one. */
export async function decompressed(response: IncomingMessage): Promise<Readable | undefined> {
  const encoding = response.headers["content-encoding"]?.toLowerCase() || "identity";
  if (encoding === "identity") return response;
  if (!["gzip", "x-gzip", "deflate", "br"].includes(encoding)) return undefined;
  const { createBrotliDecompress, createUnzip } = await import("node:zlib");
  // Whoever reads the stream sees the pipeline's errors.
  return pipeline(response, encoding === "br" ? createBrotliDecompress() : createUnzip(), () => undefined);
}
