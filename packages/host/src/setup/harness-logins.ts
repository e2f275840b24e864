import { join, resolve } from "node:path";

/** Where each harness keeps a login or key, below its folder. Each variable in `movedBy` relocates that folder. */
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
 * The login files of the harnesses, which every policy protects. The default location stays protected when a variable
 * moves a login, since an older login may still be there. The folders themselves stay readable: they hold skills, and
 * a workspace may lie inside one.
 */
export function harnessLogins(home: string): string[] {
  return harnesses.flatMap(({ folder, movedBy, files }) => {
    const moved = movedBy.flatMap((name) => process.env[name] || []);
    return [join(home, folder), ...moved].flatMap((place) => files.map((file) => resolve(place, file)));
  });
}
