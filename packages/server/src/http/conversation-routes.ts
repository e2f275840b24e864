import { isJsonObject } from "@reins/core";
import type { MessageInput } from "@reins/host";
import { Hono } from "hono";
import { z } from "zod";
import type { Allowance } from "../read-json.ts";
import { jsonResponse } from "../responses.ts";
import type { ApiEnv } from "./context.ts";
import { parseBody, parseQuery, trueOrFalse } from "./input.ts";
import { resolveExpert } from "./project-files.ts";

/** Room for the largest message that the host takes. */
const maxMessageBodyBytes = 9 * 1024 * 1024;

/** A run's first message may be as large as a later one, if it is in parts. */
export const forQuestionInParts: Allowance = {
  maxBytes: maxMessageBodyBytes,
  isFor: (body) => isJsonObject(body) && "expert" in body && Array.isArray(body.query),
};

/** The host checks the parts. */
export const messageInput = z.union([z.string(), z.array(z.unknown())]).transform((given) => given as MessageInput);

const messageBody = z.strictObject({ message: messageInput, id: z.string().optional(), by: z.string().optional() });

const followUpBody = z.strictObject({
  message: messageInput,
  runId: z.string().optional(),
  expert: z.string().min(1).optional(),
  runtime: z.string().optional(),
  model: z.string().optional(),
});
const conversationQuery = z.strictObject({ outline: trueOrFalse.optional() });

export const conversationRoutes = new Hono<ApiEnv>();

conversationRoutes.post("/api/runs/:id/messages", async (context) => {
  const { host, by } = context.var.caller;
  const { message, ...options } = await parseBody(context, messageBody, maxMessageBodyBytes);
  return jsonResponse(await host.send(context.req.param("id"), message, { by, ...options }), 202);
});

conversationRoutes.post("/api/runs/:id/follow-ups", async (context) => {
  const { host, root } = context.var.caller;
  const { message, ...options } = await parseBody(context, followUpBody, maxMessageBodyBytes);
  const expert = options.expert && (await resolveExpert(root, options.expert));
  const { id, warnings } = await host.followUp(context.req.param("id"), message, { ...options, expert });
  return jsonResponse({ id, warnings }, 201, { Location: `/api/runs/${encodeURIComponent(id)}` });
});

conversationRoutes.get("/api/runs/:id/conversation", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.conversation(context.req.param("id"), parseQuery(context, conversationQuery)));
});
