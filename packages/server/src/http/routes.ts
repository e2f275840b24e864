import { setTimeout as delay } from "node:timers/promises";
import { type Approval, budgetSchema, type ErrorInfo, jsonSchema, ReinsError, type RunEvent } from "@reins/core";
import type { RunDetail, RunResult } from "@reins/host";
import { z } from "zod";
import { clipped } from "./clip.ts";
import { findApproval } from "./find-approval.ts";
import { bodyOf, checked, type Exchange, type Routes } from "./router.ts";
import { streamEvents } from "./stream.ts";
import { submit } from "./submit.ts";

/** An answer's reply waits this long for the run to go on, so that what the client asks next usually shows it. */
const takeUpWithinMs = 500;

const count = z
  .string()
  .regex(/^\d{1,9}$/, "Give a whole number.")
  .transform(Number);
const clip = count.pipe(z.number().min(256)).optional();
const statuses = z
  .string()
  .transform((list) => list.split(","))
  .pipe(z.array(z.enum(["running", "suspended", "completed", "failed", "cancelled"])));
const by = z.string().min(1).max(200).optional();

const listQuery = z.strictObject({ status: statuses.optional(), limit: count.pipe(z.number().min(1)).default(100) });
const eventsQuery = z.strictObject({ after: count.optional(), follow: z.enum(["true", "false"]).optional(), clip });
const resultQuery = z.strictObject({ wait: count.pipe(z.number().max(3600)).default(30) });
const approvalsQuery = z.strictObject({ run: z.string().optional(), clip });
const approvalQuery = z.strictObject({ clip });
const resumeBody = z.strictObject({
  inDoubt: z.enum(["retry", "skip", "fail"]).optional(),
  budget: budgetSchema.optional(),
});
const denyBody = z.strictObject({ by, note: z.string().optional() });
const approveBody = denyBody.extend({ response: jsonSchema.optional() });

export const routes: Routes = {
  "POST /api/session": async ({ sessionKey }) => ({ key: sessionKey }),
  "POST /api/runs": submit,
  "GET /api/runs": ({ host, query }) => host.runs(checked(listQuery, query)),
  "GET /api/runs/:id": ({ host }, id) => host.get(id),
  "GET /api/runs/:id/graph": ({ host }, id) => host.graph(id),
  "GET /api/runs/:id/result": result,
  "GET /api/runs/:id/events": events,
  "GET /api/runs/:id/events/:seq": oneEvent,
  "GET /api/runs/:id/artifacts": ({ host }, id) => host.artifacts(id),
  "GET /api/runs/:id/artifacts/:reference": artifact,
  async "POST /api/runs/:id/resume"(exchange, id) {
    const run = await exchange.host.resume(id, await bodyOf(exchange, resumeBody));
    exchange.onward.resumed(run);
    exchange.response.statusCode = 202;
    return { id: run.id };
  },
  async "POST /api/runs/:id/cancel"(exchange, id) {
    await exchange.host.cancel(id, { by: exchange.by, ...(await bodyOf(exchange, z.strictObject({ by }))) });
    return { id, status: "cancelled" };
  },
  async "GET /api/approvals"({ host, query }) {
    const { run, clip } = checked(approvalsQuery, query);
    return (await host.approvals(run)).map((approval) => clipped(approval, clip));
  },
  async "GET /api/approvals/:id"({ host, query }, id) {
    const { clip } = checked(approvalQuery, query);
    return clipped(await findApproval(host, id), clip);
  },
  "POST /api/approvals/:id/approve": (exchange, id) => answer(exchange, id, "approve"),
  "POST /api/approvals/:id/deny": (exchange, id) => answer(exchange, id, "deny"),
};

type Answered = Approval & { resumeError?: ErrorInfo };

async function answer(exchange: Exchange, id: string, verdict: "approve" | "deny"): Promise<Answered> {
  const { host, onward, by } = exchange;
  const given = await bodyOf(exchange, verdict === "approve" ? approveBody : denyBody);
  const approval = await host[verdict](id, { by, ...given });
  const patience = delay(takeUpWithinMs, undefined, { ref: false });
  return { ...approval, resumeError: await Promise.race([onward.proceed(approval.runId), patience]) };
}

async function events(exchange: Exchange, id: string): Promise<void> {
  const { host, onward, request, query, signal } = exchange;
  const { follow, clip, ...given } = checked(eventsQuery, query);
  const header = z.object({ "last-event-id": count.optional() });
  const after = checked(header, { ...request.headers })["last-event-id"] ?? given.after;
  // Rejects for an unknown run while the status can still say so.
  await host.approvals(id);
  const source =
    follow === "false" ? host.events(id, { after, signal }) : onward.follow(id, { after, deltas: true, signal });
  await streamEvents(exchange, source, clip);
}

async function oneEvent({ host }: Exchange, id: string, text: string): Promise<RunEvent> {
  const { seq } = checked(z.object({ seq: count.pipe(z.number().min(1)) }), { seq: text });
  for await (const event of host.events(id, { after: seq - 1 })) return event;
  throw new ReinsError("EVENT_NOT_FOUND", `Run ${id} has no event ${seq}.`);
}

async function result(exchange: Exchange, id: string): Promise<RunResult | { runId: string; status: "running" }> {
  const { host, onward, query, response } = exchange;
  const waited = new AbortController();
  const timer = setTimeout(() => waited.abort(), checked(resultQuery, query).wait * 1000);
  const signal = AbortSignal.any([exchange.signal, waited.signal]);
  try {
    for await (const _ of onward.follow(id, { signal })) if (signal.aborted) break;
  } finally {
    clearTimeout(timer);
  }
  const ended = resultOf(await host.get(id));
  if (!ended) response.statusCode = 202;
  return ended ?? { runId: id, status: "running" };
}

function resultOf(run: RunDetail): RunResult | undefined {
  const { id: runId, status, usage, output = null, error, suspension, approvals } = run;
  if (status === "completed") return { runId, status, output, usage };
  if (status === "cancelled") return { runId, status, usage };
  if (status === "failed" && error) return { runId, status, error, usage };
  if (status === "suspended" && suspension) return { runId, status, ...suspension, approvals, usage };
  return undefined;
}

/** Whatever type it claims, an artifact leaves as bytes to be saved, which no browser renders or runs. */
async function artifact({ host, response }: Exchange, id: string, reference: string): Promise<void> {
  const content = await host.artifact(id, reference);
  const name = (reference.split("/").at(-1) ?? "").replace(/[^\w.-]/g, "_").slice(-200);
  response.writeHead(200, {
    "Content-Type": "application/octet-stream",
    "Content-Disposition": `attachment; filename="${name || "artifact"}"`,
    "Content-Length": content.length,
  });
  response.end(content);
}
