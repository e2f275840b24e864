// All that a caller can receive. A field or an event that is not here does not leave the handler.
import { errorInfoSchema, finishReasonSchema, suspensionSchema } from "@reins/core";
import { z } from "zod";

const text = z.string();
const json = z.unknown();
const error = errorInfoSchema;
const status = z.enum(["running", "suspended", "completed", "failed", "cancelled"]);
const by = text.optional().describe("Only if it is the caller, or `principals` are revealed.");
const callData = json.optional().describe("Only for an Action that is not hidden, unless `tools` are revealed.");
const clipped = z.boolean().optional();

const usage = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  totalTokens: z.number(),
  costUsd: z.number().optional().describe("Only if `costs` are revealed."),
});
const suspension = suspensionSchema;
const artifact = z.object({ id: text, name: text, mediaType: text, size: z.number() });
const answer = z.object({
  approved: z.boolean(),
  by,
  note: by,
  response: json.optional(),
  timedOut: z.boolean().optional(),
  respondedAt: text,
});
const approval = z.object({
  id: text,
  runId: text,
  kind: z.enum(["step", "tool", "skill", "input"]),
  stepId: text.optional(),
  tool: text.optional(),
  input: callData,
  reason: text,
  preview: text.optional().describe("Only for a caller who can answer it."),
  requestedAt: text,
  expiresAt: text.optional(),
  canApprove: z.boolean().optional().describe("Whether the caller can answer it. Absent in events."),
  clipped,
});

const media = { mediaType: text.optional(), data: text.optional(), name: text.optional() };
const part = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["text", "reasoning"]), text }),
  z.object({ type: z.enum(["image", "file"]), ...media }),
  z.object({ type: z.literal("tool-call"), call: z.object({ id: text, name: text, input: callData }) }),
  z.object({
    type: z.literal("tool-result"),
    result: z.object({ callId: text, name: text, output: callData, error: error.optional() }),
  }),
]);
const message = z.object({ role: z.enum(["system", "user", "assistant", "tool"]), content: z.array(part) });

const summary = z.object({
  id: text,
  name: text,
  tenant: text.optional(),
  status,
  abandoned: z.boolean(),
  queued: z.boolean().optional(),
  suspension: suspension.optional(),
  usage: usage.optional(),
  createdAt: text,
  updatedAt: text,
});
const detail = summary.extend({
  principal: z.object({ id: text, actsFor: text.optional() }).optional().describe("Only if `principals` are revealed."),
  continues: text.optional(),
  output: json.optional(),
  error: error.optional(),
  approvals: z.array(approval),
  steps: z.array(z.object({ id: text, type: text, status: text })),
});
const result = z.object({
  runId: text,
  status,
  usage: usage.optional(),
  output: json.optional(),
  error: error.optional(),
  ...suspension.partial().shape,
  approvals: z.array(approval).optional(),
});
const graphStep = z.object({
  id: text,
  type: text,
  after: z.array(text),
  get steps() {
    return z.array(graphStep).optional();
  },
});

const envelope = {
  runId: text,
  seq: z.int().optional().describe("It rises, with gaps where events are left out. `text.delta` has none."),
  time: text,
  path: text.optional(),
  stepId: text.optional(),
  callId: text.optional(),
  childId: text.optional(),
  clipped,
};

function eventsOf<const Type extends string, Shape extends z.ZodRawShape>(types: [Type, ...Type[]], shape: Shape) {
  return z.object({ type: z.enum(types), ...envelope, ...shape });
}

const event = z.discriminatedUnion("type", [
  eventsOf(["run.started", "run.resumed", "model.started", "model.retrying", "wait.started", "wait.ended"], {}),
  eventsOf(["step.started", "step.completed", "step.skipped", "step.retrying", "step.failed"], {}),
  eventsOf(["run.completed"], { output: json, usage }),
  eventsOf(["run.failed"], { error, usage }),
  eventsOf(["run.suspended"], { ...suspension.shape, usage }),
  eventsOf(["run.cancelled"], { by, usage }),
  eventsOf(["message.received"], { id: text, message, by }),
  eventsOf(["text.delta"], { text }),
  eventsOf(["model.completed"], { message, finishReason: finishReasonSchema }),
  eventsOf(["tool.proposed"], { tool: text, input: callData, parentCallId: text.optional() }),
  eventsOf(["tool.started"], { tool: text }),
  eventsOf(["tool.completed"], { tool: text, output: callData, error: error.optional() }),
  eventsOf(["approval.requested"], { approval }),
  eventsOf(["approval.resolved"], { approval, ...answer.shape }),
  eventsOf(["artifact.created"], { artifact }),
  eventsOf(["task.started"], { instructions: text.optional(), messages: z.array(message) }),
  eventsOf(["authority.decided", "network.decided"], { decision: text, rule: text, reason: text }),
]);

const problem = z.object({
  severity: text,
  message: text,
  hint: text.optional(),
  path: z.array(z.union([text, z.number()])).optional(),
});
const uiMessage = z.object({
  id: text,
  role: z.enum(["user", "assistant"]),
  metadata: json.optional(),
  parts: z.array(z.looseObject({ type: text })),
});

/** By their names in the OpenAPI description. */
export const viewSchemas = {
  Usage: usage,
  Suspension: suspension,
  Answer: answer,
  Approval: approval,
  Approvals: z.array(approval),
  ApprovalState: approval.extend({
    status: z.enum(["open", "answered", "withdrawn"]),
    answer: answer.optional(),
  }),
  Answered: approval.extend({ grant: z.object({ id: text }).optional(), resumeError: error.optional() }),
  Artifacts: z.array(artifact),
  Message: message,
  RunSummary: summary,
  Runs: z.array(summary),
  Run: detail,
  Result: result,
  GraphStep: graphStep,
  Graph: z.object({ name: text, steps: z.array(graphStep) }),
  Event: event,
  Conversation: z.object({
    id: text,
    latest: text,
    runs: z.array(summary.extend({ messages: z.array(message), unread: z.array(message) })),
  }),
  Started: z.object({ id: text }),
  Stopped: z.object({ id: text, status }),
  Sent: z.object({ runId: text, id: text }),
  Agents: z.array(z.object({ name: text, kind: z.enum(["expert", "manifest"]) })),
  Chats: z.array(z.object({ id: text, title: text, status, updatedAt: text })),
  Chat: z.object({ id: text, messages: z.array(uiMessage).describe("The AI SDK's `UIMessage`s.") }),
  Failure: z.object({ error: error.extend({ problems: z.array(problem.loose()).optional() }) }),
};

export type ViewName = keyof typeof viewSchemas;
export type View<Name extends ViewName> = z.infer<(typeof viewSchemas)[Name]>;
