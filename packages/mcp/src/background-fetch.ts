import { setMaxListeners } from "node:events";
import { messageOf, ReinsError } from "@reins/core";
import { httpFetch } from "@reins/http-kit";
import { largestMessage, messageMeter } from "./limits.ts";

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
  return new Response(bounded(response.body, isLongLived), response);
}

/** The SDK passes on little more than an error's message, so that has to hold the cause and the hint. */
function throwCause(error: unknown): never {
  const cause = error instanceof TypeError ? (error.cause ?? error) : error;
  throw ReinsError.is(cause) && cause.hint ? new Error(`${cause.message}. ${cause.hint}`) : cause;
}

async function* bounded(body: AsyncIterable<Uint8Array>, eachEvent: boolean): AsyncGenerator<Uint8Array> {
  let measure = messageMeter(largestMessage);
  let lastCharacters = "";
  for await (const chunk of body) {
    try {
      measure(chunk);
    } catch (error) {
      throw new Error(`the reply is ${messageOf(error)}`);
    }
    yield chunk;
    if (!eachEvent) continue;
    // The blank line that ends an event may be split between two chunks.
    const text = lastCharacters + Buffer.from(chunk).toString("latin1");
    if (/\n\r?\n|\r\r/.test(text)) measure = messageMeter(largestMessage);
    lastCharacters = text.slice(-2);
  }
}
