import { createHmac } from "node:crypto";
import { messageOf, ReinsError, retryAfterMs } from "@reins/core";
import type { Services } from "../context/services.ts";
import { withDeadline } from "../context/timing.ts";
import { type ExactJson, parseExactly } from "../language/exact-json.ts";

export const largestBody = 1024 * 1024;
const worthRetrying = new Set([408, 425, 429, 500, 502, 503, 504]);

export interface WebhookRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body: string | undefined;
  idempotencyKey: string;
  timeoutMs: number;
}

/** The headers of the Standard Webhooks scheme, which receivers' libraries can verify. */
function signature({ idempotencyKey: id, body = "" }: WebhookRequest, secret: string): Record<string, string> {
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signed = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signed}` };
}

/** One attempt. A redirect is never followed, so no request leaves for a URL that the host did not allow. */
export async function send(
  request: WebhookRequest,
  { webhooks, secrets }: Services,
  outer: AbortSignal,
): Promise<ExactJson> {
  const secret = webhooks.secret();
  const { method, url, body, timeoutMs } = request;
  const target = `${method} ${url.origin}${url.pathname}`;
  const headers = new Headers(request.headers);
  if (body !== undefined && !headers.has("content-type")) headers.set("content-type", "application/json");
  const own = { "idempotency-key": request.idempotencyKey, ...(secret && signature(request, secret)) };
  for (const [name, value] of Object.entries(own)) headers.set(name, value);
  const error = (): ReinsError =>
    new ReinsError("WEBHOOK_TIMEOUT", `${target} took more than ${timeoutMs} ms.`, { retry: {} });

  const { response, bytes, whole } = await withDeadline(outer, { ms: timeoutMs, error }, async (signal) => {
    try {
      const response = await webhooks.fetch(url, { method, headers, body, signal, redirect: "manual" });
      return { response, ...(await readBounded(response)) };
    } catch (thrown) {
      signal.throwIfAborted();
      const cause = (thrown as Error).cause ?? thrown;
      const why = messageOf(cause) || "the connection failed";
      const advice = ReinsError.is(cause) ? { hint: cause.hint, retry: cause.retry } : { retry: {} };
      throw new ReinsError("WEBHOOK_FAILED", `${target} could not be reached: ${why}.`, advice);
    }
  });
  const { status } = response;
  const excerpt = (): string => secrets.redact(bytes.toString()).slice(0, 300);
  if (!response.ok) {
    throw new ReinsError("WEBHOOK_FAILED", `${target} answered ${status}${bytes.length > 0 ? `: ${excerpt()}` : "."}`, {
      hint: status >= 300 && status < 400 ? "Redirects are not followed. Use the final URL." : undefined,
      retry: worthRetrying.has(status) ? { afterMs: retryAfterMs(Object.fromEntries(response.headers)) } : undefined,
    });
  }
  if (!whole) throw new ReinsError("LIMIT_EXCEEDED", `${target} answered with more than 1 MiB.`);
  const contentType = response.headers.get("content-type") ?? "";
  const text = decode(bytes, contentType, target);
  if (!/[/+]json\s*(;|$)/i.test(contentType)) return { value: text, kept: false };
  try {
    return parseExactly(text.trim() || "null");
  } catch {
    throw new ReinsError("WEBHOOK_FAILED", `${target} said that its answer is JSON, but it is not: ${excerpt()}`);
  }
}

/** In the charset that the server names, or else as UTF-8. */
function decode(bytes: Buffer, contentType: string, target: string): string {
  const declared = /charset=["']?([\w-]+)/i.exec(contentType)?.[1];
  try {
    return new TextDecoder(declared, { fatal: true }).decode(bytes);
  } catch {
    const message = `${target} succeeded, but its answer is not ${declared ?? "UTF-8"} text.`;
    throw new ReinsError("NOT_UTF8", message, {
      hint: "Have the server send UTF-8, or name its charset in Content-Type. If the answer is not needed, set `onError: continue`.",
    });
  }
}

async function readBounded({ body }: Response): Promise<{ bytes: Buffer; whole: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > largestBody) break;
  }
  return { bytes: Buffer.concat(chunks), whole: size <= largestBody };
}
