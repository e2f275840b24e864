export interface FileVersion {
  oid: string;
  mode: "100644" | "100755" | "120000";
  size: number;
}

/**
 * No `before`: added. No `after`: deleted. The path has `/` and starts at the folder. A list may name a path several
 * times, in order.
 */
export interface FileChange {
  path: string;
  before?: FileVersion;
  after?: FileVersion;
}

export interface LeftOut {
  path: string;
  reason: string;
}

export interface FileStat {
  path: string;
  /** The old path of a renamed file. */
  from?: string;
  added: number;
  removed: number;
  binary: boolean;
}

export interface FolderRules {
  /**
   * Protected and hidden paths, which never enter the store. `path` starts at the folder. A worktree copies the whole
   * repository, so it also asks about paths that begin with `../`.
   */
  isExcluded(path: string, isFolder: boolean): boolean;
  /** A larger file is left out. */
  maxFileBytes: number;
  /** The most new or changed files that one snapshot takes in: 200,000 by default. Past it, `FOLDER_TOO_LARGE`. */
  maxFiles?: number;
  /** The most bytes of those files: 2 GiB by default. */
  maxBytes?: number;
}

export interface ObjectStore {
  /** Where the store is. */
  path: string;
  /** An object that is not there is absent from the map. */
  read(oids: string[]): Promise<Map<string, Uint8Array>>;
  /** Which of these blobs or trees the store lacks. */
  missing(oids: string[]): Promise<string[]>;
  /** Gives the ids. */
  write(contents: Uint8Array[]): Promise<string[]>;
  changesBetween(fromTree: string, toTree: string): Promise<FileChange[]>;
  /**
   * The net effect of a list. An edit that someone else made between two changes is not shown as the list's. If it
   * cannot be told apart, the two changes stay separate.
   */
  squash(changes: FileChange[]): Promise<FileChange[]>;
  /** Exact bytes that `git apply` takes. `prefix` is a folder to put before each path. */
  patch(changes: FileChange[], options?: { prefix?: string }): Promise<Uint8Array>;
  stat(changes: FileChange[]): Promise<FileStat[]>;
  folder(path: string, rules: FolderRules): Folder;
  /**
   * Deletes all objects but these, each folder's latest snapshot, and what a live process has stored in the last hour.
   * A tree is kept with its content. `recordedBefore` shortens that hour: all that is older and needed is in `keep`.
   */
  collect(keep: string[], recordedBefore?: number): Promise<void>;
}

export interface Snapshot {
  tree: string;
  /**
   * Files that cannot be stored, with a `stamp` that changes when they do. One that an earlier snapshot held stays in
   * the tree as it was then, so that it does not seem deleted.
   */
  leftOut: (LeftOut & { stamp: string })[];
}

export interface StoredFile {
  path: string;
  version?: FileVersion;
  leftOut?: string;
}

export interface Merge {
  /** One entry a path, whose `before` is what is on disk. */
  changes: FileChange[];
  conflicts: LeftOut[];
}

export interface Folder {
  /** The folder's place in its git repository, like "apps/web". Empty at the top, or outside one. */
  prefix(): Promise<string>;
  snapshot(): Promise<Snapshot>;
  /** Stores these files as they are now, with no scan. A missing file has neither `version` nor `leftOut`. */
  versions(paths: string[]): Promise<StoredFile[]>;
  /**
   * Those files that the latest changes seem to add, but that were ignored before them and so may not be new. Each is
   * mapped to what was ignored: the file, or a folder above it, which ends with `/`.
   */
  revealed(changes: FileChange[]): Promise<Map<string, string>>;
  /** Works out how to make these changes to the files as they are now, and changes nothing. */
  merge(changes: FileChange[]): Promise<Merge>;
  /** Makes all the changes of a merge, or none. Throws `CONFLICT` if a file is no longer its `before`. */
  write(changes: FileChange[]): Promise<void>;
}

export interface WorktreeOrigin {
  commit?: string;
  prefix: string;
  /** How the files differed from `commit`. Here alone, paths start at the repository's top. */
  changes: FileChange[];
}

export interface WorktreeRequest {
  /** The user's workspace. */
  source: string;
  /** A folder for the copy and all that is kept about it. */
  home: string;
  rules: FolderRules;
}

/** An ignored folder of the user's. The sandbox mounts `source` on `target`, an empty folder in the copy. */
export interface BorrowedFolder {
  source: string;
  target: string;
}

export type RollBack = { done: true } | { done: false; reason: string };

export interface Worktree {
  /** Random, and new for each copy. */
  id: string;
  root: string;
  workspace: string;
  borrowed: BorrowedFolder[];
  /** Where the sandbox keeps what commands write in borrowed folders. */
  layers: string;
  /** The user's git objects, which the copy's repository shares. */
  readOnlyFolders: string[];
  /** The copy's workspace. */
  files: Folder;
  /**
   * The ignored and protected paths that have been written or removed since the copy was made, which no snapshot shows.
   * A whole folder ends with `/`. Call it after a snapshot.
   */
  unrecorded(): Promise<LeftOut[]>;
  /** Saves git's own state, and notes the state of what snapshots leave out. Call it between a snapshot and a command. */
  checkpoint(): Promise<void>;
  /**
   * Puts back this snapshot and the checkpoint's git state. Changes nothing if something changed that cannot be put
   * back. It can be killed and done again.
   */
  rollBack(tree: string): Promise<RollBack>;
}

export interface BranchRequest {
  name: string;
  origin: WorktreeOrigin;
  /** Their paths start at the workspace. */
  changes: FileChange[];
  message: string;
}

export interface Branch {
  name: string;
  commit: string;
  /** Uncommitted work of the user's that the branch lacks. */
  leftOut: LeftOut[];
}
