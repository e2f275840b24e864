import { join, resolve } from "node:path";

/** Where each harness keeps a login or key, below its folder. Any of `movedBy` puts that folder elsewhere. */
const harnesses = [
  {
    folder: ".claude",
    movedBy: ["CLAUDE_CONFIG_DIR", "CLAUDE_SECURESTORAGE_CONFIG_DIR"],
    files: [".credentials.json"],
  },
  { folder: ".", movedBy: ["CLAUDE_CONFIG_DIR"], files: [".claude.json", ".claude.json.backup"] },
  { folder: ".codex", movedBy: ["CODEX_HOME"], files: ["auth.json", ".credentials.json"] },
  {
    folder: ".",
    movedBy: ["GEMINI_CLI_HOME"],
    files: [".gemini/oauth_creds.json", ".gemini/mcp-oauth-tokens.json", ".gemini/.env"],
  },
  { folder: ".cursor", movedBy: ["CURSOR_CONFIG_DIR"], files: ["auth.json", "sdk/auth.json"] },
  { folder: ".config", movedBy: ["XDG_CONFIG_HOME"], files: ["cursor/auth.json"] },
];

/**
 * The files that are closed under every policy. A usual place stays closed when a variable moves the login, since an
 * older one may still be there. The folders stay open: they hold skills, and a workspace may lie inside one.
 */
export function harnessLogins(home: string): string[] {
  return harnesses.flatMap(({ folder, movedBy, files }) => {
    const moved = movedBy.flatMap((name) => process.env[name] || []);
    return [join(home, folder), ...moved].flatMap((place) => files.map((file) => resolve(place, file)));
  });
}
