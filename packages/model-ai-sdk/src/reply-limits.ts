import { ReinsError } from "@reins/core";

/** Far beyond any model's own limit on output, so only a broken server or one that never stops meets them. */
export const replyLimits = {
  /** Text, reasoning and tool arguments. */
  characters: 16 * 1024 * 1024,
  /** Blocks of text and tool calls. */
  parts: 10_000,
  calls: 2000,
  /** Of a call's arguments, so that the journal can hold the reply. */
  nesting: 400,
  /** As sent, with some 300 bytes around each token of a stream. */
  bytes: 128 * 1024 * 1024,
  /** A provider's package reads the whole body of a refusal, and only its start is used. */
  errorBytes: 1024 * 1024,
} as const;

export function replyTooLarge(limit: string): ReinsError {
  return new ReinsError("MODEL_REPLY_TOO_LARGE", `The model's reply has more than ${limit}.`, {
    hint: "Set maxOutputTokens, and check that the provider's baseUrl names a model server that ends its replies.",
  });
}
