import { z } from "zod";
import { timeoutSchema } from "./duration.ts";
import { jsonObjectSchema, jsonSchema } from "./json.ts";
import { leafStepSchemas, loopFieldsSchema, modelChoiceSchema, subRunFieldsSchema } from "./steps.ts";
import { variablesSchema } from "./variables.ts";

/** Unquoted, YAML reads `1.0` as the number 1. */
const schemaVersion = z.literal(["1.0", 1], 'The only version is "1.0".').transform(() => "1.0" as const);
const count = z.int().positive().optional();

const connectionBindingSchema = z.strictObject({
  ref: z.string().min(1).describe("A connection of the host."),
  alias: z.string().min(1).optional().describe("Steps call its tools `<alias>__<tool>`."),
  tools: z.array(z.string()).optional(),
  mode: z.enum(["read", "read_write"]).optional(),
  required: z.boolean().optional(),
});
export type ConnectionBinding = z.infer<typeof connectionBindingSchema>;

const manifestFieldsSchema = z.strictObject({
  schemaVersion,
  id: z.string().optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  metadata: jsonObjectSchema.optional(),
  extensions: jsonObjectSchema.optional(),
  model: modelChoiceSchema.optional(),
  variables: variablesSchema.optional(),
  connections: z.array(connectionBindingSchema).optional(),
  limits: z
    .strictObject({
      maxSteps: count.describe("Steps declared, a loop's included."),
      maxMessagesPerPrompt: count,
      maxInputBytes: count.describe("For each model request."),
      maxOutputBytes: count.describe("For each top-level output, and the result."),
      maxToolCallsPerIteration: z.int().min(0).optional().describe("For one prompt step in all."),
      providerTimeoutMs: timeoutSchema.optional().describe("For each model request."),
    })
    .optional(),
});

// Only the two recursive links are spelt out; inference cannot follow them.
export type LoopStep = z.infer<typeof loopFieldsSchema> & { steps: Step[] };
export type SubRunStep = z.infer<typeof subRunFieldsSchema> & { manifest?: Manifest };
export type Step = z.infer<(typeof leafStepSchemas)[number]> | LoopStep | SubRunStep;
export type Manifest = z.infer<typeof manifestFieldsSchema> & { steps: Step[] };

export type StepInput =
  | z.input<(typeof leafStepSchemas)[number]>
  | (z.input<typeof loopFieldsSchema> & { steps: StepInput[] })
  | (z.input<typeof subRunFieldsSchema> & { manifest?: ManifestInput });
export type ManifestInput = z.input<typeof manifestFieldsSchema> & { steps: StepInput[] };

const stepsSchema: z.ZodType<Step[], StepInput[]> = z.lazy(() => z.array(stepSchema).min(1));

export const stepSchema: z.ZodType<Step, StepInput> = z.discriminatedUnion("type", [
  ...leafStepSchemas,
  loopFieldsSchema.extend({ steps: stepsSchema }),
  subRunFieldsSchema.extend({ manifest: z.lazy(() => manifestSchema).optional() }),
]);

export const manifestSchema: z.ZodType<Manifest, ManifestInput> = manifestFieldsSchema.extend({ steps: stepsSchema });

export const budgetSchema = z.strictObject({
  maxTotalTokens: count.describe("Tokens for a run and its children. Past a budget, the run suspends."),
  maxCostUsd: z
    .number()
    .positive()
    .optional()
    .describe("US dollars for a run and its children, by each model's `price`."),
  maxDurationMs: count.describe("Working time, summed over attempts."),
});
export type Budget = z.infer<typeof budgetSchema>;

export const executionSchema = z.strictObject({
  mode: z.enum(["sequential", "parallel"]),
  maxConcurrency: z.int().min(1).max(64).optional(),
});
export type Execution = z.infer<typeof executionSchema>;

export const runIdSchema = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.:@-]{0,127}$/,
    "A run id is up to 128 letters, digits and _ . : @ -, from a letter or digit.",
  );

export const runManifestSchema = z.strictObject({
  schemaVersion,
  agent: z.strictObject({ ref: z.string().min(1).describe("A manifest inside this file's folder.") }),
  runId: runIdSchema.optional(),
  variables: z.array(z.strictObject({ key: z.string(), value: jsonSchema })).optional(),
  execution: executionSchema.optional(),
  budget: budgetSchema.optional(),
});
export type RunManifest = z.infer<typeof runManifestSchema>;
