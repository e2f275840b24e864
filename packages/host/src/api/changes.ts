import type { Problem } from "@reins/core";

/** Its path starts at the workspace. */
export interface ChangedFile {
  path: string;
  change: "added" | "modified" | "deleted";
}

export interface LeftOutFile {
  path: string;
  reason: string;
}

/** One call's part in a run's changes. With no `tool`, it is what a person changed in a stopped run's worktree. */
export interface CallChanges {
  /** The call's place in the run, such as `fix/turn[2]/call[0]`. Unlike a model's `callId`, no other call has it. */
  path: string;
  callId?: string;
  stepId?: string;
  tool?: string;
  files: ChangedFile[];
  /** False if the files only changed while the call ran, so that someone else may have changed them. */
  certain: boolean;
  /** `unapplied` is only in its worktree. `interrupted` is partly in the workspace, after a killed undo or apply. */
  state: "in-workspace" | "undone" | "unapplied" | "interrupted";
}

/** What a run changed in the user's workspace, or in one worktree. */
export interface FolderChanges {
  /** What `from` takes: the path of the sub-run or pass that owns it, or `.` for the run's own folder. */
  path: string;
  worktree: boolean;
  /** Where a worktree was last put, on the machine that ran it. */
  location?: string;
  /** The net effect of its calls. */
  files: ChangedFile[];
  calls: CallChanges[];
  /** Files that calls may have changed, and that snapshots leave out. */
  leftOut: LeftOutFile[];
  /** All that its calls changed has been taken back. */
  undone: boolean;
  /** It is a worktree, and all that its calls changed is in the workspace. */
  applied: boolean;
  /** The branches that `apply` has made of it. */
  branches: string[];
}

export interface RunChanges {
  runId: string;
  /** In the order of the steps and their passes. */
  folders: FolderChanges[];
  /** Whether each has anything to do. All are false while the run is live. */
  canUndo: boolean;
  canRedo: boolean;
  canApply: boolean;
  /** Why the run's changes are unknown, if they are. `diff` and `undo` then reject with `NO_SNAPSHOTS`. */
  unavailable?: string;
  warnings: Problem[];
}

export interface DiffOptions {
  /** One folder, by its `path`. */
  from?: string;
  /** One call, by its id or its path. The path of a step, a program or a delegate names all the calls inside it. */
  call?: string;
  /** Gives `files`, and leaves the patch empty. */
  stat?: boolean;
  /** Passes over this many changed files. */
  offset?: number;
  /** Ends the page at this many files. */
  limit?: number;
  /** Ends the page before the file that takes its content, old and new, past this size. A page has at least one file. */
  maxBytes?: number;
}

export interface DiffFile {
  path: string;
  /** The old path of a renamed file. */
  from?: string;
  /** Lines. Both are 0 for a binary file. */
  added: number;
  removed: number;
  binary: boolean;
}

export interface RunDiff {
  runId: string;
  /** `bytes` read as UTF-8. Its paths start at the top of the workspace's repository, as `git apply` wants. */
  patch: string;
  /** The exact patch. It differs from `patch` only where a text file is not UTF-8. */
  bytes: Uint8Array;
  /** Their paths start at the workspace. */
  files: DiffFile[];
  /** How many changed files all the pages have. A rename counts as two. */
  total: number;
  /** The `offset` of the next page, if there is one. */
  next?: number;
  leftOut: LeftOutFile[];
  warnings: Problem[];
}

export interface UndoOptions {
  /** Takes back only what came after this call, named as in `DiffOptions.call`. */
  to?: string;
  /** Takes back the latest undo. */
  redo?: boolean;
  /** Gives the result, or the conflicts, and changes nothing. */
  dryRun?: boolean;
}

export interface UndoResult {
  runId: string;
  /** What this did to the workspace. */
  files: ChangedFile[];
  /** Those of `files` that changed during a command outside a worktree, which may have been someone else's doing. */
  uncertain: string[];
  /** What stays as it is. */
  leftOut: LeftOutFile[];
  warnings: Problem[];
}

export interface ApplyOptions {
  /** One worktree, by its `path`. Without it, all of them. */
  from?: string;
  /** Makes a git branch of this name and changes no file. Several worktrees give `NAME-0`, `NAME-1` and so on. */
  branch?: string;
  /** Gives the result, or the conflicts, and changes nothing. Not with `branch`. */
  dryRun?: boolean;
}

export interface ApplyResult {
  runId: string;
  /** What this did to the workspace. */
  files: ChangedFile[];
  /** `from` is the `path` of a branch's worktree. */
  branches: { name: string; commit: string; from: string }[];
  /** What stays behind. */
  leftOut: LeftOutFile[];
  warnings: Problem[];
}
