import { z } from "zod";
import { timeoutSchema } from "./duration.ts";
import { jsonObjectSchema, jsonSchema } from "./json.ts";
import { messageSchema, providerOptionsSchema } from "./message.ts";
import { runtimeNameSchema } from "./runtime-name.ts";
import { variableKeySchema } from "./variables.ts";

const options = providerOptionsSchema.optional();

export const modelChoiceSchema = z
  .union([
    z.string().min(1),
    z.strictObject({ provider: z.string().min(1), model: z.string().min(1), options }),
    z.strictObject({ ref: z.string().min(1), options }),
  ])
  .describe("A host profile or `provider/model`. It is a request: the host resolves it.");
export type ModelChoice = z.infer<typeof modelChoiceSchema>;

/** A YAML `when: true` is the same as the expression `true`. */
const expression = z.union([z.string(), z.boolean().transform(String)]);
const attempts = z.int().min(0).max(100);
/** Checked with the manifest, or once its placeholders are filled. */
const duration = z.union([z.string().min(1), z.number()]);
const toolNames = z.array(z.string().min(1)).describe("Tool names, in which `*` matches any text.");

const common = {
  id: z.string().min(1).max(200).describe("Unique among its siblings."),
  name: z.string().optional(),
  description: z.string().optional(),
  when: expression.optional().describe("A condition; false skips the step."),
  outputVariable: variableKeySchema.optional(),
  includeInFinalOutput: z.boolean().optional(),
  after: z.array(z.string()).optional().describe("Earlier siblings to wait for, where the data does not show it."),
  retry: z
    .union([attempts, z.strictObject({ attempts, delayMs: z.int().min(0).max(3_600_000).optional() })])
    .optional()
    .describe("Further attempts after a failure. The delay starts at 250 ms and doubles."),
  onError: z.enum(["fail", "continue"]).optional().describe("`continue` makes a failure the output `{error}`."),
  timeoutMs: timeoutSchema.optional().describe("For each attempt. Time spent suspended does not count."),
  metadata: jsonObjectSchema.optional(),
  extensions: jsonObjectSchema.optional(),
};

const promptStepSchema = z.strictObject({
  type: z.literal("prompt"),
  ...common,
  prompt: z.string().optional(),
  systemPrompt: z.string().optional(),
  messages: z.array(messageSchema).min(1).optional().describe("A whole conversation, instead of `prompt`."),
  model: modelChoiceSchema.optional(),
  tools: toolNames.optional(),
  outputSchema: jsonObjectSchema.optional().describe("A JSON Schema that the answer must fit."),
  maxOutputTokens: z.int().positive().optional(),
  completionPolicy: z
    .strictObject({ onTruncation: z.enum(["fail", "accept"]).optional(), requireOutput: z.boolean().optional() })
    .optional(),
  expert: z.string().min(1).optional().describe("The Expert that does the task, by key or file."),
  runtime: runtimeNameSchema.optional(),
  mode: z.enum(["tools", "code"]).optional().describe("`code`: the model calls its tools by writing a program."),
});

const approvalStepSchema = z.strictObject({
  type: z.literal("approval"),
  ...common,
  prompt: z.string().min(1),
  action: z.enum(["pause", "complete", "cancel"]).optional().describe("Shown to whoever answers; it changes nothing."),
  onDeny: z.enum(["fail", "continue"]).optional(),
  timeout: duration.optional().describe("With no answer in this time, such as 2d, it is refused."),
});

const waitStepSchema = z.strictObject({
  type: z.literal("wait"),
  ...common,
  for: duration.optional().describe("How long to wait, such as 90s or 3d."),
  until: z.string().min(1).optional().describe("An ISO time with its offset, such as 2030-01-31T09:00:00+01:00."),
  signal: z.string().min(1).optional().describe("The name of a signal to wait for. Its data is the output."),
  timeout: duration.optional().describe("With no signal in this time, the output is `{timedOut: true}`."),
});

const webhookStepSchema = z.strictObject({
  type: z.literal("webhook"),
  ...common,
  url: z.string().min(1),
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]).optional().describe("POST by default."),
  headers: z.record(z.string(), z.string()).optional(),
  body: jsonSchema.optional(),
  retries: z.int().min(0).max(10).optional(),
  idempotencyKey: z.string().min(1).optional(),
});

const codeStepSchema = z.strictObject({
  type: z.literal("code"),
  ...common,
  language: z.string().min(1).describe("python, node or bash."),
  code: z.string().min(1),
  environment: z.record(z.string(), z.string()).optional().describe("Only names that the host allows."),
});

const toolStepSchema = z.strictObject({
  type: z.literal("tool"),
  ...common,
  tool: z.string().min(1),
  input: jsonSchema.optional(),
});

const scriptStepSchema = z.strictObject({
  type: z.literal("script"),
  ...common,
  code: z.string().min(1).describe("The body of an async function, with `sdk` and `vars` in scope."),
  tools: toolNames.optional(),
});

/** The kinds of step that hold no other steps. */
export const leafStepSchemas = [
  promptStepSchema,
  approvalStepSchema,
  waitStepSchema,
  webhookStepSchema,
  codeStepSchema,
  toolStepSchema,
  scriptStepSchema,
] as const;

/** Without `steps`, which the manifest's schema adds. */
export const loopFieldsSchema = z.strictObject({
  type: z.literal("loop"),
  ...common,
  worktree: z.boolean().optional().describe("Each pass works in its own copy of the workspace."),
  loop: z.strictObject({
    source: z.string().min(1).optional().describe("The variable that holds the items."),
    delimiter: z
      .string()
      .min(1)
      .optional()
      .describe("Splits a source that is text but not JSON. A newline by default."),
    maxIterations: z.int().positive().optional(),
    itemVariable: variableKeySchema.optional().describe("`item` by default."),
    indexVariable: variableKeySchema.optional().describe("`index` by default. From zero, as a string."),
    condition: expression.optional().describe("Tested before each pass; false skips that item."),
    goal: expression.optional().describe("Tested after each pass; true ends the loop."),
    resultVariable: variableKeySchema.optional(),
    outputMode: z.enum(["array", "final"]).optional(),
    concurrency: z.int().min(1).max(1000).optional().describe("Passes at once. 1 by default."),
  }),
});

/** Without `manifest`, which the manifest's schema adds. */
export const subRunFieldsSchema = z.strictObject({
  type: z.literal("sub-run"),
  ...common,
  worktree: z.boolean().optional().describe("The sub-run works in its own copy of the workspace."),
  manifestRef: z.string().min(1).optional().describe("A manifest file, relative to this one."),
  variableMappings: z.record(variableKeySchema, z.string()).optional().describe("Child variable to parent path."),
});

export type PromptStep = z.infer<typeof promptStepSchema>;
export type ApprovalStep = z.infer<typeof approvalStepSchema>;
export type WaitStep = z.infer<typeof waitStepSchema>;
export type WebhookStep = z.infer<typeof webhookStepSchema>;
export type CodeStep = z.infer<typeof codeStepSchema>;
export type ToolStep = z.infer<typeof toolStepSchema>;
export type ScriptStep = z.infer<typeof scriptStepSchema>;
