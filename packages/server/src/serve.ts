import { realpath } from "node:fs/promises";
import { type PrincipalInput, ReinsError } from "@reins/core";
import type { Host } from "@reins/host";
import { handleHook, isHookRequest } from "./hooks.ts";
import { createApiHandler } from "./http/api.ts";
import { createAutoResumer } from "./http/auto-resumer.ts";
import { type Listener, listen, listenOnLoopback } from "./listen.ts";
import { browserHeaders } from "./responses.ts";
import { chooseToken, requireToken } from "./token.ts";

/** Static files by their paths. They are served without the token, so they must hold no data. */
export type Page = Record<string, { type: string; body: string }>;

export interface ServeOptions {
  /** By default, any that is free. */
  port?: number;
  /** By default, a random one. */
  token?: string;
  /** The project folder. A request can name only files inside it. By default, the working folder. */
  root?: string;
  /** The principal of every run that is submitted. A request cannot choose it. */
  principal?: PrincipalInput;
  /** Who answers or cancels, when a request does not say. */
  by?: string;
  page?: Page;
  /** Receives webhooks at `/hooks/<trigger>`. With a port, they also get a listener that serves nothing else. */
  hooks?: boolean | { port: number; address?: string };
  /** Called when a run cannot be resumed after an approval was answered, or a webhook's run cannot be started. */
  onError?(error: unknown): void;
}

export interface Server {
  /** `http://127.0.0.1:PORT` */
  url: string;
  token: string;
  /** The address of the listener for webhooks, if there is one. */
  hooksUrl?: string;
  /** Stops serving. The host, and its runs, are the caller's to close. */
  close(): Promise<void>;
}

const hookTimeouts = { headersTimeout: 10_000, requestTimeout: 30_000, connectionsCheckingInterval: 5000 };

const pageSecurityPolicy = [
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
  const { page = {}, principal, by, hooks } = options;
  const token = chooseToken(options.token);
  const sessionKey = chooseToken();
  const root = await realpath(options.root ?? ".").catch((cause) => {
    throw new ReinsError("INVALID_INPUT", `The project folder ${options.root} cannot be opened.`, { cause });
  });
  const resumer = createAutoResumer(host, options.onError);

  const handleApi = createApiHandler((request) => {
    requireToken(request, token, sessionKey);
    return { host, resumer, root, principal, by, sessionKey };
  });
  const receive = (request: Request): Promise<Response> => handleHook(host, request, options.onError);
  async function handle(request: Request): Promise<Response> {
    if (hooks && isHookRequest(request)) return receive(request);
    return pageResponse(page, request) ?? handleApi(request);
  }

  const listener = await listenOnLoopback(options.port ?? 0, handle);
  let hookListener: Listener | undefined;
  try {
    if (typeof hooks === "object") {
      hookListener = await listen({ port: hooks.port, address: hooks.address ?? "127.0.0.1" }, receive, hookTimeouts);
    }
  } catch (error) {
    await listener.close();
    throw error;
  }

  return {
    url: listener.url,
    token,
    hooksUrl: hookListener?.url,
    async close() {
      await Promise.all([listener.close(), hookListener?.close(), resumer.close()]);
    },
  };
}

/** The static file that the request asks for, if there is one. */
function pageResponse(page: Page, request: Request): Response | undefined {
  if (request.method !== "GET" && request.method !== "HEAD") return undefined;
  const { pathname } = new URL(request.url);
  const file = Object.hasOwn(page, pathname) ? page[pathname] : undefined;
  if (!file) return undefined;
  return new Response(file.body, {
    headers: { ...browserHeaders, "Content-Type": file.type, "Content-Security-Policy": pageSecurityPolicy },
  });
}
