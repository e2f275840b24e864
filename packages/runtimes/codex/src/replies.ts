import type { FinishReason, TaskResult } from "@reins/core";
import { noAnswerError, type Session } from "@reins/harness-kit";
import { z } from "zod";
import { title } from "./models.ts";

const tokens = z.number().default(0);
const usageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedInputTokens: tokens,
  cacheWriteInputTokens: tokens,
  reasoningOutputTokens: tokens,
});
const responseSchema = z.object({ usage: usageSchema.nullable() });
const totalSchema = z.object({ tokenUsage: z.object({ total: usageSchema }) });
const deltaSchema = z.object({ itemId: z.string(), delta: z.string() });
const itemSchema = z.object({
  item: z.object({
    type: z.string(),
    id: z.string().nullish(),
    phase: z.string().nullish(),
    text: z.unknown().optional(),
  }),
});

type Counts = Parameters<Session["replied"]>[1];

const cutShortReasons: Record<string, FinishReason> = { max_output_tokens: "length", content_filter: "content-filter" };

export interface Replies {
  /** Takes any notification, and reports those that are part of a reply. */
  follow(method: unknown, params: unknown): void;
  /** The answer of a turn that has completed. */
  conclude(): Promise<TaskResult>;
  /** Ends the task with the text so far, after the provider left a reply incomplete. */
  concludeIncomplete(reason: string): Promise<TaskResult>;
}

export function followReplies(session: Session): Replies {
  const { model } = session;
  /** The messages of the reply in progress, by their ids. */
  const messages = new Map<string, { isCommentary: boolean; text: string }>();
  let hasCalls = false;
  let hasAnswered = false;
  let total: Counts = { inputTokens: 0, outputTokens: 0 };

  /**
   * Ends a reply and gives its text. Commentary, which announces a call, is kept beside calls and never in an answer.
   */
  function takeText(): string {
    const kept = [...messages.values()].filter(({ isCommentary }) => hasCalls || !isCommentary);
    hasAnswered = !hasCalls && kept.length > 0;
    hasCalls = false;
    messages.clear();
    return kept.map(({ text }) => text).join("");
  }

  return {
    follow(method, params) {
      if (method === "turn/started") {
        // Any calls that were reported before now are those of the history that Codex was given.
        hasCalls = false;
      } else if (method === "item/started" || method === "item/completed") {
        const { type, id, phase, text } = itemSchema.parse(params).item;
        if (type !== "agentMessage") return;
        messages.set(id ?? "", { isCommentary: phase === "commentary", text: z.string().parse(text) });
      } else if (method === "item/agentMessage/delta") {
        const { itemId, delta } = deltaSchema.parse(params);
        const message = messages.get(itemId);
        if (message) message.text += delta;
        session.text(delta);
      } else if (method === "rawResponseItem/completed" && itemSchema.parse(params).item.type === "function_call") {
        hasCalls = true;
        session.replying();
      } else if (method === "rawResponse/completed") {
        const { usage } = responseSchema.parse(params);
        const counts: Counts = usage ? countsOf(usage) : { inputTokens: 0, outputTokens: 0, estimated: true };
        session.replied(model, counts, takeText());
      } else if (method === "thread/tokenUsage/updated") {
        total = countsOf(totalSchema.parse(params).tokenUsage.total);
      }
    },
    async conclude() {
      const answer = await session.answer();
      // Codex drops a model's refusal, which therefore also looks like a reply with no message.
      if (!hasAnswered) throw noAnswerError(title, "Its last reply had no final message, or was a refusal.");
      return answer;
    },
    async concludeIncomplete(reason) {
      const finishReason = cutShortReasons[reason];
      const text = takeText();
      // Only the thread's total has the usage of such a reply.
      await session.reconcile(model, total, finishReason ? text : "");
      if (!finishReason) throw noAnswerError(title, `Its reply was left incomplete: ${reason}.`);
      return { text, finishReason };
    },
  };
}

function countsOf({ cacheWriteInputTokens, reasoningOutputTokens, ...counts }: z.infer<typeof usageSchema>): Counts {
  return { ...counts, cacheWriteTokens: cacheWriteInputTokens || undefined, reasoningTokens: reasoningOutputTokens };
}
