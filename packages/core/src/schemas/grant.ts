import { z } from "zod";

const folder = z.string().describe("Where it runs, from the top of the workspace, which is `.`.");
const despite = z.string().optional().describe("The `ask` rule of the project's settings that it also lifts.");

/** The calls that a grant covers. It is strict, so that a restriction which a later version adds is never ignored. */
export const grantScopeSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("command"), command: z.string(), folder, despite }),
  z.strictObject({ type: z.literal("prefix"), words: z.array(z.string()).min(1), folder, despite }),
  z.strictObject({ type: z.literal("files"), despite }),
  z.strictObject({ type: z.literal("origin"), origin: z.string(), despite }),
  z.strictObject({ type: z.literal("tool"), tool: z.string(), source: z.string(), despite }),
]);
export type GrantScope = z.infer<typeof grantScopeSchema>;

export const grantSchema = z.strictObject({
  id: z.string(),
  scope: grantScopeSchema,
  description: z.string().describe("The scope in words."),
  principal: z.strictObject({ id: z.string(), tenant: z.string().optional(), actsFor: z.string().optional() }),
  by: z.string().optional(),
  grantedAt: z.string(),
  approvalId: z.string().describe("The approval whose answer gave it."),
});
export type Grant = z.infer<typeof grantSchema>;
