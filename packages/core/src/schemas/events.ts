import { z } from "zod";
import { decisionSchema, hostDecisionSchema } from "./authority.ts";
import { grantScopeSchema } from "./grant.ts";
import { jsonObjectSchema, jsonSchema } from "./json.ts";
import { labelTrailSchema } from "./labels.ts";
import { errorInfoSchema, mediaPartSchema, messageSchema } from "./message.ts";

/** What a task with file or shell tools is told of its workspace, in the words that it is told. */
const placeSchema = z.object({
  surroundings: z.string().describe("The folder, the platform and the policy."),
  start: z.string().describe("The date and the branch when the conversation began."),
  changes: z.string().describe("The uncommitted changes when the conversation began."),
  update: z.string().optional().describe("In a follow-up, the date and the branch if they are no longer those."),
});

export const usageSchema = z.object({
  inputTokens: z.number().describe("Cached tokens included."),
  outputTokens: z.number().describe("Reasoning tokens included."),
  totalTokens: z.number(),
  cachedInputTokens: z.number().optional(),
  cacheWriteTokens: z.number().optional().describe("The part of `inputTokens` that was written to a cache."),
  longCacheWriteTokens: z.number().optional().describe("The part of `cacheWriteTokens` kept for an hour or more."),
  reasoningTokens: z.number().optional(),
  costUsd: z.number().optional(),
  estimated: z.boolean().optional().describe("The counts are not the vendor's own."),
  costEstimated: z.boolean().optional().describe("`costUsd` rests on a rate that may not be the one billed."),
  unpricedCalls: z.number().optional().describe("In a total: calls that `costUsd` leaves out, for want of a price."),
  unreportedCalls: z.number().optional().describe("In a total: calls that may have been billed, but gave no usage."),
});
export type Usage = z.infer<typeof usageSchema>;

export const finishReasonSchema = z.enum(["stop", "tool-calls", "length", "content-filter", "other"]);
export type FinishReason = z.infer<typeof finishReasonSchema>;

const premisesSchema = z.object({
  resolvedInput: jsonSchema.optional().describe("The arguments as the tool will get them, if its schema changes them."),
  fileHash: z
    .string()
    .optional()
    .describe("The SHA-256 of the file that the call would change, `absent` or `unreadable`."),
});

export const approvalSchema = z.object({
  id: z.string(),
  runId: z.string(),
  kind: z.enum(["step", "tool", "skill", "input"]).describe("`input` is a question: its answer is the tool's result."),
  stepId: z.string().optional(),
  tool: z.string().optional(),
  input: jsonSchema.optional(),
  reason: z.string(),
  schema: jsonObjectSchema.optional().describe("For an MCP server's question: the fields that its answer must have."),
  preview: z.string().optional().describe("The exact command, the diff, or the Action's dry run."),
  premises: premisesSchema.optional().describe("If these or the preview change before the call runs, it asks again."),
  grantable: z
    .object({ scope: grantScopeSchema, description: z.string() })
    .optional()
    .describe("What an answer of `always` would grant. Absent if this must be asked each time."),
  labels: z.array(labelTrailSchema).optional().describe("For the ask of `labels.flow`: how each label arrived."),
  requestedAt: z.string(),
  expiresAt: z.string().optional().describe("With no answer by then, it is refused."),
});
export type Approval = z.infer<typeof approvalSchema>;

export const answerSchema = z.object({
  approved: z.boolean(),
  by: z.string().optional(),
  note: z.string().optional(),
  response: jsonSchema.optional(),
  grant: z.string().optional().describe("The id of the grant that gave this answer, if no person did."),
  timedOut: z.boolean().optional().describe("Nobody answered before it expired."),
  respondedAt: z.string(),
});
export type Answer = z.infer<typeof answerSchema>;

export const begunWaitSchema = z.object({
  id: z.string(),
  stepId: z.string().optional(),
  signal: z.string().optional().describe("The name of the signal that ends it. Without one, it is a timer."),
  until: z.string().optional().describe("When the timer ends, or the wait for the signal times out."),
});
export type Wait = z.infer<typeof begunWaitSchema>;

const artifactSchema = z.object({
  id: z.string().describe("The SHA-256 of its content."),
  name: z.string(),
  mediaType: z.string(),
  size: z.number(),
});
export type Artifact = z.infer<typeof artifactSchema>;

export const suspensionSchema = z.object({
  reason: z.enum([
    "approval",
    "input",
    "in-doubt",
    "budget",
    "rate-limit",
    "interrupted",
    "client",
    "timer",
    "signal",
    "quota",
  ]),
  message: z.string(),
  until: z.string().optional().describe("When a timer, a rate limit or a quota ends, or what is awaited times out."),
});
export type Suspension = z.infer<typeof suspensionSchema>;

const ids = {
  runId: z.string(),
  seq: z.int().optional().describe("From 1, rising by one for each recorded event. Only `text.delta` has none."),
  time: z.string(),
  path: z.string().optional().describe("Where in the run this happened, such as `loop[3]/draft/turn[2]/call[0]`."),
  stepId: z.string().optional(),
  turn: z.int().optional(),
  callId: z.string().optional(),
  childId: z.string().optional().describe("The delegate or sub-run in which this happened."),
  parentId: z.string().optional().describe("That child's parent: the run, or another child."),
};

/** `meaning` is shown in the manual's list of events. */
function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, meaning: string, shape: Shape) {
  return z.object({ type: z.literal(type), ...ids, ...shape }).describe(meaning);
}

function buildEventSchema() {
  const output = jsonSchema;
  const error = errorInfoSchema;
  const usage = usageSchema;
  const tool = z.string();
  const written = jsonObjectSchema.optional().describe("Variables written, other than the step's own output.");
  const kept = z.boolean().optional().describe("The result was taken over from the run that this one was forked from.");
  const labels = z.array(labelTrailSchema).optional().describe("The labels that it holds, and how each arrived.");
  const variableLabels = z.record(z.string(), z.array(labelTrailSchema)).optional().describe("Those of `variables`.");
  const touched = z.object({ path: z.string(), real: z.string(), access: z.enum(["read", "write"]) });
  const facts = z
    .object({ paths: z.array(touched).optional(), command: z.string().optional(), network: z.string().optional() })
    .optional()
    .describe("What the call would touch, as it was judged.");
  return z.discriminatedUnion("type", [
    event("run.started", "The first attempt began.", {
      attempt: z.int(),
      name: z.string(),
      forkedFrom: z.object({ runId: z.string(), stepId: z.string() }).optional(),
      continues: z.string().optional().describe("The run whose conversation this one goes on with."),
    }),
    event("run.resumed", "A later attempt began.", { attempt: z.int() }),
    event("run.completed", "The run has its result.", { output, usage }),
    event("run.failed", "The run failed. It can be resumed.", { error, usage }),
    event("run.suspended", "The run waits, with no process.", { ...suspensionSchema.shape, usage }),
    event("run.cancelled", "The run was stopped for good.", {
      by: z.string().optional(),
      continuedBy: z.string().optional().describe("The run that took its conversation over."),
      usage,
    }),
    event("step.started", "A step began.", { stepType: z.string() }),
    event("step.completed", "A step finished. `kept` marks a result that a fork took over.", {
      output,
      variables: written,
      kept,
      labels,
      variableLabels,
    }),
    event("step.skipped", "A step's `when` was false.", { kept }),
    event("step.retrying", "A step failed, and `retry` applies.", {
      attempt: z.int(),
      delayMs: z.number(),
      error,
      labels,
    }),
    event("step.failed", "A step failed. With `handled`, `onError` lets the run go on.", {
      error,
      kept,
      handled: z.boolean().optional().describe("The run goes on, by `onError`."),
      labels,
    }),
    event("iteration.completed", "A loop's pass ended.", {
      index: z.int(),
      output: output.optional(),
      variables: written,
      skipped: z.boolean().optional(),
      labels,
      variableLabels,
    }),
    event("checkpoint.saved", "A top-level step's ending is recorded.", {}),
    event("task.started", "A runtime was given a task.", {
      runtime: z.string(),
      expert: z.string().optional(),
      instructions: z.string().optional(),
      messages: z.array(messageSchema),
      tools: z.array(z.string()).optional(),
      toolSearch: z
        .boolean()
        .optional()
        .describe("Its model was given a search in place of its MCP tools and Actions."),
      place: placeSchema.optional(),
      labels,
    }),
    event("message.received", "A task read a message that was sent to the run.", {
      id: z.string(),
      index: z.int().describe("Its place among the run's messages, from 0."),
      message: messageSchema,
      by: z.string().optional(),
    }),
    event("task.moved", "A task goes on with another runtime or model.", {
      from: z.string().describe("A runtime or, if that stays the same, a model."),
      to: z.string(),
      reason: z.enum(["requested", "rate-limit", "no-credit", "outage"]),
      message: z.string().optional().describe("The failure that led to a fallback."),
      runtime: z.string().describe("Where the task now runs."),
      model: z.string().optional().describe("The model that was named for it there."),
    }),
    event("model.started", "A request was sent, or a harness started.", { model: z.string() }),
    event("model.retrying", "A request failed, and is retried.", {
      model: z.string(),
      attempt: z.int(),
      delayMs: z.number(),
      error,
    }),
    event("model.completed", "A reply arrived.", {
      model: z.string(),
      message: messageSchema,
      finishReason: finishReasonSchema,
      usage,
    }),
    event("model.unreported", "A call gave no usage, and may be billed.", { model: z.string() }),
    event("text.delta", "Streamed text. It is never recorded.", { text: z.string() }),
    event("context.compacted", "The history was shortened.", {
      messages: z.int(),
      tokensBefore: z.number(),
      tokensAfter: z.number(),
    }),
    event("tool.proposed", "A call was asked for.", {
      tool,
      input: jsonSchema,
      parentCallId: z.string().optional(),
      via: z.string().optional().describe("The tool through which a model called one that it had searched for."),
    }),
    event("authority.decided", "The host judged a call.", { tool, ...decisionSchema.shape, facts, labels }),
    event("tool.started", "A call began.", {
      tool,
      blastRadius: z.number().optional().describe("Present for an Action."),
    }),
    event("network.decided", "The host judged a call's connection. A host is recorded once for each call.", {
      ...hostDecisionSchema.shape,
    }),
    event("tool.completed", "A call gave an `output`, or an `error` such as a denial.", {
      tool,
      output: output.optional(),
      shown: jsonSchema.optional().describe("What a model is shown in place of the output."),
      instructions: z.string().optional().describe("The instruction files of folders that it was first to touch."),
      error: error.optional(),
      media: z.array(mediaPartSchema).optional(),
      logs: z.array(z.string()).optional().describe("What a program wrote to its console."),
      dryRun: z.boolean().optional().describe("The output is the write's dry run; nothing changed."),
      labels: labels.describe("The labels that the result adds to its task's, and how each arrived."),
    }),
    event("workspace.changed", "A call changed files.", {
      files: z.array(z.object({ path: z.string(), change: z.enum(["added", "modified", "deleted"]) })),
    }),
    event("webhook.started", "A webhook is being sent.", {
      method: z.string(),
      url: z.string(),
      idempotencyKey: z.string(),
    }),
    event("approval.requested", "A person must answer.", { approval: approvalSchema }),
    event("approval.resolved", "The run took up the answer.", { approval: approvalSchema, ...answerSchema.shape }),
    event("wait.started", "A timer, or a wait for a signal, began.", { wait: begunWaitSchema }),
    event("wait.ended", "Its time came, or its signal did.", {
      wait: begunWaitSchema,
      output: output.describe("The signal's data, `{timedOut: true}`, or null for a timer."),
      timedOut: z.boolean().optional(),
      received: z
        .object({ number: z.int(), sentAt: z.string(), id: z.string().optional(), by: z.string().optional() })
        .optional()
        .describe("The signal. Those of one name are numbered from 0."),
    }),
    event("artifact.created", "A file was stored.", { artifact: artifactSchema, labels }),
    event("notice", "Something for the operator to read.", { level: z.enum(["info", "warning"]), message: z.string() }),
  ]);
}

/** Lazy: a run never parses its own events, so it need not pay for the schema at start-up. */
export const eventSchema = z.lazy(buildEventSchema);
export type RunEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

const endings = new Set(["run.completed", "run.failed", "run.suspended", "run.cancelled"]);

/** Whether the event is an attempt's last. */
export function endsAttempt(
  event: RunEvent,
): event is EventOf<"run.completed" | "run.failed" | "run.suspended" | "run.cancelled"> {
  return endings.has(event.type);
}
