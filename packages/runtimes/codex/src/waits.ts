import { stripVTControlCharacters } from "node:util";
import { durationSchema, retryAfterMs } from "@reins/core";

/** A `RUST_LOG` filter. Codex shows a response's headers only in its log, and only at this level. */
export const headerLogging = "codex_http_client::client=debug";

const minuteMs = 60_000;

/** How long the provider asked Codex to wait, from its message or from the last refusal in its log. */
export function requestedWaitMs(message: string, log: string, timeZone?: string): number | undefined {
  const refusal =
    stripVTControlCharacters(log)
      .split("\n")
      .findLast((line) => /Request completed .*status=(429|5\d\d)/.test(line)) ?? "";
  const headers = [...refusal.matchAll(/"(retry-after(?:-ms)?)": "([^"]*)"/g)].map(([, name, value]) => [name, value]);
  return untilReset(message, timeZone) ?? retryAfterMs(Object.fromEntries(headers)) ?? statedWait(message);
}

/** Reads "try again in 1m20.5s". A rate limit that is met in mid-stream has no header, only these words. */
function statedWait(message: string): number | undefined {
  const duration = /try again in ((?:\d+(?:\.\d+)? ?(?:ms|[smh]))+)/i.exec(message)?.[1]?.toLowerCase();
  const parts = duration?.match(/[\d.]+ ?(?:ms|[smh])/g);
  return parts ? Math.ceil(parts.reduce((sum, part) => sum + durationSchema.parse(part), 0)) : undefined;
}

/** Reads "try again at Dec 28th, 2026 5:28 PM". That is in Codex's time zone, and has no date if it is today. */
function untilReset(message: string, timeZone?: string): number | undefined {
  const [, day, year, time] = /try again at (?:(\w+ \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  if (!time) return undefined;
  const now = nowIn(timeZone);
  // The seconds are left out, so the limit may last to the end of that minute.
  const date = day ? `${day} ${year}` : now.toDateString();
  const wait = Date.parse(`${date} ${time}`) + minuteMs - now.getTime();
  return wait > 0 ? wait : undefined;
}

/** A date whose local time is the time that it is now in `timeZone`. It is an invalid date if the zone is unknown. */
function nowIn(timeZone: string | undefined): Date {
  try {
    return timeZone ? new Date(new Date().toLocaleString("en-US", { timeZone })) : new Date();
  } catch {
    return new Date(Number.NaN);
  }
}
