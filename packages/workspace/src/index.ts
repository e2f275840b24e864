export { createBranches } from "./branches/create-branches.ts";
export { invert } from "./changes.ts";
export { requireGit } from "./git.ts";
export { openObjects } from "./open-objects.ts";
export type * from "./types.ts";
export { type CreatedWorktree, createWorktree } from "./worktree/create.ts";
export { removeWorktree } from "./worktree/home.ts";
export { openWorktree } from "./worktree/open.ts";
export { rebuildWorktree } from "./worktree/rebuild.ts";
