import type { IncomingMessage, ServerResponse } from "node:http";
import { toListener } from "../listen.ts";

/** For Express and `node:http`. The handler's second argument, which `authenticate` gets, is then Node's request. */
export function toNodeHandler(
  handle: (request: Request, context: unknown) => Promise<Response>,
): (incoming: IncomingMessage, outgoing: ServerResponse) => void {
  return toListener((request, incoming) => handle(withParsedBody(request, incoming), incoming));
}

/** Middleware such as `express.json()` has read the stream, and left what it held in `body`. */
function withParsedBody(request: Request, incoming: IncomingMessage & { body?: unknown }): Request {
  const { body } = incoming;
  if (!incoming.readableEnded || body === undefined || request.method !== "POST") return request;
  const { url, method, headers, signal } = request;
  const content = typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
  return new Request(url, { method, headers, signal, body: content });
}
