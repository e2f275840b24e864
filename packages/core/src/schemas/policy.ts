import { z } from "zod";
import { labelPolicySchema } from "./labels.ts";

export const builtInTools = ["shell", "read", "edit", "write", "glob", "grep", "web_fetch", "web_search"] as const;

export const tierSchema = z.enum(["fast", "balanced", "powerful"]);
export type Tier = z.infer<typeof tierSchema>;

export const reasoningSchema = z.enum(["low", "medium", "high", "max"]);
export type Reasoning = z.infer<typeof reasoningSchema>;

const patterns = z.array(z.string().min(1));

export const policySchema = z.strictObject({
  version: z.literal(1),
  model: z.strictObject({
    class: tierSchema.describe("The tier of a task that names no model."),
    reasoning: reasoningSchema.describe("The effort to ask of a model."),
  }),
  runtime: z.strictObject({
    filesystem: z.enum(["read-only", "workspace-write"]).describe("Whether the workspace may be written."),
    approval: z
      .enum(["manual", "guarded-auto", "full-auto"])
      .describe("Ask before every write; before what is listed or unclear; or only before what is listed."),
    network_access: z.boolean().describe("If false, commands have no network and the web tools ask."),
    tools: z
      .array(z.enum(builtInTools))
      .refine((tools) => new Set(tools).size === tools.length, "List each tool once.")
      .describe("The built-in tools that an agent may be given."),
  }),
  safety: z.strictObject({
    protected_paths: patterns.describe("Neither read nor written. Patterns as in .gitignore."),
    dangerous_shell_commands: z.strictObject({ ask: patterns.describe("`*` matches any text.") }),
  }),
  targets: z
    .strictObject({
      claude: z.strictObject({ claude_md_excludes: patterns.optional() }).optional(),
      codex: z
        .strictObject({
          sandbox_mode: z.enum(["read-only", "workspace-write", "danger-full-access"]).optional(),
          approval_policy: z.enum(["on-request", "untrusted", "never"]).optional(),
          network_access: z.boolean().optional(),
        })
        .optional(),
    })
    .optional()
    .describe("Shapes compiled settings. Never loosens a run that Reins governs."),
  labels: labelPolicySchema
    .optional()
    .describe("A call that sends data out asks if its task holds both labels. Tools by name; `*` matches any text."),
});
export type Policy = z.infer<typeof policySchema>;

const usualSecrets = [
  ".env",
  ".env.*",
  "!.env.example",
  "!.env.sample",
  "!.env.template",
  "!.env.dist",
  "!.env.*.example",
  ".netrc",
  ".git-credentials",
  // Installed packages hold none of the user's secrets, and would be searched before every command.
  "!**/node_modules/**",
  "!**/.venv/**",
  "~/.ssh/**",
  "~/.gnupg/**",
  "~/.aws/**",
  "~/.azure/**",
  "~/.kube/**",
  "~/.config/gcloud/**",
  "~/.config/gh/**",
  "~/.config/git/credentials",
  "~/.git-credentials",
  "~/.netrc",
  "~/.npmrc",
  "~/.pypirc",
  "~/.pgpass",
  "~/.cargo/credentials.toml",
  "~/.docker/config.json",
];

/** What holds when the host names no policy. */
export const defaultPolicy: Policy = {
  version: 1,
  model: { class: "balanced", reasoning: "medium" },
  runtime: { filesystem: "workspace-write", approval: "manual", network_access: false, tools: [...builtInTools] },
  safety: { protected_paths: usualSecrets, dangerous_shell_commands: { ask: [] } },
};
