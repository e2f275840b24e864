import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** The folder that holds the worktrees of all this user's projects. No agent can read it, except for its own copy. */
export function worktreesFolder(): string {
  const { XDG_STATE_HOME = "" } = process.env;
  // The XDG specification says to ignore a relative path.
  const stateFolder = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), ".local/state");
  return join(stateFolder, "reins/worktrees");
}
