import { z } from "zod";
import { envelopeSchema, ruleSchema } from "./authority.ts";
import { durationSchema, timeoutSchema } from "./duration.ts";
import { jsonObjectSchema } from "./json.ts";
import { budgetSchema } from "./manifest.ts";
import { providerOptionsSchema } from "./message.ts";
import { policySchema } from "./policy.ts";

const name = z.string().min(1);
const names = z.array(name);
const count = z.int().positive().optional();
const expanded = `\${NAME} and \${NAME:-default} read the environment.`;
const strings = z.record(z.string(), z.string()).describe(expanded);

export const providerSchema = z.strictObject({
  type: z.enum(["anthropic", "openai", "google", "openai-compatible"]),
  baseUrl: name.optional(),
  apiKeyEnv: name.optional().describe("The environment variable that holds the key."),
  headers: strings.optional(),
  includeUsage: z.boolean().optional().describe("openai-compatible: ask for token counts. True by default."),
  supportsStructuredOutputs: z.boolean().optional().describe("openai-compatible: the server takes a JSON Schema."),
});
export type ProviderConfig = z.infer<typeof providerSchema>;

export const modelProfileSchema = z.strictObject({
  id: name.describe("`provider/model`."),
  contextWindow: count,
  maxOutputTokens: count,
  price: z
    .strictObject({ input: z.number().min(0), output: z.number().min(0), cachedInput: z.number().min(0).optional() })
    .optional()
    .describe("US dollars for a million tokens."),
  reasoning: z.boolean().optional().describe("Whether to send it the policy's reasoning effort."),
  options: providerOptionsSchema.optional(),
});
export type ModelProfile = z.infer<typeof modelProfileSchema>;

export const connectionSchema = z.strictObject({
  command: name.optional(),
  args: z.array(z.string()).optional(),
  env: strings.optional(),
  cwd: name.optional(),
  sandbox: z.boolean().optional().describe("Confine the server as the policy confines a command."),
  url: name.optional(),
  transport: z.enum(["streamable-http", "sse"]).optional(),
  headers: strings.optional(),
  auth: z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.literal("none") }),
      z.strictObject({ type: z.literal("bearer"), token: name.describe(expanded) }),
      z.strictObject({ type: z.literal("oauth"), profile: name.describe("Passed to the host's `credentials`.") }),
      z.strictObject({
        type: z.literal("client_credentials"),
        clientId: name,
        clientSecret: name.describe(expanded),
        issuer: name.optional().describe("The only authorization server that may be sent the secret."),
        scopes: names.optional(),
      }),
    ])
    .optional(),
  file: name.optional().describe("A `.mcp.json` file that defines the server."),
  server: name.optional().describe("Its name in that file, if that is not the connection's."),
  mode: z.enum(["read", "read_write"]).optional().describe("`read` offers only `readTools`. `read_write` by default."),
  tools: names.optional().describe("The tools to offer. All by default."),
  readTools: names.optional().describe("The tools that change nothing. A server's own hints never count."),
  required: z.boolean().optional().describe("Fail the run if the server cannot be reached."),
  connectTimeoutMs: timeoutSchema.optional(),
  toolTimeoutMs: timeoutSchema.optional(),
});
export type ConnectionConfig = z.infer<typeof connectionSchema>;

export const runtimeConfigSchema = z.strictObject({
  package: name.optional().describe("A third party's adapter."),
  command: name.optional(),
  model: name.optional().describe("The harness's own name for a model."),
  provider: name.optional().describe("Use this provider's base URL and key instead of the harness's login."),
  env: strings.optional(),
  options: jsonObjectSchema.optional().describe("Passed to the adapter."),
});
export type RuntimeConfig = z.infer<typeof runtimeConfigSchema>;

export const limitsSchema = budgetSchema.extend({
  concurrency: count.describe("Steps, model calls, or delegates of one parent, at once. 8 by default."),
  maxTurns: count.describe("Model calls in one task. 100 by default."),
  maxDepth: count.describe("Delegates and sub-runs within each other. 5 by default."),
  maxToolOutputBytes: count.describe("Of one result shown to a model; the rest is paged. 30,000 by default."),
  toolTimeoutMs: timeoutSchema.optional().describe("For a tool with no limit of its own. 10 minutes by default."),
  modelRetries: z.int().min(0).optional().describe("5 by default."),
  modelIdleMs: timeoutSchema.optional().describe("Silence after which a stream has stalled. 2 minutes by default."),
  maxRetryAfterMs: timeoutSchema.optional().describe("A longer Retry-After suspends the run. 2 minutes by default."),
  outputRepairs: z.int().min(0).optional().describe("Tries at mending an answer that fails its schema. 2 by default."),
  leaseMs: timeoutSchema.optional().describe("Silence after which a run counts as abandoned. 15 s by default."),
});
export type Limits = z.infer<typeof limitsSchema>;

/** A name, or a name with the adapter's own options, which the adapter checks. */
function adapterChoice<const Names extends readonly [string, ...string[]]>(choices: Names) {
  return z.union([z.enum(choices), z.object({ type: z.enum(choices) }).catchall(z.json())]);
}

export const hostConfigSchema = z.strictObject({
  providers: z.record(name, providerSchema).optional(),
  models: z.record(name, z.union([name, modelProfileSchema])).optional(),
  policy: z.union([name, policySchema]).optional(),
  rules: z.array(ruleSchema).optional(),
  instructions: z.string().optional().describe("Put before every task's own instructions."),
  store: name.optional().describe("sqlite:FILE, memory:, file:DIR or postgres://…"),
  workspace: name.optional(),
  sandbox: adapterChoice(["local", "docker", "modal", "none"]).optional(),
  compute: adapterChoice(["inline", "process", "temporal", "modal"]).optional(),
  artifacts: adapterChoice(["store", "s3"]).optional(),
  connections: z.record(name, connectionSchema).optional(),
  webhooks: z
    .strictObject({
      allow: names.optional().describe("URL patterns. Nothing is allowed by default."),
      secretEnv: name.optional().describe("The environment variable with the secret that signs each request."),
    })
    .optional(),
  web: z
    .strictObject({
      allowPrivate: names.optional().describe("Private hosts that `web_fetch` may reach, as `host` or `host:port`."),
      search: z
        .strictObject({ provider: z.enum(["searxng", "brave"]), url: name.optional(), apiKeyEnv: name.optional() })
        .optional(),
    })
    .optional(),
  environment: names.optional().describe("Further variables that commands inherit and that code steps may set."),
  runtimes: z.record(name, runtimeConfigSchema).optional(),
  experts: z.union([name, names]).optional().describe("Further files or folders of Experts."),
  actions: name.optional().describe("A module whose default export is an array of Actions."),
  envelope: envelopeSchema.optional(),
  codeMode: z
    .strictObject({ cpuTime: durationSchema.optional(), memoryBytes: count, maxCalls: count, maxResultBytes: count })
    .optional(),
  limits: limitsSchema.optional(),
});
export type HostConfig = z.infer<typeof hostConfigSchema>;
export type HostConfigInput = z.input<typeof hostConfigSchema>;
