import { type Answer, answerSchema, type Json, type Store } from "@reins/core";
import { readIfGrown } from "./inbox-reads.ts";

export const cancelKey = "cancel";

export function answerKey(approvalId: string): string {
  return `answer:${approvalId}`;
}

export const signalPrefix = "signal:";

/** Signals of one name are numbered from 0, so the inbox's first-wins rule puts them in one order. */
export function signalKey(name: string, number: number): string {
  return `${signalPrefix}${name}:${number}`;
}

export interface SentSignal {
  data: Json;
  sentAt: string;
  id?: string;
  by?: string;
}

/** An attempt's view of the messages that outsiders have left for its run. */
export interface Inbox {
  refresh(): Promise<void>;
  answer(approvalId: string): Answer | undefined;
  signal(name: string, number: number): SentSignal | undefined;
  /** It holds all that was posted before this time. */
  readAt(): number;
  has(key: string): boolean;
  get(key: string): string | undefined;
  cancellation(): { by?: string } | undefined;
  /** Calls back after each refresh that found something new. Returns a function that unsubscribes. */
  onChange(listener: () => void): () => void;
}

export function createInbox(store: Store, runId: string, now: () => number = Date.now): Inbox {
  let readAt = 0;
  let messages = new Map<string, string>();
  const listeners = new Set<() => void>();
  const read = (key: string): unknown => JSON.parse(messages.get(key) ?? "null") ?? undefined;
  return {
    async refresh() {
      const startedAt = now();
      const latest = await readIfGrown(store, runId, messages.size);
      readAt = Math.max(readAt, startedAt);
      if (!latest || latest.size <= messages.size) return;
      messages = latest;
      for (const listener of listeners) listener();
    },
    answer: (approvalId) => answerSchema.optional().parse(read(answerKey(approvalId))),
    signal: (name, number) => read(signalKey(name, number)) as SentSignal | undefined,
    readAt: () => readAt,
    has: (key) => messages.has(key),
    get: (key) => messages.get(key),
    cancellation: () => read(cancelKey) as { by?: string } | undefined,
    onChange(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
