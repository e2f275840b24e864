import { z } from "zod";
import { durationSchema, maxWaitMs } from "./duration.ts";

export const quotaSchema = z
  .strictObject({
    per: z.enum(["tenant", "principal", "host"]).describe("Each of these has a counter of its own."),
    period: durationSchema
      .refine((ms) => Number.isInteger(ms) && ms >= 1000 && ms <= maxWaitMs, "Give a period from 1s to 3650d.")
      .optional()
      .describe("How often cost and tokens start again from zero, such as `1d`, which is at midnight UTC."),
    maxCostUsd: z.number().positive().optional().describe("In each period. Every model then needs a `price`."),
    maxTotalTokens: z.int().positive().optional().describe("In each period."),
    concurrentRuns: z.int().positive().optional().describe("Runs at work at once. A suspended run is not one."),
  })
  .refine(
    (quota) => (quota.maxCostUsd ?? quota.maxTotalTokens ?? quota.concurrentRuns) !== undefined,
    "A quota needs maxCostUsd, maxTotalTokens or concurrentRuns.",
  )
  .refine(
    (quota) => quota.period !== undefined || (quota.maxCostUsd ?? quota.maxTotalTokens) === undefined,
    "A quota of cost or tokens needs a period, such as `period: 30d`.",
  );
export type Quota = z.infer<typeof quotaSchema>;
export type QuotaInput = z.input<typeof quotaSchema>;
