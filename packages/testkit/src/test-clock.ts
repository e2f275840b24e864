import { type Clock, durationSchema, ReinsError } from "@reins/core";

/** A clock that stands still until a test moves it. */
export interface TestClock extends Clock {
  /** By milliseconds, or by a duration such as "3d". */
  advance(duration: number | string): void;
  /** To a time such as a suspended run's `until`. One that has passed changes nothing. */
  advanceTo(time: number | string | Date): void;
}

/** For the host's `clock` option. It starts at the present by default. */
export function testClock(start: number | string | Date = Date.now()): TestClock {
  let now = timeOf(start);
  const timers = new Set<{ time: number; callback(): void }>();

  function fireDueTimers(): void {
    const due = [...timers].filter(({ time }) => time <= now).sort((a, b) => a.time - b.time);
    // One's callback may cancel the next.
    for (const timer of due) if (timers.delete(timer)) timer.callback();
  }

  function advanceTo(time: number | string | Date): void {
    now = Math.max(now, timeOf(time));
    fireDueTimers();
  }

  return {
    now: () => now,
    at(time, callback) {
      const timer = { time, callback };
      timers.add(timer);
      if (time <= now) queueMicrotask(fireDueTimers);
      return () => void timers.delete(timer);
    },
    advanceTo,
    advance(duration) {
      const ms = durationSchema.safeParse(duration).data;
      if (ms === undefined)
        throw new ReinsError("INVALID_INPUT", `"${duration}" is not a duration, such as 90s or 3d.`);
      advanceTo(now + Math.round(ms));
    },
  };
}

function timeOf(time: number | string | Date): number {
  const ms = new Date(time).getTime();
  if (Number.isNaN(ms)) throw new ReinsError("INVALID_INPUT", `"${time}" is not a time.`);
  return ms;
}
