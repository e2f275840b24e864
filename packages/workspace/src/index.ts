export { invert } from "./changes.ts";
export { openObjects } from "./open-objects.ts";
export type * from "./types.ts";
export { removeWorktree } from "./worktree/home.ts";
