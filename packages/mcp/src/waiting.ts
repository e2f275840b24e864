import { withTimeLimit } from "@reins/core/internal";

export function abortable<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Its timer also keeps the process alive meanwhile, which a connection's own pipes and sockets do not. */
export function withDeadline<Value>(work: Promise<Value>, ms: number): Promise<Value> {
  return withTimeLimit(work, ms, `no answer within ${ms} ms`);
}

/** Waits for `work` to succeed or fail, but no longer than `ms`. */
export async function waitAtMost(work: Promise<unknown>, ms: number): Promise<void> {
  await withDeadline(work, ms).catch(() => undefined);
}
