import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Account, type Harness, readJsonFile } from "@reins/harness-kit";
import { drive } from "./drive.ts";
import { tiers, title } from "./models.ts";

export const codex: Harness = {
  name: "codex",
  title,
  program: "codex",
  package: "@openai/codex",
  testedVersion: "0.177.3",
  vendor: "openai",
  api: "OpenAI's Responses API (/responses)",
  tiers,
  reserved: ["CODEX_HOME"],
  keyVariables: ["OPENAI_API_KEY", "CODEX_API_KEY"],
  authoritiesVariable: "SSL_CERT_FILE",
  loginHint: "Run `codex login`",
  login,
  managed: () => [
    { path: "/etc/codex/config.toml", matching: /^[^#\n]*mcp_servers/m },
    { path: "/etc/codex/managed_config.toml", matching: /^[^#\n]*(mcp_servers|features|web_search)/m },
  ],
  drive,
  compilePolicy: async (...given) => (await import("./compile.ts")).compilePolicy(...given),
};

async function login(): Promise<Account | undefined> {
  const file = resolve(process.env.CODEX_HOME || join(homedir(), ".codex"), "auth.json");
  const stored = await readJsonFile(file);
  if (!stored?.tokens && !stored?.OPENAI_API_KEY) return undefined;
  return { payer: stored.tokens ? "login" : "key", links: { ".codex/auth.json": file } };
}
