import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, ReinsError } from "@reins/core";

export interface RedirectListener {
  url: string;
  /** The query of the first redirect that has the right `state`. */
  received: Promise<URLSearchParams>;
  close(): void;
}

const path = "/callback";

/** Waits on loopback for the browser to come back from the authorization server. */
export async function listenForRedirect(state: string, port = 0): Promise<RedirectListener> {
  const { promise: received, resolve } = Promise.withResolvers<URLSearchParams>();
  const server = createServer((request, response) => {
    const address = URL.parse(request.url ?? "", "http://127.0.0.1");
    const query = address?.pathname === path && address.searchParams.get("state") === state && address.searchParams;
    response.writeHead(query ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    if (!query) response.end("This is not the sign-in that Reins is waiting for.\n");
    else response.end("Reins has the answer. You can close this page.\n", () => resolve(query));
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    throw new ReinsError("CONNECTION_FAILED", `The sign-in cannot listen on port ${port}: ${messageOf(error)}`, {
      hint: "End what uses the port, or change the connection's auth.port.",
    });
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    received,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The query of the address that a browser on another machine ended at. */
export function readPastedRedirect(text: string, state: string): URLSearchParams {
  const query = URL.parse(text.trim())?.searchParams;
  if (query?.get("state") === state) return query;
  throw new ReinsError("INVALID_INPUT", "That is not the address that this sign-in led to.", {
    hint: `Sign in again, and copy the whole address from the browser. It has ${path}? in it.`,
  });
}
