import type { Limiter } from "../run/limiter.ts";

/** A harness's place among a run's model calls. The engine cannot see its requests, so the whole harness counts as one. */
export interface Seat {
  /** Waits for a place, or for the signal. */
  take(): Promise<void>;
  /** Lends the place out during `work`, which may need one itself, and waits to have it back. */
  away<Value>(work: () => Promise<Value>): Promise<Value>;
  /** Gives it up for good. */
  close(): void;
}

export function createSeat(limiter: Limiter, signal: AbortSignal): Seat {
  let held: { granted: PromiseWithResolvers<void>; left: PromiseWithResolvers<void> } | undefined;
  let absences = 0;
  let closed = signal.aborted;

  function leave(): void {
    held?.granted.resolve();
    held?.left.resolve();
    held = undefined;
  }

  async function take(): Promise<void> {
    if (closed || absences > 0) return;
    if (held) return held.granted.promise;
    const [granted, left] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    held = { granted, left };
    void limiter(() => {
      granted.resolve();
      return left.promise;
    });
    await granted.promise;
  }

  function close(): void {
    closed = true;
    leave();
  }

  signal.addEventListener("abort", close, { once: true });
  return {
    take,
    close,
    async away(work) {
      absences++;
      leave();
      const value = await work().finally(() => absences--);
      await take();
      return value;
    },
  };
}
