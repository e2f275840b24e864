import { realpath } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { type PrincipalInput, ReinsError } from "@reins/core";
import type { Host } from "@reins/host";
import { chooseToken, listenOnLoopback, requireToken } from "./guard.ts";
import { createOnward } from "./http/onward.ts";
import { route } from "./http/router.ts";
import { routes } from "./http/routes.ts";

/** Static files by their paths. They are served without the token, so they must hold no data. */
export type Page = Record<string, { type: string; body: string }>;

export interface ServeOptions {
  /** By default, any that is free. */
  port?: number;
  /** By default, a random one. */
  token?: string;
  /** The project folder. A request can name only files inside it. By default, the working folder. */
  root?: string;
  /** Of the runs that are submitted. A request cannot choose it. */
  principal?: PrincipalInput;
  /** Who answers or cancels, when a request does not say. */
  by?: string;
  page?: Page;
  /** Hears of a run that could not go on after its answer. */
  onError?(error: unknown): void;
}

export interface Server {
  /** `http://127.0.0.1:PORT` */
  url: string;
  token: string;
  /** Stops serving. The host, and its runs, are the caller's to close. */
  close(): Promise<void>;
}

const pagePolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

/** Serves a host's runs and approvals over HTTP, on loopback. */
export async function serve(host: Host, options: ServeOptions = {}): Promise<Server> {
  const { page = {}, principal, by } = options;
  const token = chooseToken(options.token);
  const sessionKey = chooseToken();
  const root = await realpath(options.root ?? ".").catch((cause) => {
    throw new ReinsError("INVALID_INPUT", `The project folder ${options.root} cannot be opened.`, { cause });
  });
  const onward = createOnward(host, options.onError);
  const listener = await listenOnLoopback(options.port ?? 0, async (request, response) => {
    response.setHeader("Cross-Origin-Resource-Policy", "same-origin");
    response.setHeader("Referrer-Policy", "no-referrer");
    const [path = "", search] = (request.url ?? "").split(/\?(.*)/s);
    const file = Object.hasOwn(page, path) ? page[path] : undefined;
    if (file && (request.method === "GET" || request.method === "HEAD")) {
      response.writeHead(200, { "Content-Type": file.type, "Content-Security-Policy": pagePolicy }).end(file.body);
      return;
    }
    response.setHeader("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox");
    requireToken(request, token, sessionKey);
    const signal = untilClosed(response);
    const exchange = { host, onward, root, principal, by, sessionKey, request, response, signal };
    await route(routes, path, { ...exchange, query: Object.fromEntries(new URLSearchParams(search)) });
  });
  return {
    url: listener.url,
    token,
    async close() {
      await Promise.all([listener.close(), onward.close()]);
    },
  };
}

function untilClosed(response: ServerResponse): AbortSignal {
  const closed = new AbortController();
  response.once("close", () => closed.abort());
  return closed.signal;
}
