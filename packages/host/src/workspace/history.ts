// Reads a run's `files` records as the history of each folder that it worked in.
import type { Store } from "@reins/core";
import {
  type AfterCall,
  type BeforeCall,
  type Entry,
  type FileBody,
  hydrate,
  type RecordedChange,
  type WorktreeBase,
  type WorktreeCopy,
} from "@reins/engine";

export type BeforeEntry = Entry<{ type: "files" } & BeforeCall>;
export type AfterEntry = Entry<{ type: "files" } & AfterCall>;

/** What a run has recorded of the user's workspace, or of one worktree. */
export interface FolderHistory {
  /** For a worktree: how it began. */
  base?: WorktreeBase;
  /** For a worktree: the latest copy that was put on a disk. */
  copy?: WorktreeCopy;
  /** The latest snapshot. */
  tree?: string;
  /** Oldest first. */
  finished: AfterEntry[];
  /** The calls that began, and whose changes are not recorded yet, by key. */
  unfinished: Map<string, BeforeEntry>;
}

/** By the key of each worktree, in the order in which they began. The user's workspace has the key `undefined`. */
export type FileHistory = Map<string | undefined, FolderHistory>;

export function emptyHistory(): FolderHistory {
  return { finished: [], unfinished: new Map() };
}

/** `records` are a ledger's `files`. */
export async function readFileHistory(store: Store, runId: string, records: Entry<FileBody>[]): Promise<FileHistory> {
  const folders: FileHistory = new Map();
  for (const record of records) {
    const { key, body } = await hydrate(store, runId, record);
    const history = folders.get(body.worktree) ?? emptyHistory();
    folders.set(body.worktree, history);

    if (body.kind === "base") history.base = body;
    else history.tree = body.tree ?? history.tree;

    if (body.kind === "copy") history.copy = body;
    if (body.kind === "before") history.unfinished.set(key, record as BeforeEntry);
    if (body.kind === "after") {
      history.unfinished.delete(key);
      history.finished.push(record as AfterEntry);
    }
  }
  return folders;
}

/** In order. A path appears once for each call that changed it. */
export function changesOf({ finished }: FolderHistory): RecordedChange[] {
  return finished.flatMap(({ body }) => body.changes);
}

/** One change for each path, from its first version to its last. */
export function firstToLast(changes: RecordedChange[]): RecordedChange[] {
  const byPath = new Map<string, RecordedChange>();
  for (const change of changes) {
    const { path, after } = change;
    const { before } = byPath.get(path) ?? change;
    // The order of the last changes is kept, since a file may take the place of a folder.
    byPath.delete(path);
    byPath.set(path, { path, before, after });
  }
  return [...byPath.values()].filter(({ before, after }) => before || after);
}

/** Whether two versions of a file are the same. `undefined` is a file that does not exist. */
export function isSameVersion(a: RecordedChange["before"], b: RecordedChange["before"]): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}
