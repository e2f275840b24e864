import { prevailing } from "../run/halt.ts";
import { onAbort, sharedController, unlessAborted } from "../run/timing.ts";

/** Stands between the engine and a runtime, which must never see the run stop as if it were an error. */
export interface Boundary {
  /** Aborts when the task cannot go on. */
  signal: AbortSignal;
  /** Passes on a value, or an error for which `passes` is true. Any other error stops the task, and never arrives. */
  guard<Value>(work: () => Promise<Value>, passes?: (error: unknown) => boolean): Promise<Value>;
  /** The runtime's result, or what stopped it, once all the work that it began has ended. */
  conclude<Value>(result: Promise<Value>): Promise<Value>;
}

export function createBoundary(outer: AbortSignal): Boundary {
  const stop = sharedController();
  const stops: unknown[] = [];
  const inFlight = new Set<Promise<unknown>>();
  const halt = (error: unknown): void => {
    stops.push(error);
    stop.abort();
  };
  const follow = (): void => halt(outer.reason);
  if (outer.aborted) follow();
  const unfollow = onAbort(outer, follow);

  return {
    signal: stop.signal,
    guard: (work, passes) =>
      new Promise((resolve, reject) => {
        if (stop.signal.aborted) return;
        const running = (async () => work())()
          .then(resolve, (error) => (!outer.aborted && passes?.(error) ? reject(error) : halt(error)))
          .finally(() => inFlight.delete(running));
        inFlight.add(running);
      }),
    async conclude(result) {
      const [settled] = await Promise.allSettled([unlessAborted(stop.signal, result)]);
      // Whatever the runtime left running is ended too, and can begin nothing more.
      if (settled.status === "rejected" || inFlight.size > 0) stop.abort();
      await Promise.all(inFlight);
      unfollow();
      if (stops.length > 0) throw prevailing(stops);
      if (settled.status === "rejected") throw settled.reason;
      return settled.value;
    },
  };
}
