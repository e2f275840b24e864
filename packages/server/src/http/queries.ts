// What the routes that read take besides their paths.
import { z } from "zod";
import { wholeNumber } from "./input.ts";

const clip = wholeNumber.pipe(z.number().min(256)).optional();
const statuses = z
  .string()
  .transform((list) => list.split(","))
  .pipe(z.array(z.enum(["running", "suspended", "completed", "failed", "cancelled"])));

export const runsQuery = z.strictObject({
  status: statuses.optional(),
  limit: wholeNumber.pipe(z.number().min(1)).default(100),
});
export const eventsQuery = z.strictObject({
  after: wholeNumber.optional(),
  follow: z.enum(["true", "false"]).optional(),
  clip,
});
export const eventsHeaders = z.object({ "last-event-id": wholeNumber.optional() });
export const eventParams = z.object({ seq: wholeNumber.pipe(z.number().min(1)) });
export const resultQuery = z.strictObject({ wait: wholeNumber.pipe(z.number().max(3600)).default(30) });
export const approvalsQuery = z.strictObject({ run: z.string().optional(), clip });
export const approvalQuery = z.strictObject({ clip });
