import { hasCode, ReinsError, retryAfterMs } from "@reins/core";
import type { Target } from "./target.ts";

/** Something that went wrong after the provider had accepted the request. */
export class StreamFailure extends Error {
  constructor(cause: unknown) {
    super("The stream failed.", { cause });
  }
}

/** What can be told from a thrown value, which may be an API error, a provider's error body or a socket's error. */
interface Failure {
  status: number | undefined;
  message: string;
  /** The message with the codes and the body, for matching only. */
  evidence: string;
  transient: boolean;
  afterMs: number | undefined;
}

/** A provider's refusal of a request, which a repair may get past. */
export interface Refusal {
  /** The message with the codes and the body. It may hold secrets, so it is only for matching. */
  evidence: string;
  /** Whether the refusal gives no clue to what was wrong. */
  vague: boolean;
  /** Whether this may be a temporary fault of the server, which the same request would not meet again. */
  mayBeTemporary: boolean;
}

interface Diagnosis {
  code: string;
  hint: string;
  retryable?: true;
}

const vagueRefusal =
  /^(bad request|unprocessable (entity|content)|provider returned error|no reason was given)\.?$|request contains an invalid argument|invalid arguments passed to the model|invalid API parameter/i;
const overflow =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|maximum (prompt|context) length|input token count.*exceeds|exceeds? the (maximum number of|max(imum)? input) tokens|reduce the length of the messages|longer than the maximum model length|prompt token count.*exceeds|exceeded model token limit|'(input|messages)\[\d+\]\.(content|output)[^']*': string too long/i;
const noCredit =
  /insufficient[ _](quota|credits?|balance|funds)|credit balance is too low|billing_(hard_limit|error|not_active)|reached your specified (workspace )?API usage limits/i;
/** Groq checks the model's own calls, and reports a bad one as a 400. */
const badGeneration = /\b(tool_use_failed|output_parse_failed|json_validate_failed)\b/;
const badKey = /API[ _]key[ _](not valid|invalid|expired)|AI_LoadAPIKeyError/i;
const networkFault = /\b(ECONN\w+|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|UND_ERR_\w+|fetch failed)\b/;
const keyShapes = /\b(sk-[\w*-]{8,}|AIza[\w-]{20,})|(?<=Bearer )[\w.~+/=-]{16,}|(?<=:\/\/)[^\s/@]{1,200}(?=@)/g;
const maxMessageLength = 500;

export function stalledError({ id }: Target, idleMs: number): ReinsError {
  return new ReinsError("MODEL_STALLED", `${id} sent nothing for ${idleMs / 1000} s.`, {
    hint: "If the model is only slow, raise limits.modelIdleMs.",
    retry: {},
  });
}

/**
 * Turns whatever a call threw into a `ReinsError`. It has no `cause`, since a provider's error holds the whole request.
 */
export function modelError(target: Target, thrown: unknown): ReinsError {
  const own = ownErrorIn(thrown);
  if (own) return own;

  const failure = failureOf(thrown);
  const { code, hint, retryable } = diagnose(target, failure);
  const { status, afterMs } = failure;
  // The engine takes "answered" to mean that the request was turned away, and so cost nothing.
  const verb = thrown instanceof StreamFailure ? "broke off with" : "answered";
  const outcome = status ? `${verb} ${status}` : "failed";
  const message = `${target.id} ${outcome}: ${printable(failure.message, target.secrets)}`;
  const retry = afterMs === undefined ? {} : { afterMs };
  return new ReinsError(code, message, { hint, retry: retryable ? retry : undefined });
}

/**
 * The provider's objection to a request. Undefined if the fault is in the account, the rate or the request's length.
 */
export function refusalOf(target: Target, thrown: unknown): Refusal | undefined {
  if (ownErrorIn(thrown)) return undefined;

  const failure = failureOf(thrown);
  const { code } = diagnose(target, failure);
  // llama.cpp and Ollama answer 500 to what a model's template cannot take, and OpenRouter answers 404.
  const refused = code === "MODEL_REJECTED" || code === "MODEL_NOT_FOUND" || code === "MODEL_UNAVAILABLE";
  if (!refused || (failure.status ?? 0) > 500 || networkFault.test(failure.evidence)) return undefined;

  const isVague = code === "MODEL_REJECTED" && vagueRefusal.test(failure.message.trim());
  return {
    // The model's name is taken out, since it may hold a word that a repair looks for, such as "vision".
    evidence: target.modelId.length > 5 ? failure.evidence.replaceAll(target.modelId, "") : failure.evidence,
    vague: isVague,
    mayBeTemporary: isVague || code === "MODEL_UNAVAILABLE",
  };
}

/** Finds a `ReinsError` in what was thrown. One that is thrown while a body is read comes wrapped by the package. */
function ownErrorIn(thrown: unknown): ReinsError | undefined {
  if (ReinsError.is(thrown)) return thrown;
  const { cause } = Object(thrown);
  return [cause, cause?.cause].find((inner) => hasCode(inner, "MODEL_REPLY_TOO_LARGE"));
}

function diagnose({ provider, modelId, apiKeyEnv }: Target, failure: Failure): Diagnosis {
  const { status, evidence, transient, afterMs } = failure;
  const key = apiKeyEnv ? `the key in ${apiKeyEnv}` : `the API key for ${provider}`;
  // Google's rate limit speaks of billing in the same words as OpenAI's empty account.
  const isRateLimit = afterMs !== undefined || evidence.includes("RESOURCE_EXHAUSTED");
  const blamesBilling = /check your plan and billing/.test(evidence) && !isRateLimit;

  if (status === 402 || noCredit.test(evidence) || blamesBilling) {
    return { code: "MODEL_CREDIT", hint: `Add credit or raise the quota of the account behind ${key}.` };
  }
  if (status === 429) return { code: "RATE_LIMITED", hint: "Wait, or lower limits.concurrency.", retryable: true };
  if (status === 401 || badKey.test(evidence)) return { code: "MODEL_AUTH", hint: `Check ${key}.` };
  if (status === 403) return { code: "MODEL_AUTH", hint: `Check that ${key} may use ${modelId}.` };
  if (badGeneration.test(evidence)) {
    return { code: "MODEL_NO_ANSWER", hint: "Resume to ask again, or use another model.", retryable: true };
  }
  if (status === 413 || overflow.test(evidence)) {
    return { code: "CONTEXT_OVERFLOW", hint: "Shorten the input, or use a model with a larger window." };
  }
  if (status === 404) {
    return {
      code: "MODEL_NOT_FOUND",
      hint: `Check the name ${modelId}, and the baseUrl of ${provider}, which usually ends in a version such as /v1.`,
    };
  }
  if (status ? status === 408 || status === 409 || status >= 500 : transient) {
    return {
      code: "MODEL_UNAVAILABLE",
      hint: `Check that ${provider} is up, and that its baseUrl is right.`,
      retryable: true,
    };
  }
  return {
    code: "MODEL_REJECTED",
    hint: `Check that ${modelId} supports this request: its tools, files, options, reasoning and maxOutputTokens.`,
  };
}

function failureOf(thrown: unknown): Failure {
  const midStream = thrown instanceof StreamFailure;
  const error = midStream ? thrown.cause : thrown;
  const {
    statusCode,
    code,
    type,
    name,
    message,
    isRetryable,
    responseBody,
    responseHeaders,
    cause,
  }: Record<string, unknown> = Object(error);
  const inner: Record<string, unknown> = Object(cause);
  const body = typeof responseBody === "string" ? responseBody.slice(0, 20_000) : "";
  const status = [statusCode, code].find(
    (value): value is number => typeof value === "number" && value >= 400 && value < 600,
  );

  const ownMessage = typeof error === "string" ? error : message;
  // The body of a 200 is the model's own text, so only the body of an error counts.
  const explained = explain(typeof ownMessage === "string" ? ownMessage : "", status ? body : "", inner.message);
  const codes = [name, type, code, inner.code, Object(inner.cause).code];
  const evidence = [explained.slice(0, 2000), ...codes, status && body].join(" ");

  return {
    status,
    message: explained,
    evidence,
    transient: midStream || isRetryable === true || statusCode === 200 || networkFault.test(evidence),
    afterMs: retryAfterMs(Object(responseHeaders), body),
  };
}

/**
 * Adds the body or the cause to a message. When a package cannot read an error's body, its message is only the status.
 */
function explain(message: string, body: string, cause: unknown): string {
  // OpenRouter's own message is "Provider returned error", and the reason is beside it.
  const upstream = /"raw"\s*:\s*"((?:[^"\\]|\\.)+)"/.exec(body)?.[1];
  if (upstream) return `${message}: ${upstream.replaceAll("\\n", " ").replaceAll('\\"', '"')}`;

  const isHtml = body.trimStart().startsWith("<");
  const repeatsMessage = message !== "" && body.includes(JSON.stringify(message).slice(1, 20));
  if (body && !isHtml && !repeatsMessage) return `${message} ${body}`;
  if (typeof cause === "string" && !message.includes(cause)) return `${message} (${cause})`;
  return message || "No reason was given.";
}

/** A provider's text as one short line, with no secret and nothing shaped like a key. */
export function printable(text: string, secrets: string[]): string {
  const line = secrets
    .reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text)
    .replace(keyShapes, "[redacted]")
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim();
  return line.length > maxMessageLength ? `${line.slice(0, maxMessageLength).toWellFormed()}…` : line;
}
