import { z } from "zod";
import { principalSchema } from "./authority.ts";
import { jsonObjectSchema } from "./json.ts";

const text = z.string().min(1);

export const triggerSchema = z.strictObject({
  run: text.describe("The manifest or run manifest to start."),
  variables: jsonObjectSchema.optional().describe("Given to each run."),
  principal: principalSchema.optional().describe("Whose runs they are. `{id: local}` by default."),
  worktree: z.boolean().optional().describe("Each run works in a private copy of the workspace."),
  cron: text.optional().describe("Five fields, or six with seconds in front. Give one of `cron` and `webhook`."),
  timezone: text.optional().describe("Of `cron`, such as `Europe/Berlin`. UTC by default."),
  missed: z
    .enum(["once", "skip", "all"])
    .optional()
    .describe("How many of the firings that were missed are made late. `once` by default."),
  overlap: z
    .enum(["skip", "wait", "allow"])
    .optional()
    .describe("For a firing whose last run is unfinished. `skip` by default, and `wait` with `missed: all`."),
  webhook: z
    .strictObject({
      scheme: z.enum(["github", "standard"]).describe("How deliveries are signed: as by GitHub, or Standard Webhooks."),
      secretEnv: text.describe("The environment variable with the signing secret."),
      maxPerMinute: z.int().positive().optional().describe("New runs, in each daemon. 120 by default."),
    })
    .optional()
    .describe("Starts a run for each signed `POST /hooks/<trigger>`."),
});
export type TriggerConfig = z.infer<typeof triggerSchema>;

const notifiableEvents = [
  "approval.requested",
  "approval.resolved",
  "run.started",
  "run.suspended",
  "run.completed",
  "run.failed",
  "run.cancelled",
  "step.failed",
  "wait.started",
  "wait.ended",
  "task.moved",
  "notice",
] as const;

export const notifySchema = z.strictObject({
  on: z.array(z.enum(notifiableEvents)).min(1).describe("The events to send."),
  url: text.describe(`Where to post them. It counts as a secret, so write it as \`\${NAME}\`.`),
  format: z.enum(["json", "slack"]).optional().describe("`json`, the event itself, by default."),
  inspectorUrl: text.optional().describe("Where its readers reach the inspector, for a link to the run."),
});
export type NotifyConfig = z.infer<typeof notifySchema>;
