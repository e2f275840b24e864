import type { Clock, Wake } from "@reins/core";
import type { Ledger } from "../journal/ledger.ts";
import type { Inbox } from "./inbox.ts";
import { unlessAborted } from "./timing.ts";

/** What would end a wait that has suspended its branch. */
interface Awaited {
  key?: string;
  at?: number;
}

/**
 * Knows what would let an attempt's suspended branches go on. It is told only of the waits that the attempt reached, so
 * a run is never woken for an answer that it could not get to.
 */
export interface Alarm {
  /** `owner` is the key of the step or call that waits. */
  set(owner: string, awaited: Awaited): void;
  /** Before the attempt goes through the run again. */
  clear(): void;
  wake(): Wake;
  /** Whether one of those waits could end now. */
  isRinging(): boolean;
  /** Resolves at `time`, or earlier if the alarm rings: the branch that it rings for goes on only once all have stopped. */
  sleepUntil(time: number, signal: AbortSignal): Promise<void>;
}

export function createAlarm(clock: Clock, inbox: Inbox, ledger: Ledger): Alarm {
  const suspended = new Map<string, Awaited>();
  const sleepers = new Set<() => void>();
  let cancelTimer: (() => void) | undefined;

  function wake(): Wake {
    const keys = new Set<string>();
    let earliest = Infinity;
    for (const [owner, { key, at = Infinity }] of suspended) {
      const isWithdrawn = !ledger.pending.has(owner) && !ledger.waits.has(owner);
      if (isWithdrawn) continue;
      if (key !== undefined) keys.add(key);
      earliest = Math.min(earliest, at);
    }
    return { ...(earliest < Infinity && { at: earliest }), keys: [...keys] };
  }

  function isRinging({ at = Infinity, keys } = wake()): boolean {
    return at <= clock.now() || keys.some(inbox.has);
  }

  function watch(): void {
    cancelTimer?.();
    cancelTimer = undefined;
    if (sleepers.size === 0) return;
    const next = wake();
    if (isRinging(next)) for (const rouse of sleepers) rouse();
    else if (next.at !== undefined) cancelTimer = clock.at(next.at, watch);
  }
  inbox.onChange(watch);

  return {
    wake,
    isRinging,
    clear: () => suspended.clear(),
    set(owner, awaited) {
      suspended.set(owner, awaited);
      watch();
    },
    async sleepUntil(time, signal) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const cancel = clock.at(time, resolve);
      sleepers.add(resolve);
      watch();
      try {
        await unlessAborted(signal, promise);
      } finally {
        cancel();
        sleepers.delete(resolve);
        if (sleepers.size === 0) watch();
      }
    },
  };
}
