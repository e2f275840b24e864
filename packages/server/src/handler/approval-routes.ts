import type { Approval, Json } from "@reins/core";
import type { AnswerOptions, Approved } from "@reins/host";
import { z } from "zod";
import { clipFields } from "../http/clip.ts";
import { findApproval, runIdOfApproval } from "../http/find-approval.ts";
import { approvalQuery, approvalsQuery } from "../http/queries.ts";
import { jsonResponse } from "../responses.ts";
import { CallerError } from "./errors.ts";
import { claimedBy } from "./input-schemas.ts";
import { type Route, route } from "./route.ts";
import type { View } from "./view-schemas.ts";
import { answerView, approvalView, errorView } from "./views.ts";
import type { Visit } from "./visit.ts";

const denyBody = z.strictObject({ by: claimedBy, note: z.string().optional() });
const approveBody = denyBody.extend({
  response: z.unknown().optional().describe("A question's answer."),
  always: z.boolean().optional().describe("Needs `grants`."),
  prefix: z.string().optional().describe("Needs `grants`."),
});

export const approvalRoutes: Route[] = [
  route({
    name: "listApprovals",
    method: "GET",
    path: "/api/approvals",
    summary: "The unanswered approvals of the runs that the caller can see, oldest first.",
    query: approvalsQuery,
    replies: { 200: "Approvals" },
    async handle(visit, { query }) {
      const { visible, host } = visit;
      const runs =
        query.run === undefined
          ? await visible.runs({ status: ["running", "suspended"] })
          : [await visible.find(query.run)];
      const approvals = (await Promise.all(runs.map(({ id }) => host.approvals(id)))).flat();
      approvals.sort((a, b) => Date.parse(a.requestedAt) - Date.parse(b.requestedAt));
      const views = await approvalViews(visit, approvals);
      return jsonResponse(views.map((view) => clipFields(view, query.clip)));
    },
  }),
  route({
    name: "getApproval",
    method: "GET",
    path: "/api/approvals/:id",
    summary: "An approval, and what has become of it.",
    query: approvalQuery,
    replies: { 200: "ApprovalState" },
    async handle(visit, { params, query }) {
      const { status, answer, ...approval } = await findVisibleApproval(visit, params.id);
      const view = approvalView(visit.viewer, approval, await visit.canApprove(approval));
      return jsonResponse(
        clipFields({ ...view, status, answer: answer && answerView(visit.viewer, answer) }, query.clip),
      );
    },
  }),
  route({
    name: "approve",
    method: "POST",
    path: "/api/approvals/:id/approve",
    summary: "Approves as the caller, where `canApprove` lets them, and resumes the run.",
    body: approveBody,
    replies: { 200: "Answered" },
    async handle(visit, { params, body: { note, response, always, prefix } }) {
      const approval = await findAnswerable(visit, params.id);
      if (always || prefix !== undefined) visit.require("grants");
      const options = { note, response: response as Json, always, prefix };
      return jsonResponse(await answerAndResume(visit, approval, true, options));
    },
  }),
  route({
    name: "deny",
    method: "POST",
    path: "/api/approvals/:id/deny",
    summary: "Refuses as the caller, where `canApprove` lets them, and resumes the run.",
    body: denyBody,
    replies: { 200: "Answered" },
    async handle(visit, { params, body: { note } }) {
      return jsonResponse(await answerAndResume(visit, await findAnswerable(visit, params.id), false, { note }));
    },
  }),
];

export function approvalViews(visit: Visit, approvals: Approval[]): Promise<View<"Approval">[]> {
  return Promise.all(approvals.map(async (each) => approvalView(visit.viewer, each, await visit.canApprove(each))));
}

async function findVisibleApproval({ visible, host }: Visit, id: string): ReturnType<typeof findApproval> {
  const runId = runIdOfApproval(id);
  const run = await visible.find(runId);
  if (run.id !== runId) throw new CallerError("APPROVAL_NOT_FOUND", "There is no such approval.");
  return findApproval(host, id);
}

async function findAnswerable(visit: Visit, id: string): Promise<Approval> {
  const { status: _status, answer: _answer, ...approval } = await findVisibleApproval(visit, id);
  await requireApprover(visit, approval);
  return approval;
}

export async function requireApprover(visit: Visit, approval: Approval): Promise<void> {
  if (!(await visit.canApprove(approval))) throw new CallerError("FORBIDDEN", "This approval is not yours to answer.");
}

export async function answerAndResume(
  { host, resumer, caller, viewer }: Visit,
  { id, runId }: Approval,
  isApproved: boolean,
  options: AnswerOptions,
): Promise<View<"Answered">> {
  const answered: Approved = await host[isApproved ? "approve" : "deny"](id, { ...options, by: caller.principal.id });
  for (const other of answered.covered ?? []) {
    if (other.runId !== runId) void resumer.resumeAfterAnswer(other.runId);
  }
  const failure = await resumer.resumeBeforeReply(runId);
  return {
    ...approvalView(viewer, answered, true),
    grant: answered.grant && { id: answered.grant.id },
    resumeError: failure && errorView(viewer, failure, "run"),
  };
}
