import { hasCode, type Message, type ReplayContext, textOf } from "@reins/core";
import { allowanceOf, type ContextBudget } from "./budget.ts";
import { clipResults, clipText } from "./clip.ts";
import { type History, messagesOf, withSummary, withTokenCount } from "./history.ts";
import { summaryOverhead, summaryRequest, transcriptOf } from "./summary.ts";
import { messageTokens, textTokens } from "./tokens.ts";

/** The share of the allowance that stays word for word. The rest is room to work in before the next summary. */
const keptShare = 0.3;
const maxSummaryTokens = 4000;
/** The heading and framing of a summary, and the least that a cut result takes. */
const framingTokens = 60;
const summaryLabels = ["summary", "summary-2", "summary-3"];

/** Brings the history within its allowance: by summarising old turns, then by cutting the results that are left. */
export async function fitHistory(
  history: History,
  budget: ContextBudget,
  turn: number,
  context: ReplayContext,
): Promise<History> {
  const allowance = allowanceOf(budget);
  if (history.tokens <= allowance) return history;

  const summaryTokens = Math.min(Math.floor(allowance / 4), maxSummaryTokens);
  const planned = countToRemove(history, allowance * keptShare, allowance - summaryTokens - framingTokens);
  // Recorded, because the window may differ in a later attempt, and a recorded summary covers the same
  // messages in each.
  const count = (await context.once(`compaction[${turn}]`, () => history.offset + planned)) - history.offset;
  const removed = history.recent.slice(0, Math.max(count, 0)).filter((message) => !history.pinned.has(message)).length;

  let shorter = history;
  if (removed > 0) {
    const earlier = messagesOf({ ...history, recent: history.recent.slice(0, count) });
    shorter = withSummary(history, count, await summarise(earlier, summaryTokens, budget, turn, context));
  }
  if (shorter.tokens > allowance) {
    shorter = withTokenCount({ ...shorter, recent: clipResults(shorter.recent, shorter.tokens - allowance) });
  }
  if (removed > 0) {
    await context.compacted(turn, {
      messages: removed,
      tokensBefore: budget.fixed + history.tokens,
      tokensAfter: budget.fixed + shorter.tokens,
    });
  }
  return shorter;
}

/**
 * How many of the oldest recent messages to summarise, so that the rest take at most `targetTokens`. A call is never
 * parted from its result. The latest turn stays even if it is larger, provided that cutting its results can bring it
 * within `maxTokens`.
 */
function countToRemove({ recent, pinned }: History, targetTokens: number, maxTokens: number): number {
  let count = recent.length;
  let tokensIfWhole = 0;
  let tokensIfCut = 0;
  for (let index = recent.length - 1; index >= 0; index--) {
    const message = recent[index] as Message;
    const tokens = pinned.has(message) ? 0 : messageTokens(message);
    tokensIfWhole += tokens;
    tokensIfCut += message.role === "tool" ? Math.min(tokens, message.content.length * framingTokens * 2) : tokens;
    if (message.role === "tool") continue;

    const isLatestTurn = count === recent.length;
    if (tokensIfWhole > targetTokens && (!isLatestTurn || tokensIfCut > maxTokens)) break;
    count = index;
  }
  return count;
}

/** Has the model summarise `messages`. If the request is too long, it is tried again with half the transcript. */
async function summarise(
  messages: Message[],
  tokens: number,
  budget: ContextBudget,
  turn: number,
  context: ReplayContext,
): Promise<string> {
  const { window, density, fixed, ceiling } = budget;
  let room = Math.min((window - tokens * 2) / density, fixed + ceiling * 1.5) - summaryOverhead;
  for (const label of summaryLabels) {
    const transcript = transcriptOf(messages, room);
    try {
      const reply = await context.callModel(turn, summaryRequest(transcript, tokens), label);
      const summary = textOf(reply.message).trim();
      if (summary) return clipText(summary, tokens);
      break;
    } catch (error) {
      if (!hasCode(error, "CONTEXT_OVERFLOW")) throw error;
      room = Math.min(room, textTokens(transcript)) / 2;
    }
  }
  // An excerpt serves better than a failed task.
  return transcriptOf(messages, tokens);
}
