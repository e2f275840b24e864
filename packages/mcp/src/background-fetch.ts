import { setMaxListeners } from "node:events";
import { ReinsError } from "@reins/core";
import { httpFetch } from "@reins/http-kit";

export const largestMessage = 64 * 1024 * 1024;

/**
 * A `fetch` whose sockets do not keep the process alive, as an idle event stream otherwise would. It follows no
 * redirect; the SDK does.
 */
export async function backgroundFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  // All of a session's requests share one signal.
  if (init.signal) setMaxListeners(0, init.signal);
  const response = await httpFetch(address, { ...init, redirect: "manual", background: true }).catch(throwCause);
  // The stream of a GET carries many messages over a long life, so it has no limit as a whole.
  if (!response.body || (init.method ?? "GET") === "GET") return response;
  return new Response(bounded(response.body, largestMessage), response);
}

/** The SDK passes on little more than an error's message, so that has to hold the cause and the hint. */
function throwCause(error: unknown): never {
  const cause = error instanceof TypeError ? (error.cause ?? error) : error;
  throw ReinsError.is(cause) && cause.hint ? new Error(`${cause.message}. ${cause.hint}`) : cause;
}

async function* bounded(body: AsyncIterable<Uint8Array>, limit: number): AsyncGenerator<Uint8Array> {
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > limit) throw new Error(`the reply is over ${limit} bytes`);
    yield chunk;
  }
}
