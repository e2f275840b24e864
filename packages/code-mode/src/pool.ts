import type { Thread } from "./thread.ts";

/** A program, as the pool sees it. */
export interface Tenant {
  /** When it began to wait for a delivery. Nothing while it is running. */
  waitingSince(): number | undefined;
  grant(thread: Thread): void;
  refuse(error: unknown): void;
  /** Its thread has gone to another program. */
  evict(): void;
}

export interface Pool {
  /** Leads to `grant` or `refuse`, at once if a thread is free. */
  request(tenant: Tenant): void;
  /** Takes back its thread, or its place in the queue. */
  release(tenant: Tenant): void;
  close(): Promise<void>;
}

const mostThreads = 16;
const mostWarm = 4;
/** A program that has waited this long is on a slow call, beside which a replay costs little. */
const evictAfterMs = 250;

/**
 * A thread for each program, up to a bound. Past it, a waiting program gives its thread up and is replayed later;
 * if it kept it, programs that wait for delegates could starve the delegates' own programs for ever.
 */
export function threadPool(start: () => Thread): Pool {
  const leases = new Map<Tenant, Thread>();
  const queue = new Set<Tenant>();
  let warm: Thread[] = [];
  let retry: NodeJS.Timeout | undefined;

  function vacate(tenant: Tenant): void {
    const thread = leases.get(tenant);
    leases.delete(tenant);
    if (thread) warm.push(thread);
  }

  function evictLongestWaiting(): boolean {
    const since = (tenant: Tenant): number => tenant.waitingSince() ?? Infinity;
    const longest = [...leases.keys()].reduce((a, b) => (since(b) < since(a) ? b : a));
    if (performance.now() - since(longest) < evictAfterMs) return false;
    longest.evict();
    vacate(longest);
    return true;
  }

  function serve(): void {
    clearTimeout(retry);
    for (const tenant of queue) {
      if (leases.size >= mostThreads && !evictLongestWaiting()) {
        retry = setTimeout(serve, evictAfterMs / 5);
        break;
      }
      queue.delete(tenant);
      warm = warm.filter((thread) => thread.alive());
      try {
        const thread = warm.pop() ?? start();
        leases.set(tenant, thread);
        tenant.grant(thread);
      } catch (error) {
        tenant.refuse(error);
      }
    }
    for (const thread of warm.splice(mostWarm)) void thread.end();
  }

  return {
    request(tenant) {
      queue.add(tenant);
      serve();
    },
    release(tenant) {
      queue.delete(tenant);
      vacate(tenant);
      serve();
    },
    async close() {
      await Promise.all(warm.splice(0).map((thread) => thread.end()));
    },
  };
}
