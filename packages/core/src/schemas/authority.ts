import { z } from "zod";
import { durationSchema, timeoutSchema } from "./duration.ts";
import { jsonObjectSchema } from "./json.ts";

export const riskSchema = z.enum(["low", "medium", "high"]);
export type Risk = z.infer<typeof riskSchema>;

export const envelopeSchema = z.strictObject({
  actions: z.array(z.string()).optional().describe("Action names; `*` matches any text."),
  realms: z.array(z.string()).optional().describe("The realms that an Action may be in."),
  maxRisk: riskSchema.optional().describe("An Action above it asks. `medium` by default."),
  rate: z
    .strictObject({
      calls: z.int().min(0).describe("How many."),
      per: durationSchema.describe("The period, such as `1m`."),
    })
    .optional()
    .describe("Action calls in any one period, over a run and its children."),
  blastRadius: z.int().min(0).optional().describe("Records that a run and its children may touch in all."),
});
export type Envelope = z.infer<typeof envelopeSchema>;
export type EnvelopeInput = z.input<typeof envelopeSchema>;

export const principalSchema = z.strictObject({
  id: z.string().min(1).describe("Its name, within its tenant."),
  tenant: z.string().min(1).optional().describe("The tenant whose runs they are."),
  actsFor: z.string().min(1).optional().describe("Whom the agent acts for."),
  attributes: jsonObjectSchema.optional().describe("For the host's own rules and Actions."),
  envelope: envelopeSchema.optional().describe("Narrows the host's envelope for this run."),
});
export type AgentPrincipal = z.infer<typeof principalSchema>;
export type PrincipalInput = z.input<typeof principalSchema>;

const constraintsSchema = z.strictObject({
  timeoutMs: timeoutSchema.optional().describe("For the call."),
  maxOutputBytes: z.int().positive().optional().describe("Of the call's result."),
  sandbox: z
    .strictObject({
      readOnly: z.literal(true).optional().describe("The command may not write to the workspace."),
      network: z.literal(false).optional().describe("The command has no network."),
    })
    .optional()
    .describe("Narrows a command's confinement."),
});
export type Constraints = z.infer<typeof constraintsSchema>;

const verdictSchema = z.enum(["allow", "deny", "ask"]);

export const decisionSchema = z.strictObject({
  decision: verdictSchema,
  rule: z.string().describe("The rule that made the decision."),
  reason: z.string(),
  constraints: constraintsSchema.optional(),
});
export type Decision = z.infer<typeof decisionSchema>;

export const hostDecisionSchema = z.strictObject({
  host: z.string().describe("With its port, unless that is 443."),
  decision: z.enum(["allow", "deny"]),
  rule: z.string().describe("The rule that made the decision."),
  reason: z.string(),
});
export type HostDecision = z.infer<typeof hostDecisionSchema>;

export const ruleSchema = z.strictObject({
  tool: z.string().min(1).describe("A tool's name; `*` matches any text."),
  when: z.string().optional().describe("A condition over `input`, `principal`, `tool`, `worktree` and `labels`."),
  decision: verdictSchema.describe("`allow` lifts no denial, and nothing on the `ask` list."),
  reason: z.string().optional().describe("Shown with the decision."),
  constraints: constraintsSchema.optional().describe("Narrower limits for the calls that match."),
});
export type Rule = z.infer<typeof ruleSchema>;
