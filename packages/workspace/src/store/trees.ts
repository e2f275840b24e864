import { ReinsError } from "@reins/core";
import { changeOf, isFileMode, isOid } from "../changes.ts";
import { type GitContext, git, gitLine, gitRecords } from "../git.ts";
import { joinRecords } from "../paths.ts";
import type { FileChange, FileVersion } from "../types.ts";
import { missingObjects, sizesOf } from "./objects.ts";

/** Git knows this tree in every repository. */
export const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const submoduleMode = "160000";

export interface TreeEntry {
  path: string;
  mode: string;
  oid: string;
}

export function entryOf(path: string, { mode, oid }: FileVersion): TreeEntry {
  return { path, mode, oid };
}

export async function addToIndex(context: GitContext, entries: TreeEntry[]): Promise<void> {
  if (entries.length === 0) return;
  const records = entries.map(({ path, mode, oid }) => `${mode} ${oid}\t${path}`);
  await git(context, ["update-index", "-z", "--index-info"], joinRecords(records));
}

export async function removeFromIndex(context: GitContext, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await git(context, ["update-index", "--force-remove", "-z", "--stdin"], joinRecords(paths));
}

export async function listTree(context: GitContext, tree: string): Promise<TreeEntry[]> {
  const records = await gitRecords(context, ["ls-tree", "-r", "-z", "--full-tree", tree]);
  return records.map((record) => {
    const tab = record.indexOf("\t");
    return { path: record.slice(tab + 1), mode: record.slice(0, 6), oid: record.slice(tab - 40, tab) };
  });
}

/** The tree of a folder within a tree. Git keeps no tree for a folder with no files. */
export async function subtreeOf(context: GitContext, tree: string, folder: string): Promise<string> {
  if (folder === "") return tree;
  const record = await gitLine(context, ["ls-tree", "-d", "-z", "--full-tree", tree, "--", `:(literal)${folder}`]);
  return /^040000 tree (\w+)\t/.exec(record)?.[1] ?? emptyTree;
}

async function requireTrees(context: GitContext, trees: string[]): Promise<void> {
  const [missing] = await missingObjects(context, trees);
  if (missing === undefined) return;
  throw new ReinsError("CONTENT_MISSING", `The snapshot ${missing} is no longer in the store.`, {
    hint: "It was pruned, or made on another machine. Check the files yourself before you go on.",
  });
}

/** Submodules count as absent. The size of a blob that a partial clone lacks is given as 0. */
export async function changesBetween(context: GitContext, from: string, to: string): Promise<FileChange[]> {
  if (from === to) return [];
  if (!isOid(from) || !isOid(to)) await requireTrees(context, [from, to]);
  const records = await gitRecords(context, ["diff-tree", "-r", "-z", "--no-renames", from, to]).catch(
    async (error) => {
      await requireTrees(context, [from, to]);
      throw error;
    },
  );

  const changes: FileChange[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [oldMode = "", newMode = "", oldOid = "", newOid = ""] = (records[at] ?? "").slice(1).split(" ");
    const before = isFileMode(oldMode) ? { oid: oldOid, mode: oldMode, size: 0 } : undefined;
    const after = isFileMode(newMode) ? { oid: newOid, mode: newMode, size: 0 } : undefined;
    if (before || after) changes.push(changeOf(records[at + 1] ?? "", before, after));
  }

  const versions = changes.flatMap(({ before, after }) => [before, after]).filter((version) => version !== undefined);
  const oids = versions.map(({ oid }) => oid);
  const sizes = await sizesOf(context, oids);
  for (const version of versions) version.size = sizes.get(version.oid) ?? 0;
  return changes;
}
