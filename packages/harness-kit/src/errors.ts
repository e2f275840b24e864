import { stripVTControlCharacters } from "node:util";
import { ReinsError } from "@reins/core";

const maxMessageLength = 1000;
const overflow = /prompt is too long|context (window|length)|maximum number of tokens|too many tokens/i;
const noCredit = /insufficient_quota|quota exceeded\. check your plan|credit balance is too low|billing_error/i;
const badKey = /API key (not valid|expired)/i;

/** A failed model request, as the harness reports it. Without a `status`, the connection or the stream failed. */
export interface ModelFailure {
  message: string;
  status?: number | undefined;
  afterMs?: number | undefined;
}

/** Gives a failure the code that it would have in the native loop. */
export function modelError(title: string, { message, status, afterMs }: ModelFailure): ReinsError {
  const text = `${title}'s model request failed${status ? ` with status ${status}` : ""}: ${message}`;
  const retry = afterMs === undefined ? {} : { afterMs };
  const failed = (code: string, hint: string, retryAfter?: typeof retry): ReinsError =>
    new ReinsError(code, text, { hint, retry: retryAfter });

  if (status === 402 || noCredit.test(message)) return failed("MODEL_CREDIT", `Add credit to ${title}'s account.`);
  if (status === 429) return failed("RATE_LIMITED", "Wait, or lower limits.concurrency.", retry);
  if (status === 401 || status === 403 || badKey.test(message)) {
    return failed("MODEL_AUTH", `Log in to ${title} again, or check its key.`);
  }
  if (status === 413 || overflow.test(message)) {
    return failed("CONTEXT_OVERFLOW", "Shorten the input, or use a model with a larger window.");
  }
  if (status === 404) return failed("MODEL_NOT_FOUND", "Check the model's name, and the provider's baseUrl.");
  if (status === undefined || status === 408 || status === 409 || status >= 500) {
    return failed("MODEL_UNAVAILABLE", `Check that ${title} can reach its provider.`, retry);
  }
  return failed("MODEL_REJECTED", "Check that the account may use this model, with these tools and this reasoning.");
}

/**
 * The error for a reply that is no answer. The model is then asked again, so record that reply without its text:
 * shown half an answer, the model would write only the other half.
 */
export function noAnswerError(title: string, detail: string): ReinsError {
  return new ReinsError("MODEL_NO_ANSWER", `${title}'s model gave no answer. ${detail}`, {
    hint: "Resume the run to ask again. If it keeps happening, use another model, or reword the task.",
    retry: {},
  });
}

/** The error for a harness that still offers the model one of its own tools. */
export function ungovernedError(title: string, tool: string): ReinsError {
  return new ReinsError("POLICY_UNENFORCEABLE", `${title} kept its own tool ${tool}, which the host cannot govern.`, {
    hint: "Install the tested version, which `reins doctor` names, or use another runtime.",
  });
}

/**
 * Takes secrets, stack frames and terminal escapes out of a harness's error, since errors are journaled and printed.
 */
export function sanitize(error: ReinsError, secrets: string[]): ReinsError {
  const hidden = secrets
    .filter((secret) => secret.length >= 8)
    .reduce((text, secret) => text.replaceAll(secret, "[redacted]"), stripVTControlCharacters(error.message));
  const message = hidden.replace(/^[ \t]+at .*$/gm, "").replace(/[\s\p{Cc}]+/gu, " ");
  return new ReinsError(error.code, message.trim().slice(0, maxMessageLength), {
    hint: error.hint,
    problems: error.problems,
    retry: error.retry,
  });
}
