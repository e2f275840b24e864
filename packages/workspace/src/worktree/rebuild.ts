import { join } from "node:path";
import { ReinsError } from "@reins/core";
import { finalVersions, refuseMalformed } from "../changes.ts";
import { listFirstFew, withFileErrorHints } from "../errors.ts";
import { git, gitLine, withEnv } from "../git.ts";
import { exclusionTest, joinPath, problemWithPath } from "../paths.ts";
import { objectsFolderOf, requireCommit } from "../repository.ts";
import {
  contentMissing,
  inStore,
  missingObjects,
  registerWriter,
  sizesOf,
  withAlternateObjects,
  withScratch,
} from "../store/objects.ts";
import { addToIndex, entryOf, listTree, submoduleMode, type TreeEntry } from "../store/trees.ts";
import type { FileChange, ObjectStore, Worktree, WorktreeOrigin, WorktreeRequest } from "../types.ts";
import { checkOut } from "./check-out.ts";
import { findSource, type Source, sparsePaths } from "./source.ts";

/**
 * Copies the commit's files to the store, where the user's `git gc` cannot reach them. Skips the paths in
 * `changedPaths`, whose recorded versions are used instead. `withheld` are the paths that a worktree must not get.
 */
async function importCommit(
  source: Source,
  commit: string,
  changedPaths: Map<string, unknown>,
): Promise<{ entries: TreeEntry[]; withheld: Set<string> }> {
  const { store } = source.location;
  const repository = await requireCommit(source.repository, commit);
  const context = withAlternateObjects(inStore(store), objectsFolderOf(repository));
  const all = await listTree(context, commit);
  const files = all.filter(({ path, mode }) => mode !== submoduleMode && !changedPaths.has(path));
  const oids = files.map(({ oid }) => oid);
  const [sizes, sparse] = await Promise.all([sizesOf(context, oids), sparsePaths(source)]);

  const isExcluded = exclusionTest(source.rules);
  const isWithheld = ({ path, oid }: TreeEntry) =>
    isExcluded(path) || sparse.has(path) || problemWithPath(path) || (sizes.get(oid) ?? 0) > source.rules.maxFileBytes;
  const withheld = new Set(files.filter(isWithheld).map(({ path }) => path));
  const entries = files.filter(({ path }) => !withheld.has(path));

  const absent = entries.filter(({ oid }) => !sizes.has(oid)).map(({ path }) => path);
  if (absent.length > 0) {
    throw new ReinsError("COMMIT_MISSING", `This partial clone lacks ${listFirstFew(absent)} of commit ${commit}.`, {
      hint: `Fetch its files, for example with \`git archive ${commit} >/dev/null\`, and try again.`,
    });
  }

  const needed = entries.map(({ oid }) => oid);
  const missing = await missingObjects(inStore(store), needed);
  if (missing.length > 0) {
    await git(context, ["pack-objects", "-q", "--window=0", "objects/pack/pack"], `${missing.join("\n")}\n`);
  }
  return { entries, withheld };
}

function describePrefix(prefix: string): string {
  return prefix === "" ? "the top of its repository" : `the folder ${prefix} of its repository`;
}

/**
 * Makes a worktree from a commit and recorded changes, whatever the user's files now are. A run needs this when its
 * worktree is missing or out of date on this machine, or when it starts from recorded files.
 */
export const rebuildWorktree = withFileErrorHints(
  async (
    objects: ObjectStore,
    request: WorktreeRequest,
    origin: WorktreeOrigin,
    changes: FileChange[],
  ): Promise<{ worktree: Worktree; tree: string }> => {
    const store = objects.path;
    const { commit, prefix } = origin;
    const source = await findSource(store, request);
    if (commit) await requireCommit(source.repository, commit);
    if (source.prefix !== prefix) {
      const message = `The run worked in ${describePrefix(prefix)}, and this workspace is ${describePrefix(source.prefix)}.`;
      throw new ReinsError("INVALID_INPUT", message, { hint: `Go to ${describePrefix(prefix)}, and try again.` });
    }

    const all = [...origin.changes, ...changes.map((change) => ({ ...change, path: joinPath(prefix, change.path) }))];
    refuseMalformed(all);
    const isExcluded = exclusionTest(source.rules);
    const versions = finalVersions(all.filter(({ path }) => !isExcluded(path)));
    const changed = [...versions].flatMap(([path, version]) => (version ? [entryOf(path, version)] : []));
    const missing = new Set(await objects.missing(changed.map(({ oid }) => oid)));
    if (missing.size > 0) throw contentMissing(changed.filter(({ oid }) => missing.has(oid)).map(({ path }) => path));

    registerWriter(store);
    const base = commit ? await importCommit(source, commit, versions) : undefined;
    // The tree of the whole repository. `tree`, below, is that of the workspace, which may be a folder in it.
    const topTree = await withScratch(store, async (folder) => {
      const context = withEnv(inStore(store), { GIT_INDEX_FILE: join(folder, "index") });
      await addToIndex(context, [...(base?.entries ?? []), ...changed]);
      return gitLine(context, ["write-tree"]);
    });

    const isWithheld = (path: string) => base?.withheld.has(path) ?? false;
    const { worktree, tree } = await checkOut(source, request, { topTree, commit, copiesUserIndex: false, isWithheld });
    return { worktree, tree };
  },
);
