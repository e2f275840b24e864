import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { onDisk } from "./file-names.ts";

const largestFile = 256 * 1024 * 1024;

/** A repository's `info/exclude` with these paths added. Git cannot stage a mask, and cannot clean a mount point. */
export function excluding(file: string, workspace: string, paths: string[]): string {
  const lines = paths.map(
    (path) =>
      `/${relative(workspace, path)
        .replace(/[\\*?[ ]/g, "\\$&")
        .replace(/[\r\n]/g, "?")}`,
  );
  return [readPlainly(file).toString(), ...lines, ""].join("\n");
}

/** The folders under which git's index names a file. Its rare compressed form, version 4, can hide some. */
export function tracked(workspace: string, folders: string[]): string[] {
  if (folders.length === 0) return [];
  const index = readPlainly(join(workspace, ".git/index"));
  return folders.filter((folder) => index.includes(onDisk(`${relative(workspace, folder)}/`)));
}

/** A command could have left a link or a pipe in the file's place. */
export function readPlainly(file: string): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(onDisk(file), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    return stats.isFile() && stats.size <= largestFile ? readFileSync(descriptor) : Buffer.alloc(0);
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
