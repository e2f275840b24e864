import { join } from "node:path";
import type { Environment, Session } from "@reins/harness-kit";
import { z } from "zod";
import { title } from "./models.ts";
import { headerLogging } from "./waits.ts";

const catalogSchema = z.object({
  models: z.array(
    z.looseObject({ slug: z.string(), supported_reasoning_levels: z.array(z.looseObject({ effort: z.string() })) }),
  ),
});

// The stock catalog gives most models a patch tool, subagents and a JavaScript runner.
const directToolsOnly = {
  tool_mode: "direct",
  multi_agent_version: null,
  apply_patch_tool_type: null,
  supports_search_tool: false,
  experimental_supported_tools: [],
};

const featuresOff = [
  "shell_tool",
  "view_image",
  "multi_agent",
  "goals",
  "apps",
  "plugins",
  "hooks",
  "image_generation",
  "unbounded_connection_retries",
];

/**
 * Writes a private Codex home in which all of Codex's own tools are off. Gives the environment and the reasoning
 * effort.
 */
export async function configure(session: Session): Promise<{ env: Environment; effort: string }> {
  const { model, task } = session;
  const logging = `${session.options.env?.RUST_LOG ?? "error"},${headerLogging}`;
  const env = { CODEX_HOME: join(session.home, ".codex"), RUST_LOG: logging };

  await session.write(".codex/config.toml", "");
  const bundled = await session.start(["debug", "models", "--bundled"], env).output();
  const models = catalogSchema.parse(JSON.parse(bundled)).models.map((entry) => ({ ...entry, ...directToolsOnly }));

  const { stringify } = await import("@decimalturn/toml-patch");
  const config = {
    model_catalog_json: await session.write("catalog.json", JSON.stringify({ models })),
    web_search: "disabled",
    check_for_update_on_startup: false,
    project_doc_max_bytes: 0,
    include_permissions_instructions: false,
    include_environment_context: false,
    // The host has already bounded each result.
    tool_output_token_limit: 1_000_000,
    ...providerSettings(session),
    analytics: { enabled: false },
    skills: { include_instructions: false, bundled: { enabled: false } },
    tools: { experimental_request_user_input: { enabled: false } },
    projects: { [session.cwd]: { trust_level: "untrusted" } },
    features: Object.fromEntries(featuresOff.map((feature) => [feature, false])),
  };
  await session.write(".codex/config.toml", stringify(config));

  const levels =
    models.find(({ slug }) => slug === model)?.supported_reasoning_levels.map(({ effort }) => effort) ?? [];
  const effort = levels.includes(task.reasoning) ? task.reasoning : (levels.at(-1) ?? task.reasoning);
  if (effort !== task.reasoning) {
    session.notice("info", `${model} has no ${task.reasoning} reasoning, so it uses ${effort}.`);
  }
  if (task.maxOutputTokens) {
    session.notice("warning", `${title} has no setting for maxOutputTokens, so it is not applied.`);
  }
  return { env, effort };
}

function providerSettings({ account, options: { provider, env } }: Session): object {
  const baseUrl = provider?.baseUrl ?? env?.OPENAI_BASE_URL;
  // The user's own login works only with Codex's built-in provider.
  if (account.links) return baseUrl ? { openai_base_url: baseUrl } : {};
  const reins = {
    name: "reins",
    base_url: baseUrl ?? "https://api.openai.com/v1",
    wire_api: "responses",
    env_key: "OPENAI_API_KEY",
    http_headers: provider?.headers ?? {},
    // The engine owns retries.
    request_max_retries: 0,
    stream_max_retries: 0,
  };
  return { model_provider: "reins", model_providers: { reins } };
}
