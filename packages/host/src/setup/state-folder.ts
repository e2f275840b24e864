import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** Where Reins keeps what belongs to this user and must not be inside a project. */
export function stateFolder(): string {
  const { XDG_STATE_HOME = "" } = process.env;
  // The XDG specification says to ignore a relative path.
  const base = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), ".local/state");
  return join(base, "reins");
}

/** The folder that holds the grants of all this user's projects. No agent can read or write it. */
export function grantsFolder(): string {
  return join(stateFolder(), "grants");
}

/** The folder that holds this user's sign-ins to MCP servers. No agent can read or write it. */
export function loginsFolder(): string {
  return join(stateFolder(), "logins");
}

/** The folder that holds what this user has typed at `reins chat`. No agent can read or write it. */
export function chatHistoryFolder(): string {
  return join(stateFolder(), "chat-history");
}

/** The folder that holds the worktrees of all this user's projects. No agent can read it, except for its own copy. */
export function worktreesFolder(): string {
  return join(stateFolder(), "worktrees");
}
