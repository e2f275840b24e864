import { setMaxListeners } from "node:events";
import { messageOf, ReinsError } from "@reins/core";
import { httpFetch } from "@reins/http-kit";
import { maxMessageBytes, messageSizeGuard } from "./limits.ts";

/**
 * A `fetch` whose sockets do not keep the process alive, as an idle event stream otherwise would. It follows no
 * redirect; the SDK does.
 */
export async function backgroundFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  // All of a session's requests share one signal.
  if (init.signal) setMaxListeners(0, init.signal);
  const response = await httpFetch(address, { ...init, redirect: "manual", background: true }).catch(throwCause);
  if (!response.body) return response;
  // The stream of a GET carries many messages over a long life, so its limit is on each of them.
  const isStream = response.ok && /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
  const isLongLived = isStream && (init.method ?? "GET") === "GET";
  return new Response(withSizeLimit(response.body, isLongLived), response);
}

const authTimeoutMs = 30_000;

/** For an authorization server. The reply is read whole, under a deadline that also keeps the process alive. */
export async function authFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`no answer within ${authTimeoutMs} ms`)), authTimeoutMs);
  try {
    const response = await backgroundFetch(address, { ...init, signal: deadline.signal });
    return response.body ? new Response(await response.arrayBuffer(), response) : response;
  } finally {
    clearTimeout(timer);
  }
}

/** The SDK passes on little more than an error's message, so that has to hold the cause and the hint. */
function throwCause(error: unknown): never {
  const cause = error instanceof TypeError ? (error.cause ?? error) : error;
  throw ReinsError.is(cause) && cause.hint ? new Error(`${cause.message}. ${cause.hint}`) : cause;
}

/**
 * The SDK parses the events, with eventsource-parser. This only finds where each ends, in the raw bytes, so that one
 * with too many bytes or values is refused before it is buffered.
 */
async function* withSizeLimit(body: AsyncIterable<Uint8Array>, limitEachEvent: boolean): AsyncGenerator<Uint8Array> {
  let checkSize = messageSizeGuard(maxMessageBytes);
  let lastCharacters = "";
  for await (const chunk of body) {
    try {
      checkSize(chunk);
    } catch (error) {
      throw new Error(`the reply is ${messageOf(error)}`);
    }
    yield chunk;
    if (!limitEachEvent) continue;
    // The blank line that ends an event may be split between two chunks.
    const text = lastCharacters + Buffer.from(chunk).toString("latin1");
    if (/\n\r?\n|\r\r/.test(text)) checkSize = messageSizeGuard(maxMessageBytes);
    lastCharacters = text.slice(-2);
  }
}
