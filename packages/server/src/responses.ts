import { type ErrorInfo, messageOf, ReinsError } from "@reins/core";

const statusByErrorCode: Record<string, number> = {
  INVALID_INPUT: 400,
  UNAUTHORIZED: 401,
  BAD_SIGNATURE: 401,
  FORBIDDEN: 403,
  METHOD_NOT_ALLOWED: 405,
  RUN_EXISTS: 409,
  RUN_BUSY: 409,
  RUN_FINISHED: 409,
  APPROVAL_ANSWERED: 409,
  APPROVAL_EXPIRED: 409,
  CONFLICT: 409,
  NO_SNAPSHOTS: 409,
  CONTENT_MISSING: 409,
  COMMIT_MISSING: 409,
  BODY_TOO_LARGE: 413,
  SIGNAL_LIMIT: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  TOO_MANY_DELIVERIES: 429,
  TOO_MANY_REQUESTS: 429,
  HOST_BUSY: 503,
  STORE_UNAVAILABLE: 503,
  TRIGGER_FAILED: 503,
};

export function jsonResponse(value: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return Response.json(value, { status, headers: { "Content-Type": "application/json; charset=utf-8", ...headers } });
}

/** Whatever was thrown, as `{ error }` with the status that its code stands for. */
export function errorResponse(thrown: unknown): Response {
  const info = describeError(thrown);
  const problems = ReinsError.is(thrown) ? thrown.problems : [];
  const error = problems.length > 0 ? { ...info, problems } : info;
  const fallbackStatus = info.code.endsWith("NOT_FOUND") ? 404 : 500;

  const response = jsonResponse({ error }, statusByErrorCode[info.code] ?? fallbackStatus);
  if (info.code === "UNAUTHORIZED") response.headers.set("WWW-Authenticate", "Bearer");
  const afterMs = ReinsError.is(thrown) ? thrown.retry?.afterMs : undefined;
  if (afterMs !== undefined) response.headers.set("Retry-After", String(Math.ceil(afterMs / 1000)));
  return response;
}

export function describeError(thrown: unknown): ErrorInfo {
  const { code, message, hint } = ReinsError.is(thrown) ? thrown : new ReinsError("INTERNAL", messageOf(thrown));
  return { code, message, hint };
}

/** Adds each header that the response does not already have. */
export function addDefaultHeaders(response: Response, headers: Record<string, string>): void {
  for (const [name, value] of Object.entries(headers)) {
    if (!response.headers.has(name)) response.headers.set(name, value);
  }
}

export const baseHeaders = {
  "Cache-Control": "no-store",
  "X-Content-Type-Options": "nosniff",
};

/** For every response of the API and the page, since a browser loads these. */
export const browserHeaders = {
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
};

/** Whatever its media type, a file is sent as bytes to be saved, so that no browser renders or runs it. */
export function attachmentResponse(reference: string, content: Uint8Array): Response {
  const baseName = reference.split("/").at(-1) ?? "";
  const fileName = baseName.replace(/[^\w.-]/g, "_").slice(-200) || "artifact";
  // `Response` would copy plain bytes, and a file may be large.
  return new Response(ReadableStream.from([content]), {
    headers: {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": `attachment; filename="${fileName}"`,
      "Content-Length": String(content.length),
    },
  });
}
