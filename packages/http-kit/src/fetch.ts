import type { IncomingMessage } from "node:http";
import { retryAfterMs } from "@reins/core";
import { decompressed } from "./decompress.ts";
import { fetchDirectly } from "./direct.ts";
import { proxyRefusal } from "./failure.ts";
import { proxyFor } from "./proxy.ts";
import { type RequestOptions, sendRequest } from "./request.ts";

const statusesWithoutBody = [204, 205, 304];
const proxyErrorStatuses = [403, 502, 503, 504];
const maxRedirects = 5;

export interface FetchOptions extends RequestInit {
  /** Lets the process exit while the request is open. */
  background?: boolean;
}

/**
 * A `fetch` that uses the environment's proxy. Node's own gives up after 300 s without a byte; this one waits until
 * its signal aborts. Like Node's, it rejects with a `TypeError` whose `cause` says what went wrong.
 */
export async function httpFetch(input: string | URL | Request, init: FetchOptions = {}): Promise<Response> {
  const { signal = input instanceof Request ? input.signal : undefined, background, ...rest } = init;
  const request = new Request(input, rest);
  const options = {
    method: request.method,
    headers: { accept: "*/*", ...Object.fromEntries(request.headers) },
    body: await requestBody(request, init),
    signal,
    background,
  };

  try {
    let url = new URL(request.url);
    for (let redirects = 0; ; redirects++) {
      const proxy = proxyFor(url);
      // The global `fetch` takes no proxy for one request, and keeps the process alive.
      const send = proxy || background ? fetchWithAgent : fetchDirectly;
      const response = await send(url, { ...options, proxy });
      const mayFollow = request.redirect === "follow" && redirects < maxRedirects;
      const next = mayFollow ? safeRedirect(response, url) : undefined;
      if (!next) return response;
      await response.body?.cancel();
      url = next;
    }
  } catch (cause) {
    signal?.throwIfAborted();
    throw new TypeError("fetch failed", { cause });
  }
}

async function requestBody(request: Request, init: RequestInit): Promise<string | Uint8Array | undefined> {
  // Code that wraps the global `fetch`, such as a mock, expects a string to stay a string.
  if (typeof init.body === "string") return init.body;
  return request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
}

async function fetchWithAgent(url: URL, options: RequestOptions): Promise<Response> {
  const incoming = await sendRequest(url, options);
  const { statusCode: status = 502, statusMessage: statusText } = incoming;
  const headers: Record<string, string> = {};
  for (const [name, values = []] of Object.entries(incoming.headersDistinct)) headers[name] = values.join(", ");

  if (options.proxy && url.protocol === "http:" && isProxyErrorPage(status, headers)) {
    incoming.destroy();
    throw proxyRefusal(options.proxy, status, retryAfterMs(headers));
  }
  const isEmpty = statusesWithoutBody.includes(status);
  if (isEmpty) incoming.resume();
  return new Response(isEmpty ? null : await bodyOf(incoming, options), { status, statusText, headers });
}

/** Over plain HTTP a proxy's refusal looks like the server's, except that an API would answer in JSON or XML. */
function isProxyErrorPage(status: number, headers: Record<string, string>): boolean {
  const isFromApi = /json|application\/xml/i.test(headers["content-type"] ?? "") || "www-authenticate" in headers;
  return proxyErrorStatuses.includes(status) && !isFromApi;
}

/** The target of a redirect that keeps the method and the host. Another host must not get the request's API key. */
function safeRedirect({ status, headers }: Response, from: URL): URL | undefined {
  const location = headers.get("location");
  const to = location && [307, 308].includes(status) ? URL.parse(location, from.href) : undefined;
  if (!to) return undefined;
  const isUpgrade = to.protocol === "https:" && to.host === from.host;
  return to.origin === from.origin || isUpgrade ? to : undefined;
}

async function bodyOf(incoming: IncomingMessage, { signal, proxy }: RequestOptions): Promise<ReadableStream> {
  const stream = (await decompressed(incoming)) ?? incoming;
  const chunks = stream[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next().catch((cause) => {
        signal?.throwIfAborted();
        throw new TypeError(`the answer broke off${proxy ? `, through ${proxy.description}` : ""}`, { cause });
      });
      // An answer without a length ends with its connection, so an abort can look like its end.
      signal?.throwIfAborted();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel() {
      incoming.destroy();
    },
  });
}
