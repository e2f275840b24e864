import type { Usage } from "@reins/core";
import type { Counts } from "./messages.ts";

export interface Reply {
  text: string;
  usage: Omit<Usage, "totalTokens">;
}

/**
 * Divides what Cursor streams into replies, each with its usage. Cursor gives a reply's usage only after its calls have
 * been answered, so a reply that stops at a call has to be estimated.
 */
export interface ReplyTracker {
  /** The model has streamed some text. */
  text(delta: string): void;
  /** The model has made a tool call. */
  called(input: unknown): void;
  /** A call's result, which the model reads with its next request. */
  returned(text: string): void;
  /** Cursor has ended a reply, and reported its usage. */
  completed(usage: Counts): void;
  /** Records what is left, and gives the final answer. Undefined if the turn ended without one. */
  turnEnded(total: Counts | undefined): string | undefined;
  /** Records what is left when the task stops early. */
  interrupted(): void;
}

interface OpenReply {
  text: string;
  /** The text after its last call. Only that can be a final answer. */
  answer: string;
  callsLength: number;
  resultsLength: number;
}

const charactersPerToken = 4;
const tokenKinds = ["inputTokens", "outputTokens", "cachedInputTokens", "cacheWriteTokens", "reasoningTokens"] as const;

export function trackReplies(promptLength: number, record: (reply: Reply) => void): ReplyTracker {
  let open = newReply();
  /**
   * A reply that did not end in a call, and so is probably the last. It waits for the turn's total, which may exceed
   * the sum.
   */
  let pendingReply: (Reply & { answer: string }) | undefined;
  /** The estimated input of the open reply. */
  let contextTokens = tokensIn(promptLength);
  let hasCalled = false;
  const recorded = { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, reasoningTokens: 0 };

  function emit({ text, usage }: Reply): void {
    for (const key of tokenKinds) recorded[key] += usage[key] ?? 0;
    record({ text, usage });
  }

  function recordPending(): void {
    if (pendingReply) emit(pendingReply);
    pendingReply = undefined;
  }

  function closeReply(reported?: Counts): Reply & { answer: string } {
    const { text, answer, callsLength, resultsLength } = open;
    const estimate = { inputTokens: contextTokens, outputTokens: tokensIn(text.length + callsLength), estimated: true };
    const usage = usageOf(reported) ?? estimate;
    contextTokens = usage.inputTokens + usage.outputTokens + tokensIn(resultsLength);
    open = newReply();
    return { text, answer, usage };
  }

  /** The part of the turn's total that no recorded reply has, if there is one. */
  function remainder(total: Counts | undefined): Reply["usage"] | undefined {
    const rest = usageOf(total);
    if (!rest || rest.inputTokens <= recorded.inputTokens) return undefined;
    for (const key of tokenKinds) {
      const count = rest[key];
      if (count !== undefined) rest[key] = Math.max(0, count - recorded[key]);
    }
    return rest;
  }

  return {
    text(delta) {
      if (!delta) return;
      recordPending();
      open.text += delta;
      open.answer += delta;
    },
    called(input) {
      recordPending();
      hasCalled = true;
      open.callsLength += JSON.stringify(input).length;
      open.answer = "";
    },
    returned(text) {
      open.resultsLength += text.length;
    },
    completed(usage) {
      recordPending();
      const endsInCall = open.callsLength > 0 && !open.answer;
      pendingReply = closeReply(usage);
      if (endsInCall) recordPending();
    },
    turnEnded(total) {
      const rest = remainder(total);
      if (!pendingReply && !open.text && open.callsLength === 0 && !rest) return undefined;
      // As on the native loop, a model may have nothing to add once its calls have done the work.
      const maySayNothing = hasCalled && pendingReply !== undefined;
      const { answer, usage } = pendingReply ?? closeReply();
      pendingReply = undefined;
      const totalCoversIt = rest && (usage.estimated || rest.inputTokens >= usage.inputTokens);
      emit({ text: answer, usage: totalCoversIt ? rest : usage });
      return answer.trim() !== "" || maySayNothing ? answer : undefined;
    },
    interrupted() {
      recordPending();
      // Text that broke off is no reply, and must not enter the transcript.
      if (open.callsLength > 0) emit(closeReply());
    },
  };
}

function newReply(): OpenReply {
  return { text: "", answer: "", callsLength: 0, resultsLength: 0 };
}

function tokensIn(characters: number): number {
  return Math.ceil(characters / charactersPerToken);
}

/** Cursor's input includes what was read from its cache and written to it. No input means that nothing was counted. */
function usageOf(counts: Counts | undefined): Reply["usage"] | undefined {
  if (!counts?.inputTokens) return undefined;
  return {
    inputTokens: counts.inputTokens,
    outputTokens: counts.outputTokens,
    cachedInputTokens: counts.cacheReadTokens,
    cacheWriteTokens: counts.cacheWriteTokens,
    reasoningTokens: counts.reasoningTokens,
  };
}
