import { setMaxListeners } from "node:events";

const reactions = new WeakMap<AbortSignal, Set<() => void>>();

/** Returns how to stop. Node walks a signal's listeners to add one, so thousands of calls in flight share a single one. */
function onAbort(signal: AbortSignal, react: () => void): () => void {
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
    work.then(resolve, reject).finally(onAbort(signal, abort));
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

/** Many steps listen to one signal, which is no leak. */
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

/** Runs `work` under a signal that also aborts at a deadline. */
export async function withDeadline<Value>(
  outer: AbortSignal,
  deadline: Deadline,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  outer.throwIfAborted();
  const inner = sharedController();
  const timers = [setTimeout(() => inner.abort(deadline.error()), deadline.ms)];
  const follow = (): void => {
    const grace = deadline.grace?.(outer.reason) ?? 0;
    if (grace > 0) timers.push(setTimeout(() => inner.abort(outer.reason), grace));
    else inner.abort(outer.reason);
  };
  const unfollow = onAbort(outer, follow);
  try {
    return await work(inner.signal);
  } finally {
    unfollow();
    for (const timer of timers) clearTimeout(timer);
  }
}

/** Doubles with each try, from 1, up to 30 seconds or the first delay if that is longer. */
export function backoff(firstMs: number, attempt: number): number {
  return Math.min(firstMs * 2 ** (attempt - 1), Math.max(firstMs, 30_000));
}
