import { z } from "zod";
import { type JsonObject, jsonObjectSchema } from "./json.ts";
import { reasoningSchema } from "./policy.ts";
import { runtimeNameSchema } from "./runtime-name.ts";
import { modelChoiceSchema } from "./steps.ts";

const names = z.array(z.string().min(1));
const skill = {
  description: z.string().optional(),
  rule: z.string().optional().describe("Added to the Expert's instructions."),
};
const serverSkill = {
  ...skill,
  pick: names.optional().describe("The tools to offer. Empty means all."),
  omit: names.optional(),
  allowedDomains: names.optional().describe("Shown to the operator, and not enforced."),
};

export const skillSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("mcpStdioSkill"),
    ...serverSkill,
    command: z.string().min(1),
    packageName: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    requiredEnv: names.optional(),
    lazyInit: z.boolean().optional(),
  }),
  z.strictObject({ type: z.literal("mcpSseSkill"), ...serverSkill, endpoint: z.url() }),
  z.strictObject({
    type: z.literal("interactiveSkill"),
    ...skill,
    tools: z.record(z.string(), z.strictObject({ description: z.string().optional(), inputSchema: jsonObjectSchema })),
  }),
]);
export type Skill = z.infer<typeof skillSchema>;

export const expertSchema = z.strictObject({
  key: z.string().min(1).max(214),
  name: z.string().optional(),
  version: z.string().default("1.0.0"),
  description: z.string().optional().describe("Tells a parent when to delegate to this Expert."),
  instruction: z.string().min(1),
  tools: names.default([]).describe("The tools that it asks for; `*` matches any text."),
  disallowedTools: names.optional().describe("Taken away from whatever else it would see."),
  skills: z.record(z.string(), skillSchema).default({}),
  delegates: names.default([]),
  tags: names.default([]),
  runtime: z
    .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(runtimeNameSchema).min(1))
    .default(["native"])
    .describe("A name or a list: the runtimes that it works on. The first is the default."),
  anyRuntime: z.boolean().optional().describe("It also works on runtimes that `runtime` does not list."),
  model: modelChoiceSchema.optional(),
  reasoning: reasoningSchema.optional().describe("Can lower the policy's effort, never raise it."),
  maxTurns: z.int().positive().optional(),
});

export type Expert = z.infer<typeof expertSchema> & {
  /** What a run records of an agent's code. No file can set it. */
  agent?: {
    /** Tells the object that the run started with from others of the same key. */
    instance: string;
    actions: string[];
    outputSchema?: JsonObject;
  };
};
export type ExpertInput = Omit<z.input<typeof expertSchema>, "runtime"> & { runtime?: string | string[] };
