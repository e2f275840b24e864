import { setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";

const statusesWithoutBody = [204, 205, 304];
export const largestMessage = 64 * 1024 * 1024;

/**
 * A `fetch` whose sockets do not keep the process alive, as an idle event stream otherwise would. Unlike the global
 * one it also waits more than five minutes for a slow tool. It follows no redirect; the SDK does.
 */
export async function backgroundFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const { signal, ...rest } = init;
  const wanted = new Request(address, rest);
  const body = wanted.body ? Buffer.from(await wanted.arrayBuffer()) : undefined;
  const headers = { "user-agent": "reins", ...Object.fromEntries(wanted.headers) };
  signal?.throwIfAborted();
  // All of a session's requests share one signal.
  if (signal) setMaxListeners(0, signal);
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    const protocol = wanted.url.startsWith("https:") ? https : http;
    const request = protocol.request(wanted.url, { method: wanted.method, headers }, resolve);
    function abort(): void {
      reject(signal?.reason);
      // With an error, this would crash the process if the socket is already on its way back to the pool.
      request.destroy();
    }
    signal?.addEventListener("abort", abort, { once: true });
    request.on("close", () => signal?.removeEventListener("abort", abort));
    request.on("socket", (socket) => socket.unref());
    request.on("error", reject).end(body);
  });

  const { statusCode: status = 502, headersDistinct } = incoming;
  const received = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(", "),
  ]);
  const isEmpty = statusesWithoutBody.includes(status);
  if (isEmpty) incoming.resume();
  // The stream of a GET carries many messages over a long life, so it has no limit as a whole.
  const limit = wanted.method === "GET" ? Infinity : largestMessage;
  return new Response(isEmpty ? null : bounded(incoming, limit), { status, headers: received });
}

async function* bounded(incoming: IncomingMessage, limit: number): AsyncGenerator<Uint8Array> {
  let length = 0;
  for await (const chunk of incoming) {
    length += chunk.length;
    if (length > limit) throw new Error(`the reply is over ${limit} bytes`);
    yield chunk;
  }
}
