// The routes that show runs.
import type { RunDetail } from "@reins/host";
import { z } from "zod";
import { validate } from "../http/input.ts";
import { eventParams, eventsHeaders, eventsQuery, resultQuery, runsQuery } from "../http/queries.ts";
import { streamEvents } from "../http/stream.ts";
import { waitForStop } from "../http/wait-for-stop.ts";
import { attachmentResponse, jsonResponse } from "../responses.ts";
import { approvalViews } from "./approval-routes.ts";
import { CallerError, readingInput } from "./errors.ts";
import { eventView } from "./event-view.ts";
import { type Route, route } from "./route.ts";
import type { View } from "./view-schemas.ts";
import { artifactViews, errorView, messageView, stepView, summaryView } from "./views.ts";
import type { Visit } from "./visit.ts";

const maxRunsListed = 1000;

export const readRoutes: Route[] = [
  route({
    name: "listRuns",
    method: "GET",
    path: "/api/runs",
    summary: "The runs that the caller can see, newest first.",
    query: runsQuery.extend({ limit: runsQuery.shape.limit.pipe(z.number().max(maxRunsListed)) }),
    replies: { 200: "Runs" },
    async handle({ visible, viewer }, { query }) {
      const runs = await visible.runs(query);
      return jsonResponse(runs.map((run) => summaryView(viewer, run)));
    },
  }),
  route({
    name: "getRun",
    method: "GET",
    path: "/api/runs/:id",
    summary: "A run's status, steps, approvals and output.",
    replies: { 200: "Run" },
    async handle(visit, { params }) {
      const { id } = await visit.visible.find(params.id);
      return jsonResponse(await detailView(visit, await visit.host.get(id)));
    },
  }),
  route({
    name: "getResult",
    method: "GET",
    path: "/api/runs/:id/result",
    summary: "A run's result, once it has stopped. 202 if it is still running after `wait` seconds.",
    query: resultQuery,
    replies: { 200: "Result", 202: "Result" },
    async handle(visit, { params, query, context }) {
      const { id } = await visit.visible.find(params.id);
      const signal = AbortSignal.any([context.req.raw.signal, visit.closed]);
      const release = visit.takeStream();
      await waitForStop(visit.resumer, id, query.wait, signal).finally(release);

      // The run may have been pruned meanwhile, and its id given to another.
      await visit.visible.find(id);
      const { status, usage, output, error, suspension, approvals } = await detailView(visit, await visit.host.get(id));
      if (status === "running") return jsonResponse({ runId: id, status }, 202);
      const waiting = status === "suspended" ? { ...suspension, approvals } : undefined;
      return jsonResponse({ runId: id, status, usage, output, error, ...waiting } satisfies View<"Result">);
    },
  }),
  route({
    name: "getGraph",
    method: "GET",
    path: "/api/runs/:id/graph",
    summary: "The order of a run's steps.",
    replies: { 200: "Graph" },
    async handle({ visible, host }, { params }) {
      const { name, steps } = await host.graph((await visible.find(params.id)).id);
      return jsonResponse({ name, steps: steps.map(stepView) });
    },
  }),
  route({
    name: "streamEvents",
    method: "GET",
    path: "/api/runs/:id/events",
    summary: "A run's events, as server-sent events. `Last-Event-ID` overrides `after`.",
    query: eventsQuery,
    replies: { 200: "event stream" },
    async handle(visit, { params, query, context }) {
      const { id } = await visit.visible.find(params.id);
      const headers = await readingInput(() => validate(eventsHeaders, context.req.header()));
      const after = headers["last-event-id"] ?? query.after;
      const release = visit.takeStream();
      return streamEvents(context, query.clip, async function* (clientLeft) {
        const signal = AbortSignal.any([clientLeft, visit.closed]);
        const events =
          query.follow === "false"
            ? visit.host.events(id, { after, signal })
            : visit.resumer.follow(id, { after, deltas: true, signal });
        try {
          for await (const event of events) {
            const view = eventView(visit.viewer, event);
            if (view) yield view;
          }
          // The stream's last message must not say that the run has stopped.
          visit.closed.throwIfAborted();
        } catch (error) {
          throw visit.errorOf(error);
        } finally {
          release();
        }
      });
    },
  }),
  route({
    name: "getEvent",
    method: "GET",
    path: "/api/runs/:id/events/:seq",
    summary: "One whole event.",
    replies: { 200: "Event" },
    async handle({ visible, host, viewer }, { params }) {
      const { id } = await visible.find(params.id);
      const { seq } = await readingInput(() => validate(eventParams, params));
      for await (const event of host.events(id, { after: seq - 1 })) {
        const view = eventView(viewer, event);
        if (view) return jsonResponse(view);
        break;
      }
      throw new CallerError("EVENT_NOT_FOUND", `Run ${id} has no event ${seq}.`);
    },
  }),
  route({
    name: "getConversation",
    method: "GET",
    path: "/api/runs/:id/conversation",
    summary: "What was said in a run, and in those that it continues.",
    replies: { 200: "Conversation" },
    async handle(visit, { params }) {
      const { visible, host, viewer } = visit;
      const thread = await host.conversation((await visible.find(params.id)).id);
      const runs: View<"Conversation">["runs"] = [];
      for (const run of thread.runs) {
        const unread = run.unread.map((message) => messageView(viewer, message));
        runs.push({ ...summaryView(viewer, run), messages: await messagesOf(visit, run.id), unread });
      }
      return jsonResponse({ id: thread.id, latest: thread.latest, runs });
    },
  }),
  route({
    name: "listArtifacts",
    method: "GET",
    path: "/api/runs/:id/artifacts",
    summary: "A run's files.",
    replies: { 200: "Artifacts" },
    async handle({ visible, host, viewer }, { params }) {
      const { id } = await visible.find(params.id);
      return jsonResponse(artifactViews(viewer, await host.artifacts(id)));
    },
  }),
  route({
    name: "getArtifact",
    method: "GET",
    path: "/api/runs/:id/artifacts/:reference",
    summary: "One of a run's files, by its id or name.",
    replies: { 200: "bytes" },
    async handle({ visible, host, viewer }, { params: { id: runReference, reference } }) {
      const { id } = await visible.find(runReference);
      const artifacts = artifactViews(viewer, await host.artifacts(id));
      const artifact = artifacts.findLast((each) => each.id === reference || each.name === reference);
      if (!artifact) throw new CallerError("ARTIFACT_NOT_FOUND", "There is no such artifact.");
      return attachmentResponse(artifact.name, await host.artifact(id, artifact.id));
    },
  }),
];

async function detailView(visit: Visit, run: RunDetail): Promise<View<"Run">> {
  const { viewer, host } = visit;
  const owner = viewer.sees("principals") ? (await host.ownerOf(run.id)).principal : undefined;
  return {
    ...summaryView(viewer, run),
    principal: owner && { id: owner.id, actsFor: owner.actsFor },
    continues: run.continues,
    output: run.output,
    error: run.error && errorView(viewer, run.error, "run"),
    approvals: await approvalViews(visit, run.approvals),
    steps: run.steps.map(({ id, type, status }) => ({ id, type, status })),
  };
}

/** Made from the events, since the model's own transcript also holds prompts, instruction files and rules. */
async function messagesOf({ host, viewer }: Visit, runId: string): Promise<View<"Message">[]> {
  const { question } = await host.ownerOf(runId);
  const messages = question ? [messageView(viewer, question)] : [];
  const proposedByModel = new Set<string | undefined>();
  for await (const recorded of host.events(runId)) {
    const event = eventView(viewer, recorded);
    if (event?.type === "model.completed" || event?.type === "message.received") messages.push(event.message);
    if (event?.type === "tool.proposed" && !event.childId && !event.parentCallId) proposedByModel.add(event.path);
    if (event?.type === "tool.completed" && proposedByModel.has(event.path)) {
      const { callId = "", tool: name, output, error } = event;
      messages.push({ role: "tool", content: [{ type: "tool-result", result: { callId, name, output, error } }] });
    }
  }
  return messages;
}
