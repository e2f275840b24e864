import type { Json } from "@reins/core";
import { Hono } from "hono";
import { z } from "zod";
import { readJson } from "../read-json.ts";
import { jsonResponse } from "../responses.ts";
import type { ApiEnv } from "./context.ts";
import { maxBodyBytes, parseQuery } from "./input.ts";

const signalQuery = z.strictObject({ id: z.string().optional(), by: z.string().optional() });

export const signalRoutes = new Hono<ApiEnv>();

// The whole body is the signal's data, so that another service's webhook can be passed on as it is.
signalRoutes.post("/api/runs/:id/signals/:name", async (context) => {
  const { host, resumer, by } = context.var.caller;
  const { id, name } = context.req.param();
  const options = { by, id: context.req.header("idempotency-key"), ...parseQuery(context, signalQuery) };
  const data = (await readJson(context.req.raw, maxBodyBytes)) as Json | undefined;
  const signalled = await host.signal(id, name, data, options);

  const resumeError = await resumer.resumeBeforeReply(signalled.runId);
  return jsonResponse({ ...signalled, resumeError }, 202);
});
