// A worktree's host files are those of the user's tree, at the same places in the copy.
import { basename, join } from "node:path";
import type { WorktreeConfinement } from "@reins/core";
import { contains, relocate, resolveLinks } from "@reins/sandbox-kit";
import { tryStat } from "../try-read.ts";
import { createScanner } from "./scan.ts";

/**
 * The places in the copy of host files of the user's. The copy has a repository of its own. What a command writes in a
 * borrowed folder is never applied or run by the host, so nothing there is a host file.
 */
export function placesInCopy({ root, sourceRoot, borrowed }: WorktreeConfinement, userPaths: string[]): string[] {
  const spellings = userPaths.flatMap((path) => (tryStat(path) ? [path, resolveLinks(path)] : [path]));
  return spellings
    .filter((path) => contains(sourceRoot, path))
    .map((path) => relocate(path, sourceRoot, root))
    .filter((path) => !contains(join(root, ".git"), path))
    .filter((path) => !borrowed.some(({ target }) => path !== target && contains(target, path)));
}

/** Gives a function that finds the stores of other projects in the borrowed folders. The copy's scan misses them. */
export function createBorrowedStoreFinder(worktree: WorktreeConfinement | undefined): () => Promise<string[]> {
  const scanners = (worktree?.borrowed ?? [])
    .filter(({ source }) => basename(source) !== "node_modules")
    .map(({ source }) => createScanner(source, []));
  return async () => {
    const found = await Promise.all(scanners.map((scan) => scan("without packages")));
    return found.flatMap(({ stores }) => stores);
  };
}
