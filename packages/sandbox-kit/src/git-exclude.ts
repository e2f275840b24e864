import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { relative } from "node:path";

const largestFile = 1024 * 1024;

/** A repository's `info/exclude` with these paths added. Git cannot stage a mask, and cannot clean a mount point. */
export function excluding(file: string, workspace: string, paths: string[]): string {
  const lines = paths.map(
    (path) =>
      `/${relative(workspace, path)
        .replace(/[\\*?[ ]/g, "\\$&")
        .replace(/[\r\n]/g, "?")}`,
  );
  return [ownRules(file), ...lines, ""].join("\n");
}

/** Commands could write this file once, so a link in its place is not followed. */
function ownRules(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    return stats.isFile() && stats.size <= largestFile ? readFileSync(descriptor, "utf8") : "";
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
