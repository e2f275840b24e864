import { createHmac } from "node:crypto";
import { type Json, messageOf, ReinsError, retryAfterMs } from "@reins/core";
import { withDeadline } from "../run/timing.ts";
import type { Services } from "../services.ts";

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
export async function send(request: WebhookRequest, webhooks: Services["webhooks"], outer: AbortSignal): Promise<Json> {
  const secret = webhooks.secret();
  const { method, url, body, timeoutMs } = request;
  const target = `${method} ${url.origin}${url.pathname}`;
  const headers = new Headers(request.headers);
  if (body !== undefined && !headers.has("content-type")) headers.set("content-type", "application/json");
  const own = { "idempotency-key": request.idempotencyKey, ...(secret && signature(request, secret)) };
  for (const [name, value] of Object.entries(own)) headers.set(name, value);
  const error = (): ReinsError =>
    new ReinsError("WEBHOOK_TIMEOUT", `${target} took more than ${timeoutMs} ms.`, { retry: {} });

  const { response, text, whole } = await withDeadline(outer, { ms: timeoutMs, error }, async (signal) => {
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
  if (!response.ok) {
    throw new ReinsError("WEBHOOK_FAILED", `${target} answered ${status}${text ? `: ${text.slice(0, 300)}` : "."}`, {
      hint: status >= 300 && status < 400 ? "Redirects are not followed. Use the final URL." : undefined,
      retry: worthRetrying.has(status) ? { afterMs: retryAfterMs(Object.fromEntries(response.headers)) } : undefined,
    });
  }
  if (!whole) throw new ReinsError("LIMIT_EXCEEDED", `${target} answered with more than 1 MiB.`);
  if (!/[/+]json\s*(;|$)/i.test(response.headers.get("content-type") ?? "")) return text;
  try {
    return text.trim() === "" ? null : JSON.parse(text);
  } catch {
    throw new ReinsError(
      "WEBHOOK_FAILED",
      `${target} said that its answer is JSON, but it is not: ${text.slice(0, 300)}`,
    );
  }
}

async function readBounded({ body }: Response): Promise<{ text: string; whole: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > largestBody) break;
  }
  return { text: new TextDecoder().decode(Buffer.concat(chunks)), whole: size <= largestBody };
}
