// Writes that are ready together share one transaction, and so one sync. Each still has its own outcome.
import { setImmediate as nextTurn } from "node:timers/promises";

/** More would save little, and keep both the event loop and other processes waiting for longer. */
const defaultMostShared = 64;

type Transact<Context> = (work: (context: Context) => unknown[], count: number) => Promise<unknown[] | undefined>;

interface Write<Context> {
  work(context: Context): unknown;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

export interface SharedWrites<Context> {
  /** Settles once `work` is durable, or has failed. It may run more than once, so it must change only the database. */
  add<T>(work: (context: Context) => T): Promise<T>;
  /** Resolves once all that was added has an outcome. */
  settled(): Promise<void>;
}

/** If `transact` gives `undefined` without running its work, so does each write. */
export function sharedWrites<Context>(
  transact: Transact<Context>,
  mostShared = defaultMostShared,
): SharedWrites<Context> {
  const waiting: Write<Context>[] = [];
  const unsettled = new Set<Promise<unknown>>();

  async function commit(writes: Write<Context>[]): Promise<void> {
    let hasBegun = false;
    try {
      const values = await transact((context) => {
        hasBegun = true;
        return writes.map((write) => write.work(context));
      }, writes.length);
      for (const [at, write] of writes.entries()) write.resolve(values?.[at]);
    } catch (error) {
      // What keeps a transaction from beginning, such as a lock, is nobody's fault.
      if (!hasBegun || writes.length === 1) {
        for (const write of writes) write.reject(error);
        return;
      }
      // All were rolled back. Halving finds the one at fault, even if it only showed at the commit, as a full disk does.
      const half = writes.length >> 1;
      await commit(writes.slice(0, half));
      await commit(writes.slice(half));
    }
  }

  async function drain(): Promise<void> {
    do {
      await nextTurn();
      // Not awaited, so that writes wait for another process's lock side by side, and not in turn.
      void commit(waiting.splice(0, mostShared));
    } while (waiting.length > 0);
  }

  return {
    add<T>(work: (context: Context) => T): Promise<T> {
      const outcome = new Promise<T>((resolve, reject) => waiting.push({ work, resolve, reject }));
      if (waiting.length === 1) void drain();
      const forget = (): boolean => unsettled.delete(outcome);
      unsettled.add(outcome);
      outcome.then(forget, forget);
      return outcome;
    },
    async settled() {
      await Promise.allSettled(unsettled);
    },
  };
}
