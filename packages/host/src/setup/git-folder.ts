import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { look, unlessUnreadable } from "./try-read.ts";

/** A file that the host puts in a repository which an agent's command made. Such a repository bounds no project. */
export const agentMark = "made-by-agent";
const longestPointer = 8192;

/** Where a `.git` keeps its repository: in itself or, if it is a file, in the folder that it names. */
export function gitFolderOf(dotGit: string): string | undefined {
  const stats = look(dotGit);
  if (stats?.isDirectory()) return dotGit;
  if (!stats?.isFile() || stats.size > longestPointer) return undefined;
  const text = unlessUnreadable(() => readFileSync(dotGit, "utf8")) ?? "";
  const named = /^gitdir: ([^\r\n\0]+)[\r\n]*$/.exec(text)?.[1];
  return named === undefined ? undefined : resolve(dirname(dotGit), named);
}

export function hasAgentMark(gitFolder: string): boolean {
  const stats = look(join(gitFolder, agentMark));
  return stats?.isFile() === true && stats.size > 0;
}

/** An empty `.git` folder is no repository, to git either. The sandbox keeps one in the place of a missing `.git`. */
export function isRepositoryRoot(folder: string): boolean {
  const dotGit = join(folder, ".git");
  const entries = unlessUnreadable(() => readdirSync(dotGit));
  return entries === undefined ? look(dotGit) !== undefined : entries.length > 0;
}
