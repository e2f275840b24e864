import { join } from "node:path";
import { stateFolder } from "./state-folder.ts";

/** The folder that holds the worktrees of all this user's projects. No agent can read it, except for its own copy. */
export function worktreesFolder(): string {
  return join(stateFolder(), "worktrees");
}
