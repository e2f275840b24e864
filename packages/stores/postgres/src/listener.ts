import { createHash } from "node:crypto";
import type { Client } from "pg";
import type { Server } from "./server.ts";

const reconnectMs = 500;
/** A connection that only listens would never notice that its peer has silently gone. */
const probeMs = 15_000;
/** Each call makes a watcher read, and a run watches itself. So a run of quick steps is announced only this often. */
const quietMs = 25;

export interface Listener {
  watch(runId: string, changed: () => void): () => void;
  close(): Promise<void>;
}

/** The run's channel for LISTEN and NOTIFY. It is a digest, so it is safe in a statement whatever the id. */
export function channelOf(runId: string): string {
  return `reins_${createHash("sha256").update(runId).digest("hex").slice(0, 32)}`;
}

/** Tells watchers of a run's changes, by LISTEN. It keeps one connection, for as long as anyone watches. */
export function lazyListener(server: Server): Listener {
  const watchers = new Map<string, Set<() => void>>();
  /** The channels that were announced just now, and whether each has changed again since. */
  const announced = new Map<string, boolean>();
  let serving: Promise<void> | undefined;
  let wake = (): void => {};

  function notifyWatchers(channel: string): void {
    const group = watchers.get(channel);
    for (const changed of group ?? []) queueMicrotask(() => group?.has(changed) && changed());
  }

  function announce(channel: string): void {
    if (announced.size === 0) setTimeout(endQuiet, quietMs).unref();
    const isRepeat = announced.has(channel);
    announced.set(channel, isRepeat);
    if (!isRepeat) notifyWatchers(channel);
  }

  function endQuiet(): void {
    const channels = [...announced];
    announced.clear();
    for (const [channel, hasChanged] of channels) if (hasChanged) announce(channel);
  }

  /** Waits for `ms`, or until `wake` is called. */
  function sleepUnlessWoken(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => wake(), ms);
      wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Keeps the connection's channels equal to the watched ones, until there are none or it breaks. */
  async function syncSubscriptions(client: Client): Promise<void> {
    const subscribed = new Set<string>();
    let broken = false;
    client.on("notification", ({ channel }) => announce(channel));
    client.on("error", () => {
      broken = true;
      wake();
    });
    await client.connect();
    while (watchers.size > 0 && !broken) {
      const added = [...watchers.keys()].filter((channel) => !subscribed.has(channel));
      const dropped = [...subscribed].filter((channel) => !watchers.has(channel));
      const statements = [
        ...added.map((channel) => `LISTEN ${channel}`),
        ...dropped.map((channel) => `UNLISTEN ${channel}`),
      ];
      if (statements.length === 0) await sleepUnlessWoken(probeMs);
      await client.query(statements.join(";"));
      for (const channel of dropped) subscribed.delete(channel);
      for (const channel of added) {
        subscribed.add(channel);
        // Anything may have happened while nobody listened.
        notifyWatchers(channel);
      }
    }
  }

  async function serve(): Promise<void> {
    const { Client } = await import("pg");
    while (watchers.size > 0) {
      let client: Client | undefined;
      try {
        client = new Client(server.config);
        await syncSubscriptions(client);
      } catch {
        // Until listening works again, watchers poll, and their own reads report what is wrong.
        for (const channel of watchers.keys()) notifyWatchers(channel);
      }
      await client?.end();
      if (watchers.size > 0) await sleepUnlessWoken(reconnectMs);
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
