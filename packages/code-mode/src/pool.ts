import type { Thread } from "./thread.ts";

/** A program, as the pool sees it. */
export interface PoolClient {
  /** When it began to wait for a delivery. Undefined while it is running. */
  waitingSince(): number | undefined;
  grant(thread: Thread): void;
  refuse(error: unknown): void;
  /** Tells the program that its thread was given to another. */
  evict(): void;
}

export interface Pool {
  /** Leads to `grant` or `refuse`, at once if a thread is free. */
  request(client: PoolClient): void;
  /** Takes back the client's thread, or its place in the queue. */
  release(client: PoolClient): void;
  close(): Promise<void>;
}

const maxThreads = 16;
const maxIdleThreads = 4;
/** A program that has waited this long is waiting for a slow call, so replaying it adds little to its time. */
const evictAfterMs = 250;

/**
 * A thread for each program, up to a bound. Past the bound, a waiting program loses its thread and is replayed later.
 * Otherwise programs that wait for delegates could starve the delegates' own programs for ever.
 */
export function threadPool(start: () => Thread): Pool {
  const leases = new Map<PoolClient, Thread>();
  const queue = new Set<PoolClient>();
  let idle: Thread[] = [];
  let retryTimer: NodeJS.Timeout | undefined;

  function takeBackThread(client: PoolClient): void {
    const thread = leases.get(client);
    leases.delete(client);
    if (thread) idle.push(thread);
  }

  function evictLongestWaiting(): boolean {
    const since = (client: PoolClient): number => client.waitingSince() ?? Infinity;
    const longest = [...leases.keys()].reduce((a, b) => (since(b) < since(a) ? b : a));
    if (performance.now() - since(longest) < evictAfterMs) return false;
    longest.evict();
    takeBackThread(longest);
    return true;
  }

  function assignThreads(): void {
    clearTimeout(retryTimer);
    for (const client of queue) {
      if (leases.size >= maxThreads && !evictLongestWaiting()) {
        retryTimer = setTimeout(assignThreads, evictAfterMs / 5);
        break;
      }
      queue.delete(client);
      idle = idle.filter((thread) => thread.alive());
      try {
        const thread = idle.pop() ?? start();
        leases.set(client, thread);
        client.grant(thread);
      } catch (error) {
        client.refuse(error);
      }
    }
    for (const thread of idle.splice(maxIdleThreads)) void thread.end();
  }

  return {
    request(client) {
      queue.add(client);
      assignThreads();
    },
    release(client) {
      queue.delete(client);
      takeBackThread(client);
      assignThreads();
    },
    async close() {
      await Promise.all(idle.splice(0).map((thread) => thread.end()));
    },
  };
}
