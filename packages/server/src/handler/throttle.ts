// Limits on what each caller does in this process.
import { CallerError } from "./errors.ts";

const minuteMs = 60_000;

function tooMany(message: string, afterMs: number): CallerError {
  return new CallerError("TOO_MANY_REQUESTS", message, { retry: { afterMs } });
}

/** Gives a function that counts one use by a caller, and throws past `limit` in the minute since their first. */
export function perMinute(limit: number, what: string): (caller: string) => void {
  /** Oldest first, so that those that have ended are at the front. */
  const windows = new Map<string, { endsAt: number; used: number }>();

  return (caller) => {
    const now = performance.now();
    for (const [key, { endsAt }] of windows) {
      if (endsAt > now) break;
      windows.delete(key);
    }
    const window = windows.get(caller) ?? { endsAt: now + minuteMs, used: 0 };
    windows.set(caller, window);
    if (window.used >= limit) throw tooMany(`The limit is ${limit} ${what} a minute.`, window.endsAt - now);
    window.used++;
  };
}

/** Gives a function that takes one of a caller's `limit` places. That gives the function that frees it. */
export function atOnce(limit: number, what: string): (caller: string) => () => void {
  const taken = new Map<string, number>();

  return (caller) => {
    const count = taken.get(caller) ?? 0;
    if (count >= limit) throw tooMany(`The limit is ${limit} ${what} at once.`, 1000);
    taken.set(caller, count + 1);
    return () => {
      const left = (taken.get(caller) ?? 0) - 1;
      if (left > 0) taken.set(caller, left);
      else taken.delete(caller);
    };
  };
}
