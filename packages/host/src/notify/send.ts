import { messageOf, type NotifyConfig, ReinsError, retryAfterMs } from "@reins/core";
import { httpFetch } from "@reins/http-kit";
import { expand } from "../setup/environment.ts";

export const sendTimeoutMs = 15_000;

/** No error quotes the URL, which is a secret. */
export function urlOf({ url }: NotifyConfig): URL {
  const parsed = URL.parse(expand(url, "notify"));
  if (parsed && /^https?:$/.test(parsed.protocol) && !parsed.username && !parsed.password) return parsed;
  throw new ReinsError("INVALID_INPUT", "The `url` of `notify` is not an HTTP or HTTPS URL without a user name.", {
    hint: "Check the setting, and the variable that it names.",
  });
}

/** Resolves if the receiver took it. A redirect is a failure, since the message must reach only the configured URL. */
export async function send(url: URL, key: string, body: string, signal: AbortSignal): Promise<void> {
  const response = await httpFetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Idempotency-Key": key },
    body,
    redirect: "manual",
    signal: AbortSignal.any([signal, AbortSignal.timeout(sendTimeoutMs)]),
  }).catch((error) => {
    throw new ReinsError("CONNECTION_FAILED", `The receiver gave no answer: ${messageOf(error.cause ?? error)}.`);
  });
  await response.body?.cancel().catch(() => {});
  if (response.ok) return;
  throw new ReinsError("CONNECTION_FAILED", `The receiver answered ${response.status}.`, {
    retry: { afterMs: retryAfterMs(Object.fromEntries(response.headers)) },
  });
}
