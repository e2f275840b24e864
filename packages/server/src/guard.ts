import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type ErrorInfo, messageOf, ReinsError } from "@reins/core";

export const largestBody = 1024 * 1024;

const loopbackNames = ["127.0.0.1", "localhost"];
const shortestToken = 16;

const statuses: Record<string, number> = {
  INVALID_INPUT: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  METHOD_NOT_ALLOWED: 405,
  RUN_EXISTS: 409,
  RUN_BUSY: 409,
  RUN_FINISHED: 409,
  APPROVAL_ANSWERED: 409,
  BODY_TOO_LARGE: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  STORE_UNAVAILABLE: 503,
};

export interface Listener {
  /** `http://127.0.0.1:PORT` */
  url: string;
  /** Stops listening, and ends the connections that are open. */
  close(): Promise<void>;
}

/**
 * Listens on 127.0.0.1; port 0 takes a free one. `handle` sees only requests whose `Host` and `Origin` are this
 * server's own, and checks the token itself with `requireToken`. What it throws is sent as JSON.
 */
export async function listenOnLoopback(
  port: number,
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<Listener> {
  const server = createServer(async (request, response) => {
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Cache-Control", "no-store");
    try {
      requireOwnOrigin(request);
      await handle(request, response);
    } catch (error) {
      sendError(response, error);
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EADDRINUSE" ? "it is in use" : cause.message;
    throw new ReinsError("INVALID_INPUT", `Cannot listen on port ${port}: ${why}.`, {
      hint: "Choose another port, or 0 for any that is free.",
      cause,
    });
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** `Host` stops a name that was rebound to loopback, and `Origin` a page of any other site or port. */
function requireOwnOrigin({ headers: { host = "", origin } }: IncomingMessage): void {
  // Any port will do in `Host`, since a tunnel may forward from another.
  if (!loopbackNames.includes(host.replace(/:\d+$/, "").toLowerCase())) {
    throw new ReinsError("FORBIDDEN", "The Host header does not name this machine.", {
      hint: "Use 127.0.0.1 or localhost.",
    });
  }
  if (origin !== undefined && origin !== `http://${host.toLowerCase()}`) {
    throw new ReinsError("FORBIDDEN", "Requests from other origins are refused.");
  }
}

/** The given token if it is fit for use, or a random one if none is given. */
export function chooseToken(given?: string): string {
  if (given === undefined) return randomBytes(24).toString("base64url");
  if (given.length >= shortestToken && /^[\w.~+/=-]+$/.test(given)) return given;
  throw new ReinsError("INVALID_INPUT", `A token needs at least ${shortestToken} letters, digits or any of _.~+/=-.`, {
    hint: "Leave it unset to get a random one.",
  });
}

/** Any one of `tokens` will do. */
export function requireToken(request: IncomingMessage, ...tokens: string[]): void {
  const offered = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  if (tokens.some((token) => timingSafeEqual(digest(offered), digest(token)))) return;
  throw new ReinsError("UNAUTHORIZED", "The token is missing or wrong.", {
    hint: "Send the header `Authorization: Bearer TOKEN`, with the token that the server printed.",
  });
}

/** The body as JSON, or `undefined` if it is empty. No more than `limit` bytes are ever held. */
export async function readJson(request: IncomingMessage, limit = largestBody): Promise<unknown> {
  const tooLarge = (): ReinsError => new ReinsError("BODY_TOO_LARGE", `The request's body is over ${limit} bytes.`);
  if (Number(request.headers["content-length"]) > limit) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }
  if (size === 0) return undefined;
  if (!/^application\/json\s*(;|$)/i.test(request.headers["content-type"] ?? "")) {
    throw new ReinsError("UNSUPPORTED_MEDIA_TYPE", "The body must be JSON.", {
      hint: "Send the header `Content-Type: application/json`.",
    });
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch (error) {
    throw new ReinsError("INVALID_INPUT", `The body is not valid JSON: ${messageOf(error)}`);
  }
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  const body = JSON.stringify(value);
  response.writeHead(status, { "Content-Type": "application/json; charset=utf-8" }).end(body);
}

export function describeError(thrown: unknown): ErrorInfo {
  const { code, message, hint } = ReinsError.is(thrown) ? thrown : new ReinsError("INTERNAL", messageOf(thrown));
  return { code, message, hint };
}

function sendError(response: ServerResponse, thrown: unknown): void {
  if (response.headersSent) return void response.destroy();
  const { code, message, hint } = describeError(thrown);
  const problems = ReinsError.is(thrown) ? thrown.problems : [];
  if (code === "UNAUTHORIZED") response.setHeader("WWW-Authenticate", "Bearer");
  // The rest of a refused body is read and dropped, so that its sender gets the answer rather than a reset.
  response.req.resume();
  const status = statuses[code] ?? (code.endsWith("NOT_FOUND") ? 404 : 500);
  sendJson(response, status, { error: { code, message, hint, ...(problems.length > 0 && { problems }) } });
}
