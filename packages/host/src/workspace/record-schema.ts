// The shape of a `files` record. A run may have been imported, and its records name paths and git objects.
import { ReinsError } from "@reins/core";
import { z } from "zod";

const oid = z.string().regex(/^[0-9a-f]{40}$/);
const path = z.string().refine((text) => !/(^|\/)\.{0,2}(\/|$)|\0/.test(text), "It leads out of the workspace.");
const version = z.object({
  oid,
  mode: z.enum(["100644", "100755", "120000"]),
  size: z.int().min(0),
  blob: z
    .string()
    .regex(/^[0-9a-f]{64}$/)
    .optional(),
});
export const changesSchema = z.array(z.object({ path, before: version.optional(), after: version.optional() }));
const call = z.object({ tool: z.string(), callId: z.string().optional(), stepId: z.string().optional() });
const leftOut = z.object({ path: z.string(), reason: z.string() });

const bodySchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("base"),
    worktree: z.string(),
    commit: z
      .string()
      .regex(/^[0-9a-f]{40,64}$/)
      .optional(),
    prefix: path.or(z.literal("")),
    changes: changesSchema,
  }),
  z.object({ kind: z.literal("copy"), worktree: z.string(), id: z.string(), folder: z.string(), tree: oid }),
  z.object({
    kind: z.literal("before"),
    worktree: z.string().optional(),
    call,
    tree: oid.optional(),
    skipped: z.array(leftOut.extend({ stamp: z.string() })).optional(),
    until: z.number().optional(),
    named: z.array(z.object({ path, version: version.optional() })).optional(),
  }),
  z.object({
    kind: z.literal("after"),
    worktree: z.string().optional(),
    call: call.optional(),
    changes: changesSchema,
    tree: oid.optional(),
    certain: z.boolean(),
    leftOut: z.array(leftOut).optional(),
    failure: z.string().optional(),
  }),
]);

/** What is wrong with a record's body, if anything. */
export function faultOfRecord(body: unknown): string | undefined {
  const issue = bodySchema.safeParse(body).error?.issues[0];
  return issue && `${issue.path.join(".")}: ${issue.message}`;
}

export function refuseMalformed(runId: string, position: number, body: unknown): void {
  const fault = faultOfRecord(body);
  if (fault === undefined) return;
  throw new ReinsError("STORE_DAMAGED", `Record ${position} of run ${runId} is malformed. ${fault}`, {
    hint: "No file was changed. If the run was imported, export it again from where it ran.",
  });
}
