// Keeps `git status` and `git add` working in a sandbox that has mounted over parts of the repository.
import { join, relative } from "node:path";
import type { OuterRepository } from "@reins/core";
import { onDisk } from "./file-names.ts";
import { readRegularFile } from "./regular-file.ts";

/** The text of `.git/info/exclude` with these paths added. Git can neither stage nor clean a mount point. */
export function excludeFileWith(excludeFile: string, root: string, paths: string[]): string {
  const patterns = paths.map((path) => ignorePattern(relative(root, path)));
  return [readRegularFile(excludeFile).toString(), ...patterns, ""].join("\n");
}

function ignorePattern(relativePath: string): string {
  const escaped = relativePath.replace(/[\\*?[ ]/g, "\\$&");
  // A pattern cannot hold a line break, so a wildcard stands for it.
  return `/${escaped.replace(/[\r\n]/g, "?")}`;
}

/** Those of the folders that hold a tracked file. An index in the rare compressed format, version 4, can hide some. */
export function foldersWithTrackedFiles({ root, gitFolder }: OuterRepository, folders: string[]): string[] {
  if (folders.length === 0) return [];
  const index = readRegularFile(join(gitFolder, "index"));
  return folders.filter((folder) => index.includes(onDisk(`${relative(root, folder)}/`)));
}
