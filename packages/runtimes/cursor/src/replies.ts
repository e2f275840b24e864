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
  text(delta: string): void;
  called(input: unknown): void;
  /** A call's result, which the model reads with its next request. */
  returned(text: string): void;
  completed(usage: Counts): void;
  /** Records what is left, and gives the final answer. Nothing if the turn ended without one. */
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
const counted = ["inputTokens", "outputTokens", "cachedInputTokens", "cacheWriteTokens", "reasoningTokens"] as const;

export function trackReplies(promptLength: number, record: (reply: Reply) => void): ReplyTracker {
  let open = newReply();
  /** A reply that does not end in a call is probably the last. It waits for the turn's total, which may be more than the sum. */
  let held: (Reply & { answer: string }) | undefined;
  /** What the model was given for the open reply. */
  let contextTokens = tokensIn(promptLength);
  let hasCalled = false;
  const recorded = { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0, cacheWriteTokens: 0, reasoningTokens: 0 };

  function emit({ text, usage }: Reply): void {
    for (const key of counted) recorded[key] += usage[key] ?? 0;
    record({ text, usage });
  }

  function releaseHeld(): void {
    if (held) emit(held);
    held = undefined;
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
    for (const key of counted) {
      const count = rest[key];
      if (count !== undefined) rest[key] = Math.max(0, count - recorded[key]);
    }
    return rest;
  }

  return {
    text(delta) {
      if (!delta) return;
      releaseHeld();
      open.text += delta;
      open.answer += delta;
    },
    called(input) {
      releaseHeld();
      hasCalled = true;
      open.callsLength += JSON.stringify(input).length;
      open.answer = "";
    },
    returned(text) {
      open.resultsLength += text.length;
    },
    completed(usage) {
      releaseHeld();
      const endsInCall = open.callsLength > 0 && !open.answer;
      held = closeReply(usage);
      if (endsInCall) releaseHeld();
    },
    turnEnded(total) {
      const rest = remainder(total);
      if (!held && !open.text && open.callsLength === 0 && !rest) return undefined;
      // As on the native loop, a model may have nothing to add once its calls have done the work.
      const maySayNothing = hasCalled && held !== undefined;
      const { answer, usage } = held ?? closeReply();
      held = undefined;
      const totalCoversIt = rest && (usage.estimated || rest.inputTokens >= usage.inputTokens);
      emit({ text: answer, usage: totalCoversIt ? rest : usage });
      return answer.trim() !== "" || maySayNothing ? answer : undefined;
    },
    interrupted() {
      releaseHeld();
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
