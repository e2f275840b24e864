import { createHash } from "node:crypto";
import type { Client } from "pg";
import type { Server } from "./server.ts";

const reconnectMs = 500;
/** A connection that only listens would never notice that its peer has silently gone. */
const probeMs = 15_000;

export interface Listener {
  watch(runId: string, changed: () => void): () => void;
  close(): Promise<void>;
}

/** Safe to put in a statement, whatever the id. */
export function channelOf(runId: string): string {
  return `reins_${createHash("sha256").update(runId).digest("hex").slice(0, 32)}`;
}

/** Keeps one connection for as long as anyone watches. */
export function lazyListener(server: Server): Listener {
  const watchers = new Map<string, Set<() => void>>();
  let serving: Promise<void> | undefined;
  let wake = (): void => {};

  function announce(channel: string): void {
    const group = watchers.get(channel);
    for (const changed of group ?? []) queueMicrotask(() => group?.has(changed) && changed());
  }

  function rest(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => wake(), ms);
      wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Keeps the connection's channels equal to the watched ones, until there are none or it breaks. */
  async function follow(client: Client): Promise<void> {
    const heard = new Set<string>();
    let broken = false;
    client.on("notification", ({ channel }) => announce(channel));
    client.on("error", () => {
      broken = true;
      wake();
    });
    await client.connect();
    while (watchers.size > 0 && !broken) {
      const added = [...watchers.keys()].filter((channel) => !heard.has(channel));
      const dropped = [...heard].filter((channel) => !watchers.has(channel));
      const statements = [
        ...added.map((channel) => `LISTEN ${channel}`),
        ...dropped.map((channel) => `UNLISTEN ${channel}`),
      ];
      if (statements.length === 0) await rest(probeMs);
      await client.query(statements.join(";"));
      for (const channel of dropped) heard.delete(channel);
      for (const channel of added) {
        heard.add(channel);
        // Anything may have happened while nobody listened.
        announce(channel);
      }
    }
  }

  async function serve(): Promise<void> {
    const { Client } = await import("pg");
    while (watchers.size > 0) {
      let client: Client | undefined;
      try {
        client = new Client(server.config);
        await follow(client);
      } catch {
        // Until listening works again, watchers poll, and their own reads report what is wrong.
        for (const channel of watchers.keys()) announce(channel);
      }
      await client?.end();
      if (watchers.size > 0) await rest(reconnectMs);
    }
    serving = undefined;
  }

  return {
    watch(runId, changed) {
      const channel = channelOf(runId);
      const group = watchers.get(channel) ?? new Set();
      const watcher = (): void => changed();
      watchers.set(channel, group.add(watcher));
      serving ??= serve();
      wake();
      return () => {
        if (group.delete(watcher) && group.size === 0) watchers.delete(channel);
        wake();
      };
    },
    async close() {
      for (const group of watchers.values()) group.clear();
      watchers.clear();
      wake();
      await serving;
    },
  };
}
