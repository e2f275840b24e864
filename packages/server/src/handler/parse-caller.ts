// Checks what the application's `authenticate` gives.
import { principalSchema } from "@reins/core";
import { z } from "zod";
import { operatorRoutes } from "./operator-routes.ts";
import type { HandlerCaller, HandlerDetail, HandlerPermission } from "./types.ts";
import { followUpPermission } from "./work-routes.ts";

const details = ["instructions", "rules", "principals", "errors", "tools", "costs"] satisfies HandlerDetail[];
const permissions = [
  "signals",
  "inDoubt",
  "budget",
  "grants",
  "workspace",
  "model",
  "runtime",
  "runId",
  followUpPermission,
] satisfies HandlerPermission[];

const callerSchema = z
  .strictObject({
    principal: principalSchema,
    scope: z.literal("tenant").optional(),
    allow: z.array(z.enum([...permissions, ...operatorRoutes.map(({ name }) => name)])).optional(),
    reveal: z.array(z.enum(details)).optional(),
  })
  .refine(({ scope, principal }) => !scope || principal.tenant !== undefined, "That scope needs a principal's tenant.");

/** A mistake here is the application's, so it is not reported to the caller as theirs. */
export function parseCaller(given: unknown): HandlerCaller {
  const { data, error } = callerSchema.safeParse(given);
  if (data) return data as HandlerCaller;
  throw new Error(`What \`authenticate\` gave is not valid.\n${z.prettifyError(error)}`);
}
