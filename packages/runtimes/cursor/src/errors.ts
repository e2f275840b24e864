import { isJsonObject, type JsonObject, ReinsError } from "@reins/core";
import { parseObject } from "@reins/core/internal";
import { modelError } from "@reins/harness-kit";
import type { SdkFailure } from "./messages.ts";
import { bytesAt, decodeFields, type Field, integerAt, messageAt } from "./protobuf.ts";

// Each failure is given the HTTP status that a model provider would use for it, from which `modelError` takes the code.

/** Cursor's own reasons, by their numbers in `aiserver.v1.ErrorDetails.Error`. */
const reasonsByStatus: Record<number, Record<string, number>> = {
  401: {
    BAD_API_KEY: 1,
    NOT_LOGGED_IN: 2,
    INVALID_AUTH_ID: 3,
    NOT_HIGH_ENOUGH_PERMISSIONS: 4,
    USER_NOT_FOUND: 6,
    AUTH_TOKEN_NOT_FOUND: 11,
    AUTH_TOKEN_EXPIRED: 12,
    AGENT_REQUIRES_LOGIN: 18,
    UNAUTHORIZED: 38,
    BAD_USER_API_KEY: 42,
    ACCOUNT_CLOSED: 65,
  },
  402: {
    FREE_USER_USAGE_LIMIT: 9,
    PRO_USER_USAGE_LIMIT: 10,
    PRO_USER_ONLY: 23,
    USAGE_PRICING_REQUIRED: 44,
    USAGE_PRICING_REQUIRED_CHANGEABLE: 45,
    FREE_TIER_UPGRADE_REQUIRED: 67,
  },
  404: {
    BAD_MODEL_NAME: 5,
    MODEL_NO_LONGER_SUPPORTED: 61,
  },
  413: {
    CONVERSATION_TOO_LONG: 43,
  },
  429: {
    FREE_USER_RATE_LIMIT_EXCEEDED: 7,
    PRO_USER_RATE_LIMIT_EXCEEDED: 8,
    OPENAI_RATE_LIMIT_EXCEEDED: 14,
    GENERIC_RATE_LIMIT_EXCEEDED: 22,
    GPT_4_VISION_PREVIEW_RATE_LIMIT: 28,
    API_KEY_RATE_LIMIT: 34,
    RESOURCE_EXHAUSTED: 41,
    RATE_LIMITED: 50,
    RATE_LIMITED_CHANGEABLE: 51,
  },
  503: {
    TIMEOUT: 25,
    NETWORK_ERROR: 56,
    INTERNAL: 59,
  },
};

const statusOfConnectCode = new Map([
  ["invalid_argument", 400],
  ["failed_precondition", 400],
  ["out_of_range", 400],
  ["unimplemented", 400],
  ["unauthenticated", 401],
  ["permission_denied", 403],
  ["not_found", 404],
  ["resource_exhausted", 429],
]);

const statusOfSdkError = new Map([
  ["AuthenticationError", 401],
  ["RateLimitError", 429],
  ["ConfigurationError", 400],
]);

// Field numbers in `aiserver.v1.ErrorDetails` and `CustomErrorDetails`.
const errorDetails = { reason: 1, custom: 2 };
const customDetails = { title: 1, detail: 2, isRetryable: 4 };

/** Cursor may report a spent monthly allowance under the same reason as a temporary rate limit. */
const spentAllowance = /usage limit|spend(ing)? limit|out of usage/i;

/** The error in the last envelope of a stream, or in the body of a failed `response`. */
export function refusalIn(body: Buffer, response?: Response): ReinsError | undefined {
  const parsed = parseObject(String(body)) ?? {};
  if (!response && !parsed.error) return undefined;

  const error = isJsonObject(parsed.error) ? parsed.error : parsed;
  const { reason, text, isRetryable } = detailsOf(error);
  const message = text || String(error.message ?? error.code ?? response?.statusText);
  const general = statusOfConnectCode.get(String(error.code)) ?? response?.status;
  // Cursor sends most refusals as `resource_exhausted`, so its own reason takes precedence over Connect's code.
  const unlisted = isRetryable ? 503 : 400;
  const status = reason ? (statusOfReason(reason) ?? unlisted) : general;
  const seconds = Number(response?.headers.get("retry-after") ?? Number.NaN);
  return modelError("Cursor", {
    message,
    status: spentAllowance.test(message) ? 402 : status,
    afterMs: seconds >= 0 ? seconds * 1000 : undefined,
  });
}

/** A failure that the SDK reports by itself. */
export function sdkError({ name, message, code, status, retryAfterMs }: SdkFailure): ReinsError {
  if (message.includes("Access to this API has been restricted")) {
    return new ReinsError("HARNESS_FAILED", `Cursor's SDK tried something that its confinement forbids: ${message}`, {
      hint: "Install the tested version, which `reins doctor` names.",
    });
  }
  if (message.startsWith("Cannot use this model")) return modelError("Cursor", { message, status: 404 });
  return modelError("Cursor", {
    message,
    status: status ?? statusOfConnectCode.get(code ?? "") ?? statusOfSdkError.get(name ?? ""),
    afterMs: retryAfterMs,
  });
}

function statusOfReason(reason: number): number | undefined {
  const found = Object.entries(reasonsByStatus).find(([, reasons]) => Object.values(reasons).includes(reason));
  return found && Number(found[0]);
}

function detailsOf({ details }: JsonObject): { reason?: number | undefined; text?: string; isRetryable?: boolean } {
  const own = (Array.isArray(details) ? details : [])
    .filter(isJsonObject)
    .find(({ type }) => type === "aiserver.v1.ErrorDetails");
  let fields: Field[];
  let custom: Field[];
  try {
    fields = decodeFields(Buffer.from(String(own?.value ?? ""), "base64"));
    custom = messageAt(fields, errorDetails.custom);
  } catch {
    // The error's general code and message remain.
    return {};
  }
  return {
    reason: integerAt(fields, errorDetails.reason),
    text: [bytesAt(custom, customDetails.title), bytesAt(custom, customDetails.detail)].join(" ").trim(),
    isRetryable: integerAt(custom, customDetails.isRetryable) === 1,
  };
}
