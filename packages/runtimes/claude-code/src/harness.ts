import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Account, type Environment, type Harness, readJsonFile } from "@reins/harness-kit";
import { drive, isolationVariables } from "./drive.ts";
import { tiers, title } from "./models.ts";

const isMac = process.platform === "darwin";
const managedFolder = isMac ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
const otherAccounts = /^(ANTHROPIC_AUTH_TOKEN|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY))$/;

export const claudeCode: Harness = {
  name: "claude-code",
  title,
  program: "claude",
  package: "@anthropic-ai/claude-code",
  testedVersion: "2.1.358",
  vendor: "anthropic",
  api: "Anthropic's Messages API (/v1/messages)",
  tiers,
  reserved: ["CLAUDE_CONFIG_DIR", ...Object.keys(isolationVariables)],
  keyVariables: ["ANTHROPIC_API_KEY"],
  loginHint: "Run `claude auth login`",
  login,
  managed: () => [{ path: join(managedFolder, "managed-mcp.json"), matching: /mcpServers/ }],
  drive,
  compilePolicy: async (policy, read, hosts) => (await import("./compile.ts")).compilePolicy(policy, read, hosts),
};

async function login(configured: Environment): Promise<Account | undefined> {
  if (Object.keys(configured).some((name) => otherAccounts.test(name))) return { payer: "key" };
  const token = configured.CLAUDE_CODE_OAUTH_TOKEN ?? process.env.CLAUDE_CODE_OAUTH_TOKEN;
  if (token) return { payer: "login", env: { CLAUDE_CODE_OAUTH_TOKEN: token } };

  // The harness is pointed at the user's folder. A link would not do: renewing the token replaces the file, which would
  // leave the new token in the private home.
  const custom = process.env.CLAUDE_CONFIG_DIR;
  const folder = custom ? resolve(custom) : join(homedir(), ".claude");
  if (isMac && (await readJsonFile(join(custom ?? homedir(), ".claude.json")))?.oauthAccount) {
    // The keychain is found through HOME, and its entry is named after the folder unless that is the default.
    return { payer: "login", env: { HOME: homedir(), CLAUDE_SECURESTORAGE_CONFIG_DIR: custom ?? "" } };
  }
  const stored = await readJsonFile(join(folder, ".credentials.json"));
  return stored?.claudeAiOauth ? { payer: "login", env: { CLAUDE_SECURESTORAGE_CONFIG_DIR: folder } } : undefined;
}
