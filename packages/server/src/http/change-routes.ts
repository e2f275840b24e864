// The routes for what a run did to files.
import { Hono } from "hono";
import { z } from "zod";
import { attachmentResponse, jsonResponse } from "../responses.ts";
import type { ApiEnv } from "./context.ts";
import { parseBody, parseQuery, wholeNumber } from "./input.ts";

/** A page has files of at most this much content, old and new, or else one file. */
const maxPageContentBytes = 4 * 1024 * 1024;
const maxPagePatchBytes = 1024 * 1024;

const name = z.string().min(1).optional();
const flag = z.boolean().optional();

const patchQuery = z.strictObject({ from: name, call: name });
const diffQuery = patchQuery.extend({
  offset: wholeNumber.optional(),
  limit: wholeNumber.pipe(z.number().min(1).max(1000)).default(100),
});
const undoBody = z.strictObject({ to: name, redo: flag, dryRun: flag });
const applyBody = z.strictObject({ from: name, branch: name, dryRun: flag });

export const changeRoutes = new Hono<ApiEnv>();

changeRoutes.get("/api/runs/:id/changes", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.changes(context.req.param("id")));
});

changeRoutes.get("/api/runs/:id/comparison", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.comparison(context.req.param("id")));
});

changeRoutes.get("/api/runs/:id/diff", async (context) => {
  const { host } = context.var.caller;
  const options = { ...parseQuery(context, diffQuery), maxBytes: maxPageContentBytes };
  const { runId, bytes, files, total, next, leftOut, warnings } = await host.diff(context.req.param("id"), options);
  return jsonResponse({ runId, ...clipPatch(bytes), files, total, next, leftOut, warnings });
});

changeRoutes.get("/api/runs/:id/patch", async (context) => {
  const { host } = context.var.caller;
  const { runId, bytes } = await host.diff(context.req.param("id"), parseQuery(context, patchQuery));
  return attachmentResponse(`${runId}.patch`, bytes);
});

changeRoutes.post("/api/runs/:id/undo", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.undo(context.req.param("id"), await parseBody(context, undoBody)));
});

changeRoutes.post("/api/runs/:id/apply", async (context) => {
  const { host } = context.var.caller;
  return jsonResponse(await host.apply(context.req.param("id"), await parseBody(context, applyBody)));
});

/** A patch that is too long is cut at the end of a line. */
function clipPatch(bytes: Uint8Array): { patch: string; clipped?: true } {
  if (bytes.length <= maxPagePatchBytes) return { patch: Buffer.from(bytes).toString() };
  const start = Buffer.from(bytes.subarray(0, maxPagePatchBytes));
  return { patch: start.toString("utf8", 0, start.lastIndexOf("\n") + 1), clipped: true };
}
