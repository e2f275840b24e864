import type { Limiter } from "../context/limiter.ts";

/** A harness's share of the run's limit on model calls. Its requests cannot be seen, so the whole harness counts as one. */
export interface ConcurrencySlot {
  /** Waits until a slot is free, or the signal aborts. */
  acquire(): Promise<void>;
  /** Frees this slot while `work` runs. A delegate needs a slot too, and would deadlock if its parent kept the last one. */
  releaseDuring<Value>(work: () => Promise<Value>): Promise<Value>;
  /** Frees the slot for good. */
  close(): void;
}

export function createSlot(limiter: Limiter, signal: AbortSignal): ConcurrencySlot {
  let held: { granted: PromiseWithResolvers<void>; released: PromiseWithResolvers<void> } | undefined;
  let releases = 0;
  let closed = signal.aborted;

  function release(): void {
    held?.granted.resolve();
    held?.released.resolve();
    held = undefined;
  }

  async function acquire(): Promise<void> {
    if (closed || releases > 0) return;
    if (held) return held.granted.promise;
    const granted = Promise.withResolvers<void>();
    const released = Promise.withResolvers<void>();
    held = { granted, released };
    void limiter(() => {
      granted.resolve();
      return released.promise;
    });
    await granted.promise;
  }

  function close(): void {
    closed = true;
    release();
  }

  signal.addEventListener("abort", close, { once: true });
  return {
    acquire,
    close,
    async releaseDuring(work) {
      releases++;
      release();
      const value = await work().finally(() => releases--);
      await acquire();
      return value;
    },
  };
}
