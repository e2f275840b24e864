// What one daemon tells the next about a run, in the run's inbox.
import type { Store, StoredRun } from "@reins/core";
import { storedEvents } from "@reins/engine";
import { backoffMs } from "./backoff.ts";

const handedBackPrefix = "handed-back:";
const crashPrefix = "crash:";
const crashWindowMs = 60 * 60_000;
const crashesWithoutDelay = 10;

/** Says that the run's present attempt is interrupted because a daemon stops, and not because a person wants it to. */
export async function noteHandedBack(store: Store, runId: string): Promise<void> {
  const run = await store.get(runId);
  if (run) await store.post(runId, handedBackPrefix + run.length, "{}");
}

export async function wasHandedBack(store: Store, runId: string): Promise<boolean> {
  const keys = [...(await store.inbox(runId)).keys()].filter((key) => key.startsWith(handedBackPrefix));
  if (keys.length === 0) return false;

  const position = Math.max(...keys.map((key) => Number(key.slice(handedBackPrefix.length))));
  // The record at that position may be the start of the very attempt that was handed back.
  let endings = 0;
  for await (const { type } of storedEvents(store, runId, { position: position - 1 })) {
    if (type === "run.suspended" || type === "run.failed") endings++;
    if (type === "run.resumed" && endings > 0) return false;
  }
  return true;
}

/**
 * Counts the death of a run's process, and gives how long the run must still rest. It may be what kills each daemon
 * that takes it, and the other runs need time to finish.
 */
export async function restAfterCrash(store: Store, { id, lease }: StoredRun): Promise<number> {
  if (!lease) return 0;
  const now = Date.now();
  await store.post(id, crashPrefix + lease.fence, String(now));
  const notes = [...(await store.inbox(id))].filter(([key]) => key.startsWith(crashPrefix));
  const recent = notes.map(([, time]) => Number(time)).filter((time) => time > now - crashWindowMs);
  if (recent.length <= crashesWithoutDelay) return 0;
  return Math.max(...recent) + backoffMs(recent.length - crashesWithoutDelay) - now;
}
