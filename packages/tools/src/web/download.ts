import { lookup } from "node:dns";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { messageOf, ReinsError } from "@reins/core";
import { isPublicAddress } from "./address.ts";
import { parseWebUrl } from "./url.ts";

export interface DownloadOptions {
  headers: Record<string, string>;
  mayBePrivate(url: URL): boolean;
  maxRedirects: number;
  signal: AbortSignal;
}

export interface Download {
  /** After any redirects. */
  url: URL;
  status: number;
  contentType: string;
  body: Buffer;
  truncated: boolean;
}

const maxBytes = 5 * 1024 * 1024;
const redirects = [301, 302, 303, 307, 308];
const decompressors = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** A bounded GET that checks the address of every hop. */
export async function download(first: URL, options: DownloadOptions): Promise<Download> {
  let url = first;
  try {
    for (let hops = 0; hops <= options.maxRedirects; hops++) {
      const response = await get(url, options);
      try {
        const { statusCode: status = 0, headers } = response;
        if (!redirects.includes(status) || !headers.location) {
          return { url, status, contentType: headers["content-type"] ?? "", ...(await readBody(response)) };
        }
        url = parseWebUrl(headers.location, url);
      } finally {
        response.destroy();
      }
    }
    throw new Error(`it redirects more than ${options.maxRedirects} times`);
  } catch (error) {
    options.signal.throwIfAborted();
    if (ReinsError.is(error)) throw error;
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new ReinsError("FETCH_FAILED", `Could not fetch from ${url.origin}: ${cause}.`, {
      hint: "Check the address, or try again later.",
    });
  }
}

function get(url: URL, { headers, mayBePrivate, signal }: DownloadOptions): Promise<IncomingMessage> {
  const guarded = !mayBePrivate(url);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  // An address is connected to without a lookup.
  if (guarded && isIP(host) && !isPublicAddress(host)) throw privateAddress(url);
  return new Promise((resolve, reject) => {
    const options = {
      headers: { "user-agent": "reins", "accept-encoding": "gzip, br", ...headers },
      // A pooled socket or a proxy would get round the lookup.
      agent: false,
      signal,
      ...(guarded && { lookup: publicLookup(url) }),
    };
    (url.protocol === "https:" ? https : http).get(url, options, resolve).on("error", reject);
  });
}

/** The socket connects to the very addresses checked here, so a name cannot change its answer in between. */
function publicLookup(url: URL): LookupFunction {
  return (hostname, options, done) => {
    lookup(hostname, { ...options, all: true }, (error, addresses) => {
      if (error) return done(error, []);
      const [first] = addresses;
      if (!first || !addresses.every(({ address }) => isPublicAddress(address))) return done(privateAddress(url), []);
      return options.all ? done(null, addresses) : done(null, first.address, first.family);
    });
  };
}

async function readBody(response: IncomingMessage): Promise<{ body: Buffer; truncated: boolean }> {
  const encoding = response.headers["content-encoding"]?.toLowerCase() || "identity";
  const decompressor = decompressors.get(encoding);
  if (!decompressor && encoding !== "identity") throw new Error("its content encoding is not supported");
  // The loop below sees the pipeline's errors.
  const stream: Readable = decompressor ? pipeline(response, decompressor(), () => undefined) : response;
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > maxBytes) break;
  }
  return { body: Buffer.concat(chunks, Math.min(length, maxBytes)), truncated: length > maxBytes };
}

function privateAddress(url: URL): ReinsError {
  return new ReinsError("PRIVATE_ADDRESS", `${url.host} is, or resolves to, a private address.`, {
    hint: "The host can allow it under web.allowPrivate.",
  });
}
