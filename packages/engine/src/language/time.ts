// Reads the durations, times and signal names of waits. Whatever could mean two things is refused.
import { durationSchema, type Json, maxWaitMs, ReinsError } from "@reins/core";

/** A `wait` step's fields with their placeholders filled, or what a program gave `sleep` or `waitFor`. */
export type WaitFields = Partial<Record<"for" | "until" | "signal" | "timeout", Json>>;

/** A wait ends at `until`, after `afterMs`, or with neither only by its signal. */
export interface WaitRequest {
  signal?: string;
  afterMs?: number;
  until?: number;
}

const isoTime = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)?$/i;

function invalid(value: unknown, fault: string, hint: string): ReinsError {
  const shown = JSON.stringify(value ?? null);
  const cut = shown.length > 80 ? `${shown.slice(0, 80)}…` : shown;
  return new ReinsError("INVALID_INPUT", `${cut} ${fault}.`, { hint });
}

/** In whole milliseconds. */
export function parseDuration(value: Json | undefined): number {
  const text = typeof value === "string" ? value.trim() : undefined;
  const ms = durationSchema.safeParse(text ?? value).data;
  if (ms !== undefined && ms <= maxWaitMs) return Math.round(ms);
  if (ms !== undefined) throw invalid(value, "is too long a wait", "The longest is 3650d.");

  const [, amount, unit] = /^(\d{1,15}(?:\.\d{1,15})?) ?([a-z]*)$/i.exec(text ?? "") ?? [];
  if (unit === "") throw invalid(value, "has no unit", `Write ${amount}s, ${amount}m, ${amount}h or ${amount}d.`);
  if (unit === "M") throw invalid(value, "could be minutes or months", `Write ${amount}m, or a number of days.`);
  if (/^(mo|y)/i.test(unit ?? "")) {
    throw invalid(value, "has no fixed length", "Write a number of days, such as 30d, or wait `until` a time.");
  }
  throw invalid(value, "is not a duration", "Write one number and one of ms, s, m, h and d, such as 90m or 14d.");
}

export function parseTime(value: Json | undefined): number {
  const example = "Write a time such as 2030-01-31T09:00:00+01:00, or with Z for UTC.";
  const text = typeof value === "string" ? value.trim().toUpperCase() : "";
  if (/^\d{4}-\d\d-\d\d$/.test(text)) throw invalid(value, "has no time of day and no offset", example);
  const [, date, time, seconds = ":00", offset] = isoTime.exec(text) ?? [];
  if (date === undefined) throw invalid(value, "is not an ISO time", example);
  if (offset === undefined) throw invalid(value, "has no offset, so it would depend on the machine", example);

  const ms = Date.parse(`${date}T${time}${seconds}${offset}`);
  // `Date` takes 30 February for a day in March.
  const isInCalendar = new Date(`${date}T${time}Z`).toJSON()?.startsWith(`${date}T${time}`);
  if (Number.isNaN(ms) || !isInCalendar) throw invalid(value, "is not a time that exists", example);
  return ms;
}

export function parseSignalName(value: Json | undefined): string {
  if (typeof value === "string" && /^[A-Za-z0-9][\w.:-]{0,199}$/.test(value)) return value;
  const hint = "Use up to 200 letters, digits and `_.:-`, starting with a letter or a digit.";
  throw invalid(value, "cannot be a signal's name", hint);
}

/** Throws unless the fields that are given belong together. */
export function checkWaitFields(fields: WaitFields): void {
  const given = (["for", "until", "signal"] as const).filter((name) => fields[name] !== undefined);
  if (given.length !== 1) {
    const hint = given.includes("signal") ? "To limit the wait for a signal, use `timeout`." : undefined;
    throw new ReinsError("INVALID_INPUT", "A wait needs exactly one of `for`, `until` and `signal`.", { hint });
  }
  if (fields.timeout !== undefined && fields.signal === undefined) {
    throw new ReinsError("INVALID_INPUT", "Only a wait for a `signal` has a `timeout`.");
  }
}

export function parseWait(fields: WaitFields): WaitRequest {
  checkWaitFields(fields);
  if (fields.for !== undefined) return { afterMs: parseDuration(fields.for) };
  if (fields.until !== undefined) return { until: parseTime(fields.until) };
  const afterMs = fields.timeout === undefined ? undefined : parseDuration(fields.timeout);
  return { signal: parseSignalName(fields.signal), afterMs };
}
