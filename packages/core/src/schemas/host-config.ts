import { z } from "zod";
import { envelopeSchema, ruleSchema } from "./authority.ts";
import { durationSchema, maxWaitMs, timeoutSchema } from "./duration.ts";
import { jsonObjectSchema } from "./json.ts";
import { budgetSchema } from "./manifest.ts";
import { providerOptionsSchema } from "./message.ts";
import { policySchema } from "./policy.ts";
import { quotaSchema } from "./quota.ts";
import { notifySchema, triggerSchema } from "./triggers.ts";

const name = z.string().min(1);
const names = z.array(name);
const count = z.int().positive().optional();
const secret = `Write it as \`\${NAME}\`, to read it from the environment.`;
const strings = z.record(z.string(), z.string());

export const providerSchema = z.strictObject({
  type: z.enum(["anthropic", "openai", "google", "openai-compatible"]).describe("The protocol that it speaks."),
  baseUrl: name.optional().describe("The vendor's own by default. `openai-compatible` needs one."),
  apiKeyEnv: name.optional().describe("The environment variable that holds the key."),
  headers: strings.optional().describe("Sent with each request."),
  includeUsage: z.boolean().optional().describe("openai-compatible: ask for token counts. True by default."),
  supportsStructuredOutputs: z.boolean().optional().describe("openai-compatible: the server takes a JSON Schema."),
});
export type ProviderConfig = z.infer<typeof providerSchema>;

const rate = z.number().min(0);
const rates = {
  input: rate.describe("For tokens sent."),
  output: rate.describe("For tokens of the reply."),
  cachedInput: rate.optional().describe("For tokens read from the provider's cache. By default `input`."),
  cacheWrite: rate.optional().describe("For tokens written to the cache. By default 1.25 times `input`."),
  longCacheWrite: rate.optional().describe("For a write that is kept for an hour or more. By default twice `input`."),
};

const modelProfileSchema = z.strictObject({
  id: name.describe("`provider/model`."),
  contextWindow: count.describe("In tokens. By default what is known of the model, or else 128,000."),
  maxOutputTokens: count.describe("The longest reply."),
  price: z
    .strictObject({
      ...rates,
      longContext: z
        .strictObject({ above: z.int().positive().describe("In input tokens, cached ones included."), ...rates })
        .optional()
        .describe("The same five rates, for the whole of a request with more input than `above`."),
    })
    .optional()
    .describe("US dollars for a million tokens."),
  reasoning: z.boolean().optional().describe("Whether to send it the policy's reasoning effort."),
  options: providerOptionsSchema.optional(),
  fallback: names.optional().describe("Models that take a task over at a long rate limit, no credit or an outage."),
});
export type ModelProfile = z.infer<typeof modelProfileSchema>;

export const connectionSchema = z.strictObject({
  command: name.optional().describe("Starts a server on stdio. Give one of `command`, `url` and `file`."),
  args: z.array(z.string()).optional().describe("The command's arguments."),
  env: strings.optional().describe("Added to the few variables that the command inherits."),
  cwd: name.optional().describe("Where the command starts. The configuration's folder by default."),
  sandbox: z.boolean().optional().describe("Confine the server as the policy confines a command."),
  url: name.optional().describe("A remote server."),
  transport: z.enum(["streamable-http", "sse"]).optional().describe("`streamable-http` by default."),
  headers: strings.optional().describe("Sent with each request to `url`."),
  auth: z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.literal("none").describe("Send no token.") }),
      z.strictObject({ type: z.literal("bearer").describe("Send `token`."), token: name.describe(secret) }),
      z.strictObject({
        type: z.literal("oauth").describe("Ask the application for a token."),
        profile: name.describe("Passed to the host's `credentials`."),
      }),
      z.strictObject({
        type: z.literal("client_credentials").describe("Get a token from an OAuth server."),
        clientId: name.describe("The OAuth client's id."),
        clientSecret: name.describe(secret),
        issuer: name.optional().describe("The only authorization server that may be sent the secret."),
        scopes: names.optional().describe("The scopes to ask for."),
      }),
      z.strictObject({
        type: z.literal("login").describe("Use the sign-in of `reins login`. The default, without `auth`."),
        clientId: name.optional().describe("A client that is already registered. By default Reins registers one."),
        clientSecret: name.optional().describe(secret),
        clientMetadataUrl: name.optional().describe("An HTTPS document that describes the client, used as its id."),
        issuer: name.optional().describe("The only authorization server that may be used."),
        scopes: names.optional().describe("The scopes to ask for. By default those that the server names."),
        port: z.int().min(1).max(65_535).optional().describe("Of `http://127.0.0.1:PORT/callback`. Any by default."),
      }),
      z.strictObject({
        type: z.literal("private_key_jwt").describe("As `client_credentials`, with a signature in place of a secret."),
        clientId: name.describe("The OAuth client's id."),
        privateKey: name.describe(`In PKCS #8 PEM. ${secret}`),
        algorithm: name.describe("Such as `ES256` or `RS256`."),
        issuer: name.optional().describe("The only authorization server that may be sent a signature."),
        scopes: names.optional().describe("The scopes to ask for."),
      }),
      z.strictObject({
        type: z.literal("cross_app").describe("Exchange an ID token of the company's identity provider for a token."),
        clientId: name.describe("The OAuth client's id."),
        clientSecret: name.describe(secret),
        issuer: name.optional().describe("The only authorization server that may be sent the secret."),
        idpTokenUrl: name.describe("The identity provider's token endpoint."),
        idpClientId: name.describe("The client's id there."),
        idpClientSecret: name.optional().describe(secret),
        idToken: name.describe(secret),
      }),
    ])
    .optional()
    .describe("How to authenticate to `url`."),
  file: name.optional().describe("A `.mcp.json` file that defines the server."),
  server: name.optional().describe("Its name in that file, if that is not the connection's."),
  mode: z.enum(["read", "read_write"]).optional().describe("`read` offers only `readTools`. `read_write` by default."),
  tools: names.optional().describe("The tools to offer. All by default."),
  readTools: names.optional().describe("The tools that change nothing. A server's own hints never count."),
  resources: z.boolean().optional().describe("Also offer the read tools `list_resources` and `read_resource`."),
  required: z.boolean().optional().describe("Fail the run if the server cannot be reached."),
  shared: z.boolean().optional().describe("All principals use one session. By default each has its own."),
  connectTimeoutMs: timeoutSchema.optional().describe("To start and list its tools. 30 s by default."),
  toolTimeoutMs: timeoutSchema.optional().describe("For one call. `limits.toolTimeoutMs` by default."),
});
export type ConnectionConfig = z.infer<typeof connectionSchema>;

const runtimeConfigSchema = z.strictObject({
  package: name.optional().describe("A third party's adapter."),
  command: name.optional().describe("The harness's program. Found on `PATH` by default."),
  model: name.optional().describe("The harness's own name for a model."),
  provider: name.optional().describe("Use this provider's base URL and key instead of the harness's login."),
  env: strings.optional().describe("Added to the few variables that the harness inherits."),
  options: jsonObjectSchema.optional().describe("Passed to the adapter."),
  fallback: names.optional().describe("Runtimes that take a task over at a long rate limit, no credit or an outage."),
});
export type RuntimeConfig = z.infer<typeof runtimeConfigSchema>;

export const limitsSchema = budgetSchema.extend({
  concurrency: count.describe("Steps, model calls, or delegates of one parent, at once. 8 by default."),
  maxTurns: count.describe("Model calls in one task. 100 by default."),
  maxRepeatedFailures: z
    .int()
    .min(2)
    .optional()
    .describe("Equal failures of one call, with no success between, that stop a task. 6 by default."),
  maxDepth: count.describe("Delegates and sub-runs within each other. 5 by default."),
  maxToolOutputBytes: count.describe("Of one result shown to a model; the rest is paged. 30,000 by default."),
  maxListedTools: z
    .int()
    .min(0)
    .optional()
    .describe("A task with more MCP tools and Actions than this gets a search in their place. 40 by default."),
  codeMemoryBytes: count.describe("For the processes of one `code` step. 1 GiB by default."),
  toolTimeoutMs: timeoutSchema.optional().describe("For a tool with no limit of its own. 10 minutes by default."),
  modelRetries: z.int().min(0).optional().describe("Further tries of a model call that failed. 5 by default."),
  modelIdleMs: timeoutSchema.optional().describe("Silence after which a stream has stalled. 2 minutes by default."),
  maxRetryAfterMs: timeoutSchema.optional().describe("A longer Retry-After suspends the run. 2 minutes by default."),
  outputRepairs: z.int().min(0).optional().describe("Tries at mending an answer that fails its schema. 2 by default."),
  maxSleepMs: z
    .int()
    .min(0)
    .optional()
    .describe("How long a timer, or an MCP server's question, is waited for in the process. 1 minute by default."),
  approvalTimeoutMs: z
    .int()
    .positive()
    .max(maxWaitMs)
    .optional()
    .describe("Every approval and question is refused after this, at the latest. No expiry by default."),
  maxActiveRuns: count.describe("Runs at work at once in one host. Further ones are queued. 2,000 by default."),
  maxQueuedRuns: z
    .int()
    .min(0)
    .optional()
    .describe("Runs that wait their turn in one host. A further one is refused. 50,000 by default."),
  leaseMs: timeoutSchema.optional().describe("Silence after which a run counts as abandoned. 15 s by default."),
});
export type Limits = z.infer<typeof limitsSchema>;

/** A name, or a name with the adapter's own options, which the adapter checks. */
function adapterChoice<const Names extends readonly [string, ...string[]]>(choices: Names) {
  return z.union([
    z.enum(choices),
    z.object({ type: z.enum(choices).describe("The same name, beside the adapter's own options.") }).catchall(z.json()),
  ]);
}

export const hostConfigSchema = z.strictObject({
  providers: z
    .record(name, providerSchema)
    .optional()
    .describe("Model services. `anthropic`, `openai` and `google` need no entry."),
  models: z
    .record(name, z.union([name, modelProfileSchema]))
    .optional()
    .describe("`provider/model` or a profile, for `default`, a tier (`fast`, `balanced`, `powerful`) or any name."),
  policy: z
    .union([name, policySchema])
    .optional()
    .describe("A file, or the policy itself. By default: all tools, workspace-write, manual approval, no network."),
  rules: z.array(ruleSchema).optional().describe("Judged before the policy's approval mode. The strictest match wins."),
  instructions: z.string().optional().describe("Put before every task's own instructions."),
  store: name
    .optional()
    .describe("`sqlite:FILE`, `memory:`, `file:DIR` or `postgres://…`. `sqlite:.reins/reins.db` by default."),
  workspace: name.optional().describe("The folder that tools work in."),
  snapshots: z
    .union([
      z.boolean(),
      z.strictObject({
        maxFileBytes: z
          .int()
          .positive()
          .max(256 * 1024 * 1024)
          .optional()
          .describe("A larger file is left out, with a notice. 32 MB by default."),
      }),
    ])
    .optional()
    .describe(
      "Records what calls change in the workspace, for `diff` and `undo`. On for the command, off for `createHost`.",
    ),
  sandbox: adapterChoice(["local", "docker", "modal", "none"])
    .optional()
    .describe("What confines commands and code. `local` by default."),
  compute: adapterChoice(["inline", "process", "temporal", "modal"])
    .optional()
    .describe("Where runs execute. `inline`, in this process, by default."),
  artifacts: adapterChoice(["store", "s3"])
    .optional()
    .describe("Where a run's files are kept. In the `store` by default."),
  connections: z
    .record(name, connectionSchema)
    .optional()
    .describe("MCP servers. Their tools are named `<connection>__<tool>`."),
  webhooks: z
    .strictObject({
      allow: names.optional().describe("URL patterns. Nothing is allowed by default."),
      secretEnv: name.optional().describe("The environment variable with the secret that signs each request."),
    })
    .optional()
    .describe("What `webhook` steps may call."),
  web: z
    .strictObject({
      allowPrivate: names.optional().describe("Private hosts that `web_fetch` may reach, as `host` or `host:port`."),
      trustProxy: z
        .boolean()
        .optional()
        .describe("Leave it to the proxy to keep `web_fetch` from names with private addresses."),
      search: z
        .strictObject({
          provider: z.enum(["searxng", "brave"]).describe("The search service."),
          url: name.optional().describe("Its address. `searxng` needs one."),
          apiKeyEnv: name.optional().describe("The environment variable that holds its key."),
        })
        .optional()
        .describe("What `web_search` asks."),
    })
    .optional()
    .describe("Settings of `web_fetch` and `web_search`."),
  network: z
    .strictObject({ allow: names.describe("Each is `host`, `*.domain` or `*`, with an optional `:port`.") })
    .optional()
    .describe("Narrows `network_access: true` to these hosts. With no policy given, it turns the network on for them."),
  secrets: z
    .record(name, z.strictObject({ hosts: names.min(1).describe("The only hosts that are sent its value.") }))
    .optional()
    .describe("Variables that commands use and never hold. They get a placeholder, which is replaced in headers."),
  environment: names.optional().describe("Further variables that commands inherit and that code steps may set."),
  notSecret: names
    .optional()
    .describe("Variables, or names in a connection's `env` or `headers`, that look like credentials and are none."),
  runtimes: z
    .record(name, runtimeConfigSchema)
    .optional()
    .describe("Harnesses, by runtime name. One without an entry is found on `PATH` and uses its own login."),
  conventions: z
    .boolean()
    .optional()
    .describe("`false` reads no instruction file, skill or command from the workspace."),
  discoverExperts: z
    .boolean()
    .optional()
    .describe("`false` looks for no Expert in the project or its packages, but those of `experts`."),
  experts: z.union([name, names]).optional().describe("Further files or folders of Experts."),
  actions: name.optional().describe("A module whose default export is an array of Actions."),
  envelope: envelopeSchema
    .optional()
    .describe("The most that an agent may do through Actions. Only `maxRisk` restricts when left out."),
  codeMode: z
    .strictObject({
      cpuTime: durationSchema.optional().describe("Processor time, such as `5s`, the default. Waiting costs none."),
      memoryBytes: count.describe("From 16 MiB to 2 GiB. 64 MiB by default."),
      maxCalls: count.describe("Calls to the SDK. 10,000 by default."),
      maxResultBytes: count.describe("Of what it returns, as JSON. 1 MiB by default."),
    })
    .optional()
    .describe("Limits of one code-mode program or `script` step."),
  triggers: z.record(name, triggerSchema).optional().describe("What a daemon starts, on a schedule or for a webhook."),
  notify: z.array(notifySchema).optional().describe("Who is told of which events."),
  limits: limitsSchema.optional().describe("Limits of every run."),
  quotas: z.array(quotaSchema).optional().describe("Limits that runs share. Past one, a run waits."),
});
export type HostConfig = z.infer<typeof hostConfigSchema>;
export type HostConfigInput = z.input<typeof hostConfigSchema>;
