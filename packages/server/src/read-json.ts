import { messageOf, ReinsError } from "@reins/core";

/** A higher limit for one kind of body. */
export interface Allowance {
  maxBytes: number;
  isFor(body: unknown): boolean;
}

/** The request's body as JSON, or `undefined` if it is empty. */
export async function readJson(request: Request, maxBytes: number, allowance?: Allowance): Promise<unknown> {
  const bytes = await readBytes(request, allowance?.maxBytes ?? maxBytes);
  if (bytes.length <= maxBytes) return parseJson(request, bytes);
  try {
    const body = parseJson(request, bytes);
    if (allowance?.isFor(body)) return body;
  } catch {
    // What cannot be parsed has no allowance.
  }
  throw tooLarge(maxBytes);
}

function tooLarge(maxBytes: number): ReinsError {
  return new ReinsError("BODY_TOO_LARGE", `The request's body is over ${maxBytes} bytes.`);
}

function parseJson(request: Request, bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;

  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    throw new ReinsError("UNSUPPORTED_MEDIA_TYPE", "The body must be JSON.", {
      hint: "Send the header `Content-Type: application/json`.",
    });
  }
  try {
    return JSON.parse(bytes.toString());
  } catch (error) {
    throw new ReinsError("INVALID_INPUT", `The body is not valid JSON: ${messageOf(error)}`);
  }
}

/**
 * Never holds more than `maxBytes`. Hono's `bodyLimit` cannot do this job: it fails on every chunked body unless its
 * Node adapter may replace the global `Request`, which a library must not do to its user's process.
 */
export async function readBytes(request: Request, maxBytes: number): Promise<Buffer> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge(maxBytes);

  // One buffer, since a list of a million one-byte chunks would take far more memory than the limit.
  const buffer = Buffer.allocUnsafe(maxBytes);
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    if (size + chunk.length > maxBytes) throw tooLarge(maxBytes);
    buffer.set(chunk, size);
    size += chunk.length;
  }
  return buffer.subarray(0, size);
}
