import { budgetSchema, jsonSchema, ReinsError } from "@reins/core";
import type { Approved, RunDetail, RunResult } from "@reins/host";
import { Hono } from "hono";
import { z } from "zod";
import { attachmentResponse, jsonResponse } from "../responses.ts";
import { changeRoutes } from "./change-routes.ts";
import { clipFields } from "./clip.ts";
import type { ApiContext, ApiEnv } from "./context.ts";
import { conversationRoutes, forQuestionInParts } from "./conversation-routes.ts";
import { findApproval } from "./find-approval.ts";
import { maxBodyBytes, parseBody, parseQuery, readBody, refuseInQuery, trueOrFalse, validate } from "./input.ts";
import {
  approvalQuery,
  approvalsQuery,
  eventParams,
  eventsHeaders,
  eventsQuery,
  resultQuery,
  runsQuery,
} from "./queries.ts";
import { signalRoutes } from "./signal-routes.ts";
import { streamEvents } from "./stream.ts";
import { submitKeys, submitRun } from "./submit.ts";
import { waitForStop } from "./wait-for-stop.ts";

const by = z.string().min(1).max(200).optional();
const listQuery = runsQuery.extend({ origins: trueOrFalse.optional() });
const resumeBody = z.strictObject({
  inDoubt: z.enum(["retry", "skip", "fail"]).optional(),
  budget: budgetSchema.optional(),
  runtime: z.string().optional(),
  model: z.string().optional(),
});
const cancelBody = z.strictObject({ by });
const denyBody = z.strictObject({ by, note: z.string().optional() });
const approveBody = denyBody.extend({
  response: jsonSchema.optional(),
  always: z.boolean().optional(),
  prefix: z.string().optional(),
});
const nothing = z.strictObject({});

export const routes = new Hono<ApiEnv>();

routes.route("/", changeRoutes);
routes.route("/", signalRoutes);
routes.route("/", conversationRoutes);

routes.post("/api/session", (context) => jsonResponse({ key: context.var.caller.sessionKey }));

routes.post("/api/runs", async (context) => {
  refuseInQuery(context, submitKeys);
  const body = await readBody(context, maxBodyBytes, forQuestionInParts);
  const { id, warnings } = await submitRun(context.var.caller, body);
  return jsonResponse({ id, warnings }, 201, { Location: `/api/runs/${encodeURIComponent(id)}` });
});

routes.get("/api/runs", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.runs(parseQuery(context, listQuery)));
});

routes.get("/api/runs/:id", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.get(context.req.param("id")));
});

routes.get("/api/runs/:id/graph", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.graph(context.req.param("id")));
});

routes.get("/api/runs/:id/result", async (context) => {
  const { host, resumer } = context.var.caller;
  const id = context.req.param("id");
  const { wait } = parseQuery(context, resultQuery);

  await waitForStop(resumer, id, wait, context.req.raw.signal);

  const result = resultOf(await host.get(id));
  return result ? jsonResponse(result) : jsonResponse({ runId: id, status: "running" }, 202);
});

routes.get("/api/runs/:id/events", async (context) => {
  const { host, resumer } = context.var.caller;
  const id = context.req.param("id");
  const query = parseQuery(context, eventsQuery);
  const headers = validate(eventsHeaders, { "last-event-id": context.req.header("last-event-id") });
  const after = headers["last-event-id"] ?? query.after;

  // Throws for an unknown run. Once the stream has begun, it is too late to answer 404.
  await host.approvals(id);
  return streamEvents(context, query.clip, (signal) => {
    if (query.follow === "false") return host.events(id, { after, signal });
    return resumer.follow(id, { after, deltas: true, signal });
  });
});

routes.get("/api/runs/:id/events/:seq", async (context) => {
  const { host } = context.var.caller;
  const id = context.req.param("id");
  const { seq } = validate(eventParams, { seq: context.req.param("seq") });
  for await (const event of host.events(id, { after: seq - 1 })) return jsonResponse(event);
  throw new ReinsError("EVENT_NOT_FOUND", `Run ${id} has no event ${seq}.`);
});

routes.get("/api/runs/:id/artifacts", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.artifacts(context.req.param("id")));
});

routes.get("/api/runs/:id/artifacts/:reference", async (context) => {
  const { host } = context.var.caller;
  const { id, reference } = context.req.param();
  return attachmentResponse(reference, await host.artifact(id, reference));
});

routes.post("/api/runs/:id/resume", async (context) => {
  const { host, resumer } = context.var.caller;
  const options = await parseBody(context, resumeBody);
  const run = await host.resume(context.req.param("id"), options);
  resumer.trackResumed(run);
  return jsonResponse({ id: run.id }, 202);
});

routes.post("/api/runs/:id/cancel", async (context) => {
  const { host, by } = context.var.caller;
  const id = context.req.param("id");
  const body = await parseBody(context, cancelBody);
  await host.cancel(id, { by, ...body });
  return jsonResponse({ id, status: "cancelled" });
});

routes.get("/api/approvals", async (context) => {
  const { host } = context.var.caller;
  const { run, clip } = parseQuery(context, approvalsQuery);
  const approvals = await host.approvals(run);
  return jsonResponse(approvals.map((approval) => clipFields(approval, clip)));
});

routes.get("/api/approvals/:id", async (context) => {
  const { host } = context.var.caller;
  const { clip } = parseQuery(context, approvalQuery);
  const approval = await findApproval(host, context.req.param("id"));
  return jsonResponse(clipFields(approval, clip));
});

routes.post("/api/approvals/:id/approve", (context) => answerApproval(context, context.req.param("id"), "approve"));

routes.post("/api/approvals/:id/deny", (context) => answerApproval(context, context.req.param("id"), "deny"));

routes.get("/api/triggers", async (context) => {
  const { host } = context.var.caller;
  parseQuery(context, nothing);
  return jsonResponse(await host.triggers());
});

routes.get("/api/quotas", async (context) => {
  const { host } = context.var.caller;
  parseQuery(context, nothing);
  return jsonResponse(await host.quotas());
});

routes.get("/api/grants", async (context) => {
  const { host } = context.var.caller;
  parseQuery(context, nothing);
  return jsonResponse(await host.grants());
});

routes.post("/api/grants/:id/revoke", async (context) => {
  const { host } = context.var.caller;
  await parseBody(context, nothing);
  return jsonResponse(await host.revokeGrant(context.req.param("id")));
});

async function answerApproval(context: ApiContext, id: string, verdict: "approve" | "deny"): Promise<Response> {
  const { host, resumer, by } = context.var.caller;
  const body = await parseBody(context, verdict === "approve" ? approveBody : denyBody);
  const approval: Approved = await host[verdict](id, { by, ...body });

  const otherRunIds = new Set(approval.covered?.map(({ runId }) => runId));
  otherRunIds.delete(approval.runId);
  for (const runId of otherRunIds) void resumer.resumeAfterAnswer(runId);

  const resumeError = await resumer.resumeBeforeReply(approval.runId);
  return jsonResponse({ ...approval, resumeError });
}

/** The result of a run that has stopped, or `undefined` while it is running. */
function resultOf(run: RunDetail): RunResult | undefined {
  const { id: runId, status, usage, output = null, error, suspension, approvals, waits } = run;
  if (status === "completed") return { runId, status, output, usage };
  if (status === "cancelled") return { runId, status, usage };
  if (status === "failed" && error) return { runId, status, error, usage };
  if (status === "suspended" && suspension) return { runId, status, ...suspension, approvals, waits, usage };
  return undefined;
}
