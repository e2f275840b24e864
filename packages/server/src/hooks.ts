// `POST /hooks/<trigger>`. A delivery's signature takes the place of the token.
import { hasCode, messageOf, ReinsError } from "@reins/core";
import type { Host } from "@reins/host";
import { maxBodyBytes } from "./http/input.ts";
import { readBytes } from "./read-json.ts";
import { errorResponse, jsonResponse } from "./responses.ts";

export function isHookRequest(request: Request): boolean {
  return new URL(request.url).pathname.startsWith("/hooks/");
}

/** `onError` hears why a trigger failed, which its sender is not told. */
export async function handleHook(host: Host, request: Request, onError?: (error: unknown) => void): Promise<Response> {
  const [, trigger] = /^\/hooks\/([^/]+)$/.exec(new URL(request.url).pathname) ?? [];
  if (trigger === undefined) throw new ReinsError("NOT_FOUND", "There is nothing at this path.");
  if (request.method !== "POST") {
    const response = errorResponse(new ReinsError("METHOD_NOT_ALLOWED", "A hook takes POST."));
    response.headers.set("Allow", "POST");
    return response;
  }

  try {
    const body = await readBytes(request, maxBodyBytes);
    const receipt = await host.receiveWebhook(trigger, { headers: request.headers, body });
    return jsonResponse(receipt, "id" in receipt ? 202 : 200);
  } catch (error) {
    if (!ReinsError.is(error)) throw error;
    if (hasCode(error, "TRIGGER_FAILED")) {
      onError?.(new ReinsError("TRIGGER_FAILED", `${error.message} ${messageOf(error.cause)}`));
    }
    return errorResponse(error);
  }
}
