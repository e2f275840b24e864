import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Session } from "@reins/harness-kit";
import { z } from "zod";
import { isNoAnswer, lastFinishReason } from "./ending.ts";

const tokens = z.number().default(0);
const replySchema = z.object({
  id: z.string(),
  type: z.literal("gemini"),
  model: z.string(),
  content: z.union([z.string(), z.array(z.object({ text: z.string().optional(), thought: z.boolean().optional() }))]),
  tokens: z.object({ input: tokens, output: tokens, cached: tokens, thoughts: tokens, tool: tokens }).nullish(),
});

/**
 * Gives a function that reports the replies that are new in the harness's session log. The output stream has usage
 * only as a total at the very end, but the log gets each reply with its usage before that reply's calls run.
 */
export function followReplies(session: Session): () => Promise<void> {
  const root = join(session.home, ".gemini/tmp");
  const offsets = new Map<string, number>();
  const seen = new Set<string>();

  async function readNew(): Promise<void> {
    const replies: z.infer<typeof replySchema>[] = [];
    for (const file of await readdir(root, { recursive: true })) {
      if (!/chats\/[^/]+\.jsonl$/.test(file)) continue;
      const start = offsets.get(file) ?? 0;
      const added = await buffer(createReadStream(join(root, file), { start }));
      // The last line may be only half written.
      const whole = added.subarray(0, added.lastIndexOf("\n") + 1);
      offsets.set(file, start + whole.length);
      for (const line of whole.toString().split("\n").filter(Boolean)) {
        const reply = replySchema.safeParse(JSON.parse(line)).data;
        if (!reply || seen.has(reply.id)) continue;
        seen.add(reply.id);
        replies.push(reply);
      }
    }

    // A reply that is no answer is recorded without its text.
    const last = replies.at(-1);
    if (last && isNoAnswer(await lastFinishReason(session))) last.content = "";
    for (const reply of replies) report(reply);
  }

  function report(reply: z.infer<typeof replySchema>): void {
    const { input = 0, output = 0, cached = 0, thoughts = 0, tool = 0 } = reply.tokens ?? {};
    const { content } = reply;
    const text =
      typeof content === "string" ? content : content.map((part) => (part.thought ? "" : part.text)).join("");
    const usage = { inputTokens: input + tool, outputTokens: output + thoughts };
    session.replied(reply.model, { ...usage, cachedInputTokens: cached, reasoningTokens: thoughts }, text);
  }

  // Reads take turns, so that replies are reported once and in order.
  let reading = Promise.resolve();
  return () => {
    reading = reading.then(readNew);
    return reading;
  };
}
