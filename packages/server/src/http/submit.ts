import { realpath } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import {
  budgetSchema,
  executionSchema,
  isJsonObject,
  type JsonObject,
  jsonObjectSchema,
  type ManifestInput,
  type Problem,
  ReinsError,
} from "@reins/core";
import type { Run } from "@reins/host";
import { z } from "zod";
import { readJson } from "../guard.ts";
import { checked, type Exchange } from "./router.ts";

const common = {
  runId: z.string().optional(),
  runtime: z.string().optional(),
  model: z.string().optional(),
  execution: executionSchema.optional(),
  budget: budgetSchema.optional(),
  dryRun: z.boolean().optional(),
};
const manifestBody = z.strictObject({
  manifest: z.union([z.string().min(1), jsonObjectSchema]),
  variables: jsonObjectSchema.optional(),
  ...common,
});
const expertBody = z.strictObject({
  expert: z.string().min(1),
  query: z.string(),
  continue: z.string().optional(),
  ...common,
});

export async function submit(exchange: Exchange): Promise<{ id: string; warnings: Problem[] }> {
  const { id, warnings } = await start(exchange, (await readJson(exchange.request)) ?? {});
  exchange.response.statusCode = 201;
  exchange.response.setHeader("Location", `/api/runs/${encodeURIComponent(id)}`);
  return { id, warnings };
}

async function start({ host, root, principal }: Exchange, body: unknown): Promise<Run> {
  if (isJsonObject(body) && "expert" in body) {
    const { expert, query, ...options } = checked(expertBody, body);
    return host.runExpert(await expertIn(root, expert), query, { ...options, principal });
  }
  const { manifest, ...options } = checked(manifestBody, body);
  if (typeof manifest === "string") return host.run(await fileIn(root, manifest), { ...options, principal });
  await confineSteps(root, manifest);
  return host.run(manifest as ManifestInput, { ...options, principal });
}

/** A manifest that a request brings along can name files too. The host checks the rest of it. */
async function confineSteps(root: string, holder: JsonObject): Promise<void> {
  for (const step of Array.isArray(holder.steps) ? holder.steps.filter(isJsonObject) : []) {
    if (typeof step.manifestRef === "string") step.manifestRef = await fileIn(root, step.manifestRef);
    if (typeof step.expert === "string") step.expert = await expertIn(root, step.expert);
    if (isJsonObject(step.manifest)) await confineSteps(root, step.manifest);
    await confineSteps(root, step);
  }
}

async function expertIn(root: string, reference: string): Promise<string> {
  return /\.(md|toml|ya?ml|json)$/i.test(reference) ? fileIn(root, reference) : reference;
}

/** The same refusal for a file that is missing and one that is outside, so it tells nothing of what is out there. */
async function fileIn(root: string, path: string): Promise<string> {
  const file = resolve(root, path);
  const isInside = (candidate: string): boolean => {
    const route = relative(root, candidate);
    return route.split(sep)[0] !== ".." && !isAbsolute(route);
  };
  const real = isInside(file) ? await realpath(file).catch(() => undefined) : undefined;
  if (real !== undefined && isInside(real)) return file;
  throw new ReinsError("INVALID_INPUT", `There is no file ${JSON.stringify(path)} inside the project folder.`, {
    hint: "Give a path from the folder that is being served. Links that lead out of it are not followed.",
  });
}
