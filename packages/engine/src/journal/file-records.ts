// What a run records of its files. With these records alone, its work can be shown, undone or rebuilt.
import type { RunEvent } from "@reins/core";

/** A file's content and mode, as git would hold them. */
export interface RecordedVersion {
  /** Its id in the private object store of the machine that recorded it. */
  oid: string;
  mode: "100644" | "100755" | "120000";
  size: number;
  /** The run's blob with this content. Absent if it holds a secret or is past a limit: then only that store has it. */
  blob?: string;
}

/** Without `before` the file was added, and without `after` it was deleted. The path starts at the workspace. */
export interface RecordedChange {
  path: string;
  before?: RecordedVersion;
  after?: RecordedVersion;
}

/** The call that a record is about. */
export interface FileCall extends Pick<RunEvent, "stepId" | "turn" | "callId" | "childId" | "parentId"> {
  tool: string;
}

/** A worktree was begun. Any machine that has the commit can make it again from this. */
export interface WorktreeBase {
  kind: "base";
  worktree: string;
  /** Absent if the workspace is in no repository, or in one with no commit. */
  commit?: string;
  /** The workspace's place in that repository. */
  prefix: string;
  /** How the files differed from the commit. */
  changes: RecordedChange[];
}

/** A worktree was put on a disk. Every earlier copy of it is out of date from here on. */
export interface WorktreeCopy {
  kind: "copy";
  worktree: string;
  id: string;
  /** Its workspace, against which the paths of calls are judged. */
  folder: string;
  tree: string;
}

/** How the files stood as a call began. It is committed with the call's intent. */
export interface BeforeCall {
  kind: "before";
  worktree?: string;
  call: FileCall;
  /** A snapshot of the whole workspace. */
  tree?: string;
  /** The files that it leaves out, each with a stamp that changes when the file does. */
  skipped?: { path: string; reason: string; stamp: string }[];
  /** In milliseconds since 1970. What is written later is not this call's doing. */
  until?: number;
  /** In place of `tree`, for a call that names the files that it writes. */
  named?: { path: string; version?: RecordedVersion }[];
  /** The call is a command that could reach nothing but its worktree. */
  isolated?: boolean;
}

/** What a call changed. Without `call`, it is what a person changed in a worktree while the run was stopped. */
export interface AfterCall {
  kind: "after";
  worktree?: string;
  call?: FileCall;
  changes: RecordedChange[];
  /** The snapshot that the changes lead to, if one was taken. */
  tree?: string;
  /** Nobody else can have made these changes. Otherwise they only happened while the call ran. */
  certain: boolean;
  /** Files that the call may have changed, and that snapshots leave out. */
  leftOut?: { path: string; reason: string }[];
  /** Why the changes could not be recorded. */
  failure?: string;
  /** The call was cut short, and all that it had done was taken back. */
  rolledBack?: boolean;
}

/** `worktree` is the key of the sub-run or pass that owns one, or "" for the run's own. Absent, it is the user's folder. */
export type FileBody = { type: "files" } & (WorktreeBase | WorktreeCopy | BeforeCall | AfterCall);

/** What a fork or a follow-up takes over of an earlier run's worktrees. */
export interface InheritedFiles {
  runId: string;
  /** They begin as the run in `continues` left them. The records and blobs stay with the runs that made them. */
  continued?: boolean;
  /** Copies of records of `runId`, which this run holds as its own, since a fork outlives that run. */
  records: { key: string; body: FileBody }[];
}

/** The hashes of the blobs that hold a record's files. */
export function contentBlobsOf(body: FileBody): string[] {
  if (body.kind !== "base" && body.kind !== "after") return [];
  return body.changes.flatMap(({ before, after }) => [before?.blob, after?.blob].filter((hash) => hash !== undefined));
}
