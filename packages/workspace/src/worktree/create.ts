import { join } from "node:path";
import { withFileErrorHints } from "../errors.ts";
import { onFiles } from "../folder/location.ts";
import { snapshot } from "../folder/snapshot.ts";
import { git, gitLine, gitRecords } from "../git.ts";
import { exclusionTest, parentsOf, problemWithPath } from "../paths.ts";
import { findCommit, objectsFolderOf, trackedIgnored } from "../repository.ts";
import { inStore, withAlternateObjects, withScratch } from "../store/objects.ts";
import { copyIndex } from "../store/scan-state.ts";
import { changesBetween, emptyTree, removeFromIndex } from "../store/trees.ts";
import type { LeftOut, ObjectStore, Worktree, WorktreeOrigin, WorktreeRequest } from "../types.ts";
import { checkOut } from "./check-out.ts";
import { findSource, type Source, sparsePaths } from "./source.ts";

export interface CreatedWorktree {
  worktree: Worktree;
  origin: WorktreeOrigin;
  /** The snapshot of the copy's workspace. */
  tree: string;
  /** What the copy lacks, other than excluded files. Paths start at the repository's top. */
  leftOut: LeftOut[];
}

/** Tells whether a file is kept out of the copy. Each is asked about twice, so the answers are remembered. */
function withholdingTest({ rules }: Source, sparse: Set<string>, leftOut: LeftOut[]): (path: string) => boolean {
  const isExcluded = exclusionTest(rules);
  const unusable = new Set(leftOut.map(({ path }) => path));
  const isUnusable = (path: string): boolean =>
    unusable.size > 0 &&
    (problemWithPath(path) !== undefined || [path, ...parentsOf(path)].some((at) => unusable.has(at)));

  const answers = new Map<string, boolean>();
  return (path) => {
    const isWithheld = answers.get(path) ?? (isExcluded(path) || sparse.has(path) || isUnusable(path));
    answers.set(path, isWithheld);
    return isWithheld;
  };
}

/** A snapshot keeps files that have since become ignored, excluded or too large. A copy starts without them. */
function withoutStaleFiles({ location }: Source, tree: string, isWithheld: (path: string) => boolean): Promise<string> {
  return withScratch(location.store, async (folder) => {
    const index = join(folder, "index");
    const context = await onFiles(location, index);
    // The snapshot's index is quicker to copy than to make again, but a later snapshot may have replaced it.
    const state = await copyIndex(location.stateFolder, index);
    if (state?.topTree !== tree) await git(context, ["read-tree", tree]);
    const [paths, ignored] = await Promise.all([gitRecords(context, ["ls-files", "-z"]), trackedIgnored(context)]);
    const tracked = new Set(ignored.length > 0 ? await location.trackedIgnored() : []);
    const stale = [...paths.filter(isWithheld), ...ignored.filter((path) => !tracked.has(path))];
    if (stale.length === 0) return tree;
    await removeFromIndex(context, stale);
    return gitLine(context, ["write-tree"]);
  });
}

/** Copies the repository that holds the workspace, or else the workspace alone, as it is now. */
export const createWorktree = withFileErrorHints(
  async (objects: ObjectStore, request: WorktreeRequest): Promise<CreatedWorktree> => {
    const source = await findSource(objects.path, request);
    const { repository, prefix } = source;
    const [commit, current, sparse] = await Promise.all([
      repository && findCommit(repository, "HEAD"),
      snapshot(source.location, source.rules),
      sparsePaths(source),
    ]);

    const isWithheld = withholdingTest(source, sparse, current.leftOut);
    const topTree = await withoutStaleFiles(source, current.tree, isWithheld);

    const store = inStore(objects.path);
    const context = repository ? withAlternateObjects(store, objectsFolderOf(repository)) : store;
    const differences = await changesBetween(context, commit ?? emptyTree, topTree);
    const changes = differences.filter(({ path }) => !isWithheld(path) && problemWithPath(path) === undefined);
    const origin = commit ? { commit, prefix, changes } : { prefix, changes };

    const { worktree, tree, leftOut } = await checkOut(source, request, {
      topTree,
      commit,
      copiesUserIndex: true,
      isWithheld,
    });
    const unstored = current.leftOut.map(({ path, reason }) => ({ path, reason }));
    return { worktree, origin, tree, leftOut: [...unstored, ...leftOut] };
  },
);
