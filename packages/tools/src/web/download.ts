import type { IncomingMessage } from "node:http";
import { messageOf, ReinsError } from "@reins/core";
import { decompressed, proxyFor, sendRequest } from "@reins/http-kit";
import { checkProxiedName, publicLookup, refusePrivateLiteral } from "./guard.ts";
import type { HostList } from "./host-list.ts";
import { parseWebUrl } from "./url.ts";

export interface DownloadOptions {
  headers: Record<string, string>;
  mayBePrivate(url: URL): boolean;
  trustProxy?: boolean;
  hostList?: HostList;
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
const redirectStatuses = [301, 302, 303, 307, 308];

/** A bounded GET that checks the address of every hop. */
export async function download(first: URL, options: DownloadOptions): Promise<Download> {
  let url = first;
  try {
    for (let hops = 0; hops <= options.maxRedirects; hops++) {
      const response = await get(url, options);
      try {
        const { statusCode: status = 0, headers } = response;
        if (!redirectStatuses.includes(status) || !headers.location) {
          const content = await readBody(response);
          // A page without a length ends with its connection, so an abort can look like its end.
          options.signal.throwIfAborted();
          return { url, status, contentType: headers["content-type"] ?? "", ...content };
        }
        url = parseWebUrl(headers.location, url);
      } finally {
        response.destroy();
      }
    }
    throw new Error(`it redirects more than ${options.maxRedirects} times`);
  } catch (error) {
    options.signal.throwIfAborted();
    if (ReinsError.is(error) && error.code === "PRIVATE_ADDRESS") await options.hostList?.recordPrivate(url, error);
    const known = ReinsError.is(error) ? error : undefined;
    if (known && known.code !== "CONNECTION_FAILED") throw known;
    throw new ReinsError("FETCH_FAILED", `Could not fetch from ${url.origin}: ${messageOf(error)}.`, {
      hint: known?.hint ?? "Check the address, or try again later.",
    });
  }
}

async function get(url: URL, options: DownloadOptions): Promise<IncomingMessage> {
  const mayReach = await options.hostList?.admit(url);
  const proxy = proxyFor(url);
  const request = { proxy, headers: { "accept-encoding": "gzip, br", ...options.headers }, signal: options.signal };
  if (options.mayBePrivate(url)) return sendRequest(url, request);
  refusePrivateLiteral(url, mayReach);
  if (!proxy) return sendRequest(url, { ...request, lookup: publicLookup(url, mayReach) });
  if (!options.trustProxy) await checkProxiedName(url, proxy.description, mayReach);
  return sendRequest(url, request);
}

async function readBody(response: IncomingMessage): Promise<{ body: Buffer; truncated: boolean }> {
  const stream = await decompressed(response);
  if (!stream) throw new Error("its content encoding is not supported");
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > maxBytes) break;
  }
  return { body: Buffer.concat(chunks, Math.min(length, maxBytes)), truncated: length > maxBytes };
}
