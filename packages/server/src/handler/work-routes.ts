// The routes that start, steer and stop runs.
import { budgetSchema, type JsonObject } from "@reins/core";
import type { Run } from "@reins/host";
import { z } from "zod";
import { chatRunPrefix } from "../chat/turns.ts";
import { jsonResponse } from "../responses.ts";
import { blameVariables, CallerError } from "./errors.ts";
import { claimedBy, messageSchema } from "./input-schemas.ts";
import { type Route, route } from "./route.ts";
import type { HandlerPermission } from "./types.ts";
import type { Visit } from "./visit.ts";

const operators = "The operator's, unless the application allows it.";
const choices = {
  runtime: z.string().optional().describe(operators),
  model: z.string().optional().describe(operators),
  budget: budgetSchema.optional().describe(operators),
};
const startBody = z.strictObject({
  agent: z.string().optional().describe("The name of an offered agent."),
  expert: z.string().optional().describe("The same as `agent`."),
  manifest: z.string("Give the name of an offered agent.").optional().describe("The same as `agent`."),
  query: messageSchema.optional().describe("For an Expert."),
  continue: z.string().optional().describe("For an Expert: a run of the caller's own."),
  variables: z.record(z.string(), z.unknown()).optional().describe("For a manifest."),
  runId: z.string().optional().describe(operators),
  worktree: z.boolean().optional().describe(operators),
  ...choices,
});
const resumeBody = z.strictObject({
  inDoubt: z.enum(["retry", "skip", "fail"]).optional().describe(operators),
  ...choices,
});

const followUpBody = z.strictObject({
  message: messageSchema,
  runId: startBody.shape.runId,
  runtime: choices.runtime,
  model: choices.model,
});

/** The run may be of an agent that is not offered, so this is the operator's. */
export const followUpPermission = "POST /api/runs/:id/follow-ups";

export const workRoutes: Route[] = [
  route({
    name: "listAgents",
    method: "GET",
    path: "/api/agents",
    summary: "The agents that a caller may start.",
    replies: { 200: "Agents" },
    async handle({ settings }) {
      const agents = [...settings.agents].map(([name, agent]) => ({
        name,
        kind: agent.manifest ? "manifest" : "expert",
      }));
      return jsonResponse(agents);
    },
  }),
  route({
    name: "startRun",
    method: "POST",
    path: "/api/runs",
    summary: "Starts an offered agent as the caller.",
    body: startBody,
    startsWork: true,
    replies: { 201: "Started" },
    async handle(visit, { body }) {
      const run = await start(visit, body);
      visit.reportFailure(run);
      const { id } = run;
      // It is relative, since a framework may have taken the base path off the request.
      return jsonResponse({ id }, 201, { Location: `runs/${encodeURIComponent(id)}` });
    },
  }),
  route({
    name: "resumeRun",
    method: "POST",
    path: "/api/runs/:id/resume",
    summary: "Goes on with a suspended, abandoned or failed run.",
    body: resumeBody,
    startsWork: true,
    replies: { 202: "Started" },
    async handle(visit, { params, body }) {
      const { id } = await visit.visible.find(params.id);
      for (const option of Object.keys(body)) visit.require(option as keyof typeof body);
      visit.resumer.trackResumed(await visit.host.resume(id, body));
      return jsonResponse({ id }, 202);
    },
  }),
  route({
    name: "sendMessage",
    method: "POST",
    path: "/api/runs/:id/messages",
    summary: "Gives a message to a running or suspended run of the caller's own.",
    body: z.strictObject({ message: messageSchema, id: z.string().min(1).max(200).optional(), by: claimedBy }),
    takesFiles: true,
    startsWork: true,
    replies: { 202: "Sent" },
    async handle({ owned, host, caller }, { params, body }) {
      // The model acts on it with its owner's rights, so seeing a run is not enough.
      const run = await owned.find(params.id);
      const { runId, id } = await host.send(run.id, body.message, { id: body.id, by: caller.principal.id });
      return jsonResponse({ runId, id }, 202);
    },
  }),
  route({
    name: "followUp",
    method: "POST",
    path: "/api/runs/:id/follow-ups",
    summary: `Continues a run of the caller's own with its Expert. Needs \`${followUpPermission}\`.`,
    body: followUpBody,
    takesFiles: true,
    startsWork: true,
    replies: { 201: "Started" },
    async handle(visit, { params, body: { message, ...chosen } }) {
      const { id } = await visit.owned.find(params.id);
      visit.require(followUpPermission);
      requireChoices(visit, chosen);
      const run = await visit.host.followUp(id, message, chosen);
      visit.reportFailure(run);
      return jsonResponse({ id: run.id }, 201);
    },
  }),
  route({
    name: "cancelRun",
    method: "POST",
    path: "/api/runs/:id/cancel",
    summary: "Stops a run for good.",
    body: z.strictObject({ by: claimedBy }),
    replies: { 200: "Stopped" },
    async handle({ visible, host, caller }, { params }) {
      const { id } = await visible.find(params.id);
      await host.cancel(id, { by: caller.principal.id });
      return jsonResponse({ id, status: "cancelled" });
    },
  }),
];

function requireChoices(visit: Visit, chosen: { runId?: string }): void {
  for (const option of Object.keys(chosen)) {
    visit.require(option === "worktree" ? "workspace" : (option as HandlerPermission));
  }
  if (chosen.runId?.startsWith(chatRunPrefix)) {
    throw new CallerError("INVALID_INPUT", `The ids that start with ${chatRunPrefix} are those of chats.`);
  }
}

async function start(visit: Visit, body: z.infer<typeof startBody>): Promise<Run> {
  const { agent, expert, manifest, query, variables, continue: earlier, ...chosen } = body;
  requireChoices(visit, chosen);

  const names = [agent, expert, manifest].filter((given) => given !== undefined);
  const name = names[0];
  if (name === undefined || names.length > 1) throw new CallerError("INVALID_INPUT", "Name one `agent`.");
  const offered = visit.agent(name);
  const options = { ...chosen, principal: visit.caller.principal };

  if (offered.manifest) {
    if (query !== undefined || earlier !== undefined) {
      throw new CallerError("INVALID_INPUT", `${name} takes \`variables\`, and no \`query\` or \`continue\`.`);
    }
    return visit.host.run(offered.manifest, { ...options, variables: variables as JsonObject }).catch(blameVariables);
  }
  if (query === undefined || variables !== undefined) {
    throw new CallerError("INVALID_INPUT", `${name} takes a \`query\`, and no \`variables\`.`);
  }
  const earlierRun = earlier === undefined ? undefined : await visit.owned.find(earlier);
  return visit.host.runExpert(offered.expert, query, { ...options, continue: earlierRun?.id });
}
