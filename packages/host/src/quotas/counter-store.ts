// Keeps counters in the store's named values, and changes them by compare-and-set.
import { setTimeout as delay } from "node:timers/promises";
import type { Clock } from "@reins/core";
import { sha256 } from "@reins/engine";
import type { ValueStore } from "../setup/values.ts";
import { type Counter, emptyCounter, type Subject, tidy } from "./counter.ts";
import { counterPrefix } from "./keys.ts";

export interface Counters {
  get(subject: Subject): Promise<Counter>;
  /** Without a `tenant`, all. */
  list(tenant?: string): Promise<Counter[]>;
  /** `change` is called again, on a fresh copy, if another process wrote first. Resolves once its work is durable. */
  update<Result>(subject: Subject, change: (counter: Counter) => Result): Promise<Result>;
}

interface Update {
  change(counter: Counter): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const maxBackoffMs = 100;

/** A digest, since a tenant's or a principal's id may be any text. */
export function idOf({ per, tenant, principal }: Subject): string {
  return sha256(JSON.stringify([per, tenant, principal?.id, principal?.actsFor])).slice(0, 32);
}

export function createCounters(store: ValueStore, clock: Clock): Counters {
  /** By key. The updates that come during one write share the next, so a process's runs never compete. */
  const queues = new Map<string, Update[]>();

  async function apply(key: string, subject: Subject, updates: Update[]): Promise<unknown[]> {
    for (let tries = 1; ; tries++) {
      const stored = await store.getValue(key);
      const counter: Counter = stored ? JSON.parse(stored.value) : emptyCounter(subject);
      const results = updates.map(({ change }) => change(counter));
      const value = tidy(counter, clock.now()) ? JSON.stringify(counter) : undefined;
      if (value === stored?.value) return results;

      const isWritten =
        value === undefined
          ? stored && (await store.removeValue(key, stored.version))
          : await store.setValue({ key, tenant: subject.tenant, value }, stored?.version);
      if (isWritten) return results;
      await delay(Math.random() * Math.min(2 ** tries, maxBackoffMs));
    }
  }

  async function drain(key: string, subject: Subject, queue: Update[]): Promise<void> {
    while (queue.length > 0) {
      const updates = queue.splice(0);
      try {
        const results = await apply(key, subject, updates);
        for (const [index, { resolve }] of updates.entries()) resolve(results[index]);
      } catch (error) {
        for (const { reject } of updates) reject(error);
      }
    }
    queues.delete(key);
  }

  return {
    async get(subject) {
      const stored = await store.getValue(counterPrefix + idOf(subject));
      return stored ? JSON.parse(stored.value) : emptyCounter(subject);
    },
    async list(tenant) {
      const values = await store.listValues({ prefix: counterPrefix, tenant });
      return values.map(({ value }) => JSON.parse(value));
    },
    update<Result>(subject: Subject, change: (counter: Counter) => Result) {
      const key = counterPrefix + idOf(subject);
      const { promise, resolve, reject } = Promise.withResolvers<unknown>();
      const queue = queues.get(key) ?? [];
      queue.push({ change, resolve, reject });
      if (!queues.has(key)) {
        queues.set(key, queue);
        void drain(key, subject, queue);
      }
      return promise as Promise<Result>;
    },
  };
}
