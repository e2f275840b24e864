import { stripVTControlCharacters } from "node:util";
import { retryAfterMs } from "@reins/core";

/** Codex tells a response's headers to its log alone, and only at this level. */
export const headerLogging = "codex_http_client::client=debug";

const minuteMs = 60_000;

/** How long the provider asked Codex to wait, from the message of a usage limit or from the last refusal in its log. */
export function askedWaitMs(message: string, log: string): number | undefined {
  const refusal =
    stripVTControlCharacters(log)
      .split("\n")
      .findLast((line) => /Request completed .*status=(429|5\d\d)/.test(line)) ?? "";
  const headers = [...refusal.matchAll(/"(retry-after(?:-ms)?)": "([^"]*)"/g)].map(([, name, value]) => [name, value]);
  return untilReset(message) ?? retryAfterMs(Object.fromEntries(headers));
}

/** "try again at Dec 28th, 2026 5:28 PM", in local time and with no date if that is today. */
function untilReset(message: string): number | undefined {
  const [, day, year, time] = /try again at (?:(\w+ \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  const reset = Date.parse(`${day ? `${day} ${year}` : new Date().toDateString()} ${time}`);
  // The seconds are left out, so the limit may last to the end of that minute.
  return time && !Number.isNaN(reset) ? Math.max(0, reset + minuteMs - Date.now()) : undefined;
}
