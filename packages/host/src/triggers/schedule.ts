import { messageOf, ReinsError } from "@reins/core";
import { Cron } from "croner";

/** Times are milliseconds since 1970. */
export interface Schedule {
  /** The first firing after this time, if there is one. */
  after(time: number): number | undefined;
  /** The last firing after `from` and no later than `to`. */
  latestBetween(from: number, to: number): number | undefined;
}

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

export function parseSchedule(pattern: string, timezone = "UTC"): Schedule {
  const cron = parseCron(pattern, timezone);
  const after = (time: number): number | undefined => cron.nextRun(new Date(time))?.getTime();

  // By halving, since a daemon that was down for a year may have missed millions.
  function latestBetween(from: number, to: number): number | undefined {
    let latest: number | undefined;
    let low = from;
    let high = to;
    for (let probe = from; low < high; probe = Math.floor((low + high) / 2)) {
      const next = after(probe);
      if (next !== undefined && next <= to) {
        latest = next;
        low = next;
      } else {
        high = probe;
      }
    }
    return latest;
  }
  return { after, latestBetween };
}

function parseCron(pattern: string, timezone: string): Cron {
  const hint = 'Write minute, hour, day, month and weekday, as in "0 3 * * *". A sixth field in front is seconds.';
  // Croner would take text with a colon for one date.
  if (pattern.includes(":")) throw new ReinsError("INVALID_INPUT", "This is not a cron pattern.", { hint });
  try {
    // By default, `30 2,14 * * *` would fire twice on the night when the clocks go back.
    return new Cron(pattern, { timezone, mode: "5-or-6-parts", fixedTimeRule: "no-wildcard" });
  } catch (error) {
    const reason = messageOf(error).replace(/^CronPattern: /, "");
    throw new ReinsError("INVALID_INPUT", `This is not a cron pattern: ${reason}`, { hint });
  }
}
