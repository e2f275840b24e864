import { type Answer, answerSchema, type Store } from "@reins/core";

export const cancelKey = "cancel";

export function answerKey(approvalId: string): string {
  return `answer:${approvalId}`;
}

/** An attempt's view of the messages that outsiders have left for its run. */
export interface Inbox {
  refresh(): Promise<void>;
  answer(approvalId: string): Answer | undefined;
  has(key: string): boolean;
  get(key: string): string | undefined;
  cancellation(): { by?: string } | undefined;
  /** Calls back after each refresh that found something new. Returns a function that unsubscribes. */
  onChange(listener: () => void): () => void;
}

export function createInbox(store: Store, runId: string): Inbox {
  let messages = new Map<string, string>();
  const listeners = new Set<() => void>();
  const read = (key: string): unknown => JSON.parse(messages.get(key) ?? "null") ?? undefined;
  return {
    async refresh() {
      const latest = await store.inbox(runId);
      if (latest.size <= messages.size) return;
      messages = latest;
      for (const listener of listeners) listener();
    },
    answer: (approvalId) => answerSchema.optional().parse(read(answerKey(approvalId))),
    has: (key) => messages.has(key),
    get: (key) => messages.get(key),
    cancellation: () => read(cancelKey) as { by?: string } | undefined,
    onChange(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
