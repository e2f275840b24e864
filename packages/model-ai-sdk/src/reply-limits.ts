import { ReinsError } from "@reins/core";

/** Limits on one reply. They are far beyond any model's own, so only a broken or endless stream reaches them. */
export const replyLimits = {
  /** Text, reasoning and tool arguments. */
  characters: 16 * 1024 * 1024,
  /** Blocks of text and tool calls. */
  parts: 10_000,
  calls: 2000,
  /** How deep a call's arguments may nest, so that the journal can hold the reply. */
  nesting: 400,
  /** The size on the wire, where a stream puts some 300 bytes around each token. */
  bytes: 128 * 1024 * 1024,
  /** A provider's package reads the whole body of a refusal, and only its start is used. */
  errorBytes: 1024 * 1024,
} as const;

export function replyTooLarge(limit: string): ReinsError {
  return new ReinsError("MODEL_REPLY_TOO_LARGE", `The model's reply has more than ${limit}.`, {
    hint: "Set maxOutputTokens, and check that the provider's baseUrl names a model server that ends its replies.",
  });
}
