// The layout of a worktree's home. An agent can write only `tree` and `layers`.
import { chmodSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { readJson, statOf, walk } from "../disk.ts";
import { toBytes } from "../paths.ts";
import type { BorrowedFolder } from "../types.ts";

/** Paths with their stamps. */
export type Stamps = [path: string, stamp: string][];

/** Written last, so a home that has one is complete. */
export interface Manifest {
  id: string;
  prefix: string;
  borrowed: BorrowedFolder[];
  readOnlyFolders: string[];
  /** The user's patterns that are in no .gitignore, as they were when the copy was made. */
  ignorePatterns: string;
  /** Files that snapshots hold although they are ignored. */
  trackedIgnored: string[];
  /** The ignored files of which it got copies. */
  copiedIgnored?: Stamps;
}

export function pathsOf(home: string) {
  return {
    manifest: join(home, "reins-worktree.json"),
    root: join(home, "tree"),
    layers: join(home, "layers"),
    checkpoint: join(home, "checkpoint"),
    staging: join(home, "staging"),
  };
}

export function readManifest(home: string): Promise<Manifest | undefined> {
  return readJson(pathsOf(home).manifest);
}

/** The worktree whose copy holds this folder. The outermost counts, since an agent could fake one inside its own. */
export async function worktreeAround(folder: string): Promise<{ home: string; manifest: Manifest } | undefined> {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  const outer = await worktreeAround(parent);
  if (outer || basename(folder) !== "tree") return outer;
  const manifest = await readManifest(parent);
  return manifest && { home: parent, manifest };
}

export async function removeWorktree(home: string): Promise<void> {
  if (!statOf(home)) return;
  await rm(pathsOf(home).manifest, { force: true });
  // Some tools make their folders read-only, and an overlay's work folder has no permissions at all.
  walk(home, (path, isFolder) => {
    if (isFolder) chmodSync(toBytes(join(home, path)), 0o700);
    return true;
  });
  // The git of a killed process may still be checking files out.
  await rm(home, { recursive: true, force: true, maxRetries: 10 });
}
