import { setMaxListeners } from "node:events";

const reactions = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `react` on abort, and returns a function that unsubscribes. All callers share one listener, because Node scans
 * a signal's listeners each time that one is added.
 */
export function onAbort(signal: AbortSignal, react: () => void): () => void {
  const all = reactions.get(signal) ?? new Set();
  if (!reactions.has(signal)) {
    reactions.set(signal, all);
    signal.addEventListener(
      "abort",
      () => {
        for (const each of all) each();
      },
      { once: true },
    );
  }
  all.add(react);
  return () => all.delete(react);
}

/** Rejects with the signal's reason as soon as it aborts, even if `work` ignores it. */
export function unlessAborted<Value>(signal: AbortSignal, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    const stop = onAbort(signal, abort);
    work.then(
      (value) => {
        stop();
        resolve(value);
      },
      (error) => {
        stop();
        reject(error);
      },
    );
  });
}

export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  try {
    await unlessAborted(signal, new Promise((resolve) => (timer = setTimeout(resolve, ms))));
  } finally {
    clearTimeout(timer);
  }
}

/** An `AbortController` without Node's warning about many listeners: many steps listen to one signal. */
export function sharedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

interface Deadline {
  ms: number;
  error(): unknown;
  /** How long the work may go on after the outer signal aborts for this reason. */
  grace?(reason: unknown): number;
}

/** Stops a deadline's clock for as long as a wait lasts. */
export type Pause = <Value>(wait: () => Promise<Value>) => Promise<Value>;

/** Runs `work` under a signal that also aborts at a deadline. */
export async function withDeadline<Value>(
  outer: AbortSignal,
  deadline: Deadline,
  work: (signal: AbortSignal, pause: Pause) => Promise<Value>,
): Promise<Value> {
  outer.throwIfAborted();
  const inner = sharedController();
  const expire = (): void => inner.abort(deadline.error());
  const timers = [setTimeout(expire, deadline.ms)];
  let leftMs = deadline.ms;
  let since = performance.now();
  let pauses = 0;
  let finished = false;
  const pause: Pause = async (wait) => {
    if (pauses++ === 0) {
      clearTimeout(timers[0]);
      leftMs -= performance.now() - since;
    }
    try {
      return await wait();
    } finally {
      since = performance.now();
      if (--pauses === 0 && !finished) timers[0] = setTimeout(expire, Math.max(0, leftMs));
    }
  };
  const follow = (): void => {
    const grace = deadline.grace?.(outer.reason) ?? 0;
    if (grace > 0) timers.push(setTimeout(() => inner.abort(outer.reason), grace));
    else inner.abort(outer.reason);
  };
  const unfollow = onAbort(outer, follow);
  try {
    return await work(inner.signal, pause);
  } finally {
    finished = true;
    unfollow();
    for (const timer of timers) clearTimeout(timer);
  }
}

/** Doubles with each try, from 1, up to 30 seconds or the first delay if that is longer. */
export function backoff(firstMs: number, attempt: number): number {
  return Math.min(firstMs * 2 ** (attempt - 1), Math.max(firstMs, 30_000));
}
