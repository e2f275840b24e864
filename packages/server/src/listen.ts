import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerOptions } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, ReinsError } from "@reins/core";
import { addDefaultHeaders, baseHeaders, errorResponse } from "./responses.ts";

const loopbackNames = ["127.0.0.1", "localhost"];
const discardTimeoutMs = 5000;

export interface Listener {
  /** `http://127.0.0.1:PORT` */
  url: string;
  /** Stops listening, and ends the connections that are open. */
  close(): Promise<void>;
}

/**
 * Listens on 127.0.0.1; port 0 takes a free one. `handle` sees only requests whose `Host` and `Origin` are this
 * server's own, and must check the token itself. What it throws is sent as JSON.
 */
export function listenOnLoopback(port: number, handle: (request: Request) => Promise<Response>): Promise<Listener> {
  return listen({ address: "127.0.0.1", port }, async (request) => {
    requireOwnOrigin(request);
    return handle(request);
  });
}

/** `handle` sees every request. `timeouts` are for an address that strangers can reach. */
export async function listen(
  { address, port }: { address: string; port: number },
  handle: (request: Request) => Promise<Response>,
  timeouts: ServerOptions = {},
): Promise<Listener> {
  async function respond(request: Request): Promise<Response> {
    const response = await handle(request).catch(errorResponse);
    addDefaultHeaders(response, baseHeaders);
    return response;
  }

  const server = createServer(timeouts, toListener(respond));

  server.listen(port, address);
  await once(server, "listening").catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EADDRINUSE" ? "it is in use" : cause.message;
    throw new ReinsError("INVALID_INPUT", `Cannot listen on port ${port}: ${why}.`, {
      hint: "Choose another port, or 0 for any that is free.",
      cause,
    });
  });

  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Node's form of a Fetch handler. */
export function toListener(
  respond: (request: Request, incoming: IncomingMessage) => Promise<Response>,
): RequestListener {
  const listener = getRequestListener((request, { incoming }) => respond(request, incoming as IncomingMessage), {
    // Otherwise the adapter replaces `Request` and `Response` for the whole process.
    overrideGlobalObjects: false,
    // Completes the URL of a request with no `Host`, which `requireOwnOrigin` then refuses.
    hostname: "127.0.0.1",
    // The adapter's own clean-up stalls on a body that was partly read. `discardRestOfBody` takes its place.
    autoCleanupIncoming: false,
    errorHandler: refuseMalformed,
  });
  return (incoming, outgoing) => {
    outgoing.once("finish", () => discardRestOfBody(incoming));
    listener(incoming, outgoing);
  };
}

/** For a request whose path or `Host` does not make a URL. */
function refuseMalformed(error: unknown): Response {
  const response = errorResponse(new ReinsError("INVALID_INPUT", `The request is malformed: ${messageOf(error)}.`));
  addDefaultHeaders(response, baseHeaders);
  return response;
}

/**
 * Many clients read the response only after sending the whole body, and would see a reset if the connection closed at
 * once. So the rest of a refused body is read and dropped. A client that is still sending after a while is cut off.
 */
function discardRestOfBody(incoming: IncomingMessage): void {
  // The `Request`'s body stream listens for data, and would pause the connection again when its queue is full.
  incoming.removeAllListeners("data");
  incoming.resume();
  if (incoming.complete) return;

  const timer = setTimeout(() => incoming.socket.destroy(), discardTimeoutMs).unref();
  incoming.once("end", () => clearTimeout(timer));
}

/** Checking `Host` stops DNS rebinding. Checking `Origin` stops requests from a page of any other site or port. */
function requireOwnOrigin({ headers }: Request): void {
  const host = headers.get("host") ?? "";
  const origin = headers.get("origin");

  // Any port will do in `Host`, since a tunnel may forward from another.
  if (!loopbackNames.includes(host.replace(/:\d+$/, "").toLowerCase())) {
    throw new ReinsError("FORBIDDEN", "The Host header does not name this machine.", {
      hint: "Use 127.0.0.1 or localhost.",
    });
  }
  if (origin !== null && origin !== `http://${host.toLowerCase()}`) {
    throw new ReinsError("FORBIDDEN", "Requests from other origins are refused.");
  }
}
