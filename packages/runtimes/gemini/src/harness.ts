import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Account, type Environment, type Harness, readJsonFile } from "@reins/harness-kit";
import { drive } from "./drive.ts";
import { tiers, title } from "./models.ts";

const systemFolder = process.platform === "darwin" ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";

export const gemini: Harness = {
  name: "gemini",
  title,
  program: "gemini",
  package: "@google/gemini-cli",
  testedVersion: "0.72.0",
  vendor: "google",
  api: "the Gemini API (/v1beta/models)",
  tiers,
  reserved: ["GEMINI_CLI_HOME", "GEMINI_SYSTEM_MD", "GEMINI_SANDBOX"],
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  loginHint: "Run `gemini` and sign in",
  login,
  managed: (env) => [
    { path: join(systemFolder, "policies") },
    {
      path: env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? join(systemFolder, "settings.json"),
      matching: /"(core|discoveryCommand|hooks|mcpServerCommand)"\s*:/,
    },
  ],
  drive,
  compilePolicy: async (policy, read) => (await import("./compile.ts")).compilePolicy(policy, read),
};

async function login(configured: Environment): Promise<Account | undefined> {
  if (configured.GOOGLE_GENAI_USE_VERTEXAI) return { payer: "key" };
  const file = resolve(process.env.GEMINI_CLI_HOME || homedir(), ".gemini/oauth_creds.json");
  if (!(await readJsonFile(file))) return undefined;
  // A Workspace account's login works only with its project.
  const project = configured.GOOGLE_CLOUD_PROJECT ?? process.env.GOOGLE_CLOUD_PROJECT;
  const env = { NO_BROWSER: "true", ...(project && { GOOGLE_CLOUD_PROJECT: project }) };
  return { payer: "login", env, links: { ".gemini/oauth_creds.json": file } };
}
