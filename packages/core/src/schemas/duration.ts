import { z } from "zod";

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const written = /^(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)$/;
const advice = "Write a number of milliseconds, or a duration such as 30s, 5m, 2h or 7d.";

export const durationSchema = z
  .union([z.number().nonnegative(), z.string().regex(written, advice)], advice)
  .transform((value): number => {
    if (typeof value === "number") return value;
    const [, amount, unit = ""] = written.exec(value) ?? [];
    return Number(amount) * (unitMs[unit] ?? 1);
  });

/** A duration for a timer. It is bounded, since a timer of 0, or of more than about 24 days, fires at once. */
export const waitSchema = durationSchema.refine(
  (ms) => ms >= 1 && ms <= 14 * 24 * 60 * 60 * 1000,
  "Give a duration from 1ms to 14d.",
);

/** Bounded, because a timer past 2^31 ms fires at once. */
export const timeoutSchema = z
  .int()
  .positive()
  .max(2 ** 31 - 1);

/** The longest that a run waits for a duration: ten years. */
export const maxWaitMs = 3650 * 24 * 60 * 60 * 1000;
