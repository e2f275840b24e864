import { answerSchema, errorInfoSchema } from "@reins/core";
import { z } from "zod";

/** Raise this only for a change that an older reader would get wrong. Readers ignore unknown types and fields. */
export const protocolVersion = 1;

export const clientMessages = {
  job: z.object({
    type: z.literal("job"),
    protocol: z.int(),
    /** The worker marks its messages with this, to tell them from whatever else it prints. */
    token: z.string().regex(/^\w{8,64}$/),
    job: z.object({ runId: z.string(), id: z.string() }),
    /** Whether the client can ask a person for an approval. */
    asks: z.boolean(),
  }),
  answer: z.object({
    type: z.literal("answer"),
    approvalId: z.string(),
    answer: answerSchema.omit({ respondedAt: true }).optional(),
  }),
};
export type ClientMessage = z.infer<(typeof clientMessages)[keyof typeof clientMessages]>;

const deltaSchema = z.looseObject({
  type: z.literal("text.delta"),
  runId: z.string(),
  time: z.string(),
  text: z.string(),
});

export const workerMessages = {
  started: z.object({ type: z.literal("started") }),
  alive: z.object({ type: z.literal("alive") }),
  recorded: z.object({ type: z.literal("recorded"), seq: z.int() }),
  delta: z.object({ type: z.literal("delta"), event: deltaSchema }),
  ask: z.object({ type: z.literal("ask"), approvalId: z.string() }),
  withdraw: z.object({ type: z.literal("withdraw"), approvalId: z.string() }),
  done: z.object({ type: z.literal("done") }),
  error: z.object({ type: z.literal("error"), error: errorInfoSchema, retry: z.boolean() }),
};
export type WorkerMessage = z.infer<(typeof workerMessages)[keyof typeof workerMessages]>;
