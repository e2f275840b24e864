import {
  budgetSchema,
  executionSchema,
  isJsonObject,
  type JsonObject,
  jsonObjectSchema,
  labelSchema,
  type ManifestInput,
} from "@reins/core";
import type { Run } from "@reins/host";
import { z } from "zod";
import type { Caller } from "./context.ts";
import { messageInput } from "./conversation-routes.ts";
import { validate } from "./input.ts";
import { resolveExpert, resolveProjectFile } from "./project-files.ts";

const runOptions = {
  runId: z.string().optional(),
  runtime: z.string().optional(),
  model: z.string().optional(),
  execution: executionSchema.optional(),
  budget: budgetSchema.optional(),
  worktree: z.boolean().optional(),
  dryRun: z.boolean().optional(),
  labels: z.record(z.string(), z.array(labelSchema)).optional(),
};
const manifestBody = z.strictObject({
  manifest: z.union([z.string().min(1), jsonObjectSchema]),
  variables: jsonObjectSchema.optional(),
  ...runOptions,
});
const expertBody = z.strictObject({
  expert: z.string().min(1),
  query: messageInput,
  continue: z.string().optional(),
  ...runOptions,
});

export const submitKeys = Object.keys({ ...manifestBody.shape, ...expertBody.shape });

/** Starts the run that the body of `POST /api/runs` describes. Any file that it names must be inside the project. */
export async function submitRun({ host, root, principal }: Caller, body: unknown): Promise<Run> {
  if (isJsonObject(body) && "expert" in body) {
    const { expert, query, ...options } = validate(expertBody, body);
    const reference = await resolveExpert(root, expert);
    return host.runExpert(reference, query, { ...options, principal });
  }

  const { manifest, ...options } = validate(manifestBody, body);
  if (typeof manifest === "string") {
    const file = await resolveProjectFile(root, manifest);
    return host.run(file, { ...options, principal });
  }
  await resolveStepFiles(root, manifest);
  return host.run(manifest as ManifestInput, { ...options, principal });
}

/** Checks the files that an inline manifest names, and makes their paths absolute in place. The host checks the rest. */
async function resolveStepFiles(root: string, parent: JsonObject): Promise<void> {
  if (!Array.isArray(parent.steps)) return;
  for (const step of parent.steps.filter(isJsonObject)) {
    if (typeof step.manifestRef === "string") step.manifestRef = await resolveProjectFile(root, step.manifestRef);
    if (typeof step.expert === "string") step.expert = await resolveExpert(root, step.expert);
    if (isJsonObject(step.manifest)) await resolveStepFiles(root, step.manifest);
    await resolveStepFiles(root, step);
  }
}
