import type { FinishReason, TaskResult } from "@reins/core";
import { noAnswerError, type Session } from "@reins/harness-kit";
import { z } from "zod";
import { title } from "./models.ts";

const count = z.number().nullish();
const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  cache_creation: z.object({ ephemeral_1h_input_tokens: count }).nullish(),
  output_tokens_details: z.object({ thinking_tokens: count }).nullish(),
});
const streamSchema = z.object({
  type: z.string(),
  message: z.object({ model: z.string(), usage: usageSchema }).optional(),
  content_block: z.object({ type: z.string() }).optional(),
  delta: z.object({ text: z.string().optional(), stop_reason: z.string().nullish() }).optional(),
  usage: usageSchema.optional(),
});
const tokens = z.number().default(0);
const totalsSchema = z.record(
  z.string(),
  z.object({
    inputTokens: tokens,
    outputTokens: tokens,
    cacheReadInputTokens: tokens,
    cacheCreationInputTokens: tokens,
  }),
);

type VendorUsage = z.infer<typeof usageSchema>;
type Counts = Parameters<Session["replied"]>[1];

const cutShortReasons: Record<string, FinishReason> = {
  max_tokens: "length",
  model_context_window_exceeded: "length",
  refusal: "content-filter",
};
const normalStopReasons = ["end_turn", "stop_sequence"];

export interface Replies {
  /** Reports one stream event to the session. Gives the task's result if a limit or a refusal ends the reply here. */
  follow(event: unknown): Promise<TaskResult> | undefined;
  /** The answer, once the harness says that it is done. `modelUsage` is its total for each model. */
  conclude(modelUsage: unknown): Promise<TaskResult>;
}

/** Turns the Messages API's stream events, which the harness passes on, into the session's replies. */
export function followReplies(session: Session): Replies {
  let model = session.model;
  let usageAtStart: VendorUsage = {};
  let hasCalls = false;
  let stopReason = "end_turn";
  return {
    follow(event) {
      const { type, message, content_block, delta, usage = {} } = streamSchema.parse(event);
      if (message) {
        model = message.model;
        usageAtStart = message.usage;
        hasCalls = false;
        session.replying();
      }
      if (content_block?.type === "tool_use") hasCalls = true;
      if (delta?.text) session.text(delta.text);
      if (type !== "message_delta") return undefined;

      stopReason = delta?.stop_reason ?? "none";
      const finishReason = cutShortReasons[stopReason];
      // A reply that is no answer is recorded without its text.
      const keepsText = finishReason !== undefined || hasCalls || normalStopReasons.includes(stopReason);
      session.replied(model, countsOf(usageAtStart, usage), keepsText ? undefined : "");
      return finishReason && session.answer(finishReason);
    },
    async conclude(modelUsage) {
      const answer = await session.answer();
      await session.reconcile(model, totalOf(modelUsage));
      if (!normalStopReasons.includes(stopReason)) throw noAnswerError(title, `Its stop reason was ${stopReason}.`);
      return answer;
    },
  };
}

/** Anthropic counts the cache's reads and writes apart from the other input. */
function countsOf(atStart: VendorUsage, atEnd: VendorUsage): Counts {
  const latest = (kind: Exclude<keyof VendorUsage, "cache_creation" | "output_tokens_details">): number =>
    atEnd[kind] || atStart[kind] || 0;
  const cachedInputTokens = latest("cache_read_input_tokens");
  const cacheWriteTokens = latest("cache_creation_input_tokens");
  const longWrites =
    atEnd.cache_creation?.ephemeral_1h_input_tokens || atStart.cache_creation?.ephemeral_1h_input_tokens;
  return {
    inputTokens: latest("input_tokens") + cachedInputTokens + cacheWriteTokens,
    outputTokens: latest("output_tokens"),
    cachedInputTokens,
    cacheWriteTokens: cacheWriteTokens || undefined,
    longCacheWriteTokens: longWrites || undefined,
    reasoningTokens: atEnd.output_tokens_details?.thinking_tokens ?? undefined,
  };
}

function totalOf(modelUsage: unknown): Counts {
  const total = { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0 };
  for (const usage of Object.values(totalsSchema.parse(modelUsage ?? {}))) {
    total.inputTokens += usage.inputTokens + usage.cacheReadInputTokens + usage.cacheCreationInputTokens;
    total.outputTokens += usage.outputTokens;
    total.cachedInputTokens += usage.cacheReadInputTokens;
    total.cacheWriteTokens += usage.cacheCreationInputTokens;
  }
  return total;
}
