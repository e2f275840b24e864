import { type Message, textMessage } from "@reins/core";
import { messageTokens, tokensOf } from "./tokens.ts";

/** What the model sees of a conversation. The journal keeps the whole of it. */
export interface History {
  /** The task's own request, which is never summarised or cut. */
  pinned: ReadonlySet<Message>;
  /** The pinned messages from before `recent`. */
  opening: Message[];
  summary?: Message;
  recent: Message[];
  /** How many messages of the whole conversation come before `recent`. */
  offset: number;
  /** The estimated tokens of everything that is not pinned. */
  tokens: number;
}

const summaryHeading = "Earlier turns were removed to save space. Go on with the task from this summary of them:\n\n";

export function newHistory(messages: Message[], window: number): History {
  // The request is the last run of user messages.
  const end = messages.findLastIndex(({ role }) => role === "user") + 1;
  const start = messages.slice(0, end).findLastIndex(({ role }) => role !== "user") + 1;
  const pinned = new Set(messages.slice(start, end));
  // In a continued conversation, the first message usually says what it is all for.
  const [first] = messages;
  if (first?.role === "user" && messageTokens(first) < window / 8) pinned.add(first);
  return withTokenCount({ pinned, opening: [], recent: messages, offset: 0 });
}

export function withMessages(history: History, messages: Message[]): History {
  return { ...history, recent: history.recent.concat(messages), tokens: history.tokens + tokensOf(messages) };
}

/** Puts a summary in place of the earlier one and the first `count` recent messages. */
export function withSummary({ pinned, opening, recent, offset }: History, count: number, summary: string): History {
  return withTokenCount({
    pinned,
    opening: opening.concat(recent.slice(0, count).filter((message) => pinned.has(message))),
    summary: textMessage("user", summaryHeading + summary),
    recent: recent.slice(count),
    offset: offset + count,
  });
}

export function messagesOf({ opening, summary, recent }: History): Message[] {
  return opening.concat(summary ?? [], recent);
}

export function withTokenCount(history: Omit<History, "tokens">): History {
  const { pinned, summary, recent } = history;
  return { ...history, tokens: tokensOf(recent.filter((message) => !pinned.has(message)).concat(summary ?? [])) };
}
