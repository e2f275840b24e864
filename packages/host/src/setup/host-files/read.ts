// Reads a workspace that commands are changing. Paths may hold bytes that are not valid UTF-8.

import { lstatSync, type Stats } from "node:fs";
import { join, resolve } from "node:path";
import { onDisk, readFolder, readRegularFile, resolveLinks } from "@reins/sandbox-kit";
import { tryRead } from "../try-read.ts";

/** The entry at a path, without following a link. Gives `undefined` if there is none, or it cannot be reached. */
export function tryLstat(path: string): Stats | undefined {
  return tryRead(() => lstatSync(onDisk(path), { throwIfNoEntry: false }));
}

/** A folder's entries. Empty if the path is not a folder that can be read. */
export function tryReadFolder(folder: string): ReturnType<typeof readFolder> {
  return tryRead(() => readFolder(folder)) ?? [];
}

/** A file's content, following links. Empty if the path is not a regular file that can be read. */
export function readBytes(file: string): Buffer {
  return readRegularFile(resolveLinks(file));
}

export function readText(file: string): string {
  return readBytes(file).toString();
}

/** Where a repository's objects and refs are. That is its own git folder, unless it is a linked worktree. */
export function commonFolderOf(gitFolder: string): string {
  return resolve(gitFolder, readText(join(gitFolder, "commondir")).trim());
}
