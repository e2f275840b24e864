import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { tryRead, tryStat } from "./try-read.ts";

/**
 * The host puts a file of this name in each repository that an agent's command made. The search for a configuration
 * does not stop at such a repository, or an agent could cut a folder off from its policy with `git init`.
 */
export const agentMark = "made-by-agent";
const maxPointerBytes = 8192;

/** Where a `.git` keeps its repository: in itself or, if it is a file, in the folder that it names. */
export function gitFolderOf(dotGit: string): string | undefined {
  const stats = tryStat(dotGit);
  if (stats?.isDirectory()) return dotGit;
  if (!stats?.isFile() || stats.size > maxPointerBytes) return undefined;

  const text = tryRead(() => readFileSync(dotGit, "utf8")) ?? "";
  const named = /^gitdir: ([^\r\n\0]+)[\r\n]*$/.exec(text)?.[1];
  return named === undefined ? undefined : resolve(dirname(dotGit), named);
}

export function hasAgentMark(gitFolder: string): boolean {
  const stats = tryStat(join(gitFolder, agentMark));
  return stats?.isFile() === true && stats.size > 0;
}

/** An empty `.git` folder is no repository, to git either. The sandbox keeps one in the place of a missing `.git`. */
export function isRepositoryRoot(folder: string): boolean {
  const dotGit = join(folder, ".git");
  const entries = tryRead(() => readdirSync(dotGit));
  return entries === undefined ? tryStat(dotGit) !== undefined : entries.length > 0;
}
