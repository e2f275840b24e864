// A person's messages to a live run. Each takes the next free number in the run's inbox, where the first writer of a key
// wins. That orders them, and settles a race with the run itself, which takes the next number to say that it is closed.
import type { Message, Store } from "@reins/core";

export interface SentMessage {
  id: string;
  message: Message;
  by?: string;
  /** A secret in it was replaced. */
  redacted?: boolean;
}

export interface Mailbox {
  /** In the order in which they were sent. */
  messages: SentMessage[];
  closed: boolean;
}

const closedMark = "closed";

export function messageKey(index: number): string {
  return `message:${index}`;
}

/** The message with this number, if there is one. */
export function messageAt(inbox: Pick<Map<string, string>, "get">, index: number): SentMessage | undefined {
  const text = inbox.get(messageKey(index));
  return text === undefined || text === closedMark ? undefined : JSON.parse(text);
}

export function mailboxOf(inbox: Pick<Map<string, string>, "get">): Mailbox {
  const messages: SentMessage[] = [];
  for (let next = messageAt(inbox, 0); next; next = messageAt(inbox, messages.length)) messages.push(next);
  return { messages, closed: inbox.get(messageKey(messages.length)) === closedMark };
}

/** Refuses all further messages, unless one has arrived since `seen` was read. Says whether the mailbox is now closed. */
export async function closeMailbox(store: Store, runId: string, seen: Mailbox): Promise<boolean> {
  return seen.closed || store.post(runId, messageKey(seen.messages.length), closedMark);
}
