import type { Clock } from "@reins/core";

/** Node's timers hold 24.8 days at most, and stand still while the machine sleeps, so the time is read again. */
const longestTimerMs = 60_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  at(time, callback) {
    const arm = (): NodeJS.Timeout => setTimeout(check, Math.min(Math.max(0, time - Date.now()), longestTimerMs));
    let timer = arm();
    function check(): void {
      if (Date.now() >= time) callback();
      else timer = arm();
    }
    return () => clearTimeout(timer);
  },
};
