import { accessSync, constants, type Stats } from "node:fs";
import { join } from "node:path";
import { contentOf, modeOf, obstacleFinder, statOf } from "../disk.ts";
import { isAbsence, systemCodeOf } from "../errors.ts";
import { problemWithPath } from "../paths.ts";
import { versionOf } from "../store/objects.ts";
import type { FileVersion } from "../types.ts";

/** What is at a path. A link counts as a file, and what lies beyond one as absent. */
export type Found =
  | { kind: "absent" }
  | { kind: "folder" }
  /** A pipe, a socket or a device. */
  | { kind: "special" }
  | { kind: "file"; stats: Stats }
  | { kind: "unusable"; reason: string; stats?: Stats };

export const unreadable = "it cannot be read";

function tooLarge(maxFileBytes: number): string {
  return `it is larger than ${maxFileBytes.toLocaleString("en")} bytes`;
}

/** The function remembers the folders that it has seen, so make a new one after changing any. */
export function inspector(root: string, maxFileBytes: number): (path: string) => Found {
  const obstacleAbove = obstacleFinder(root);

  function inspect(path: string): Found {
    const stats = obstacleAbove(path) === undefined ? statOf(join(root, path)) : undefined;
    if (!stats) return { kind: "absent" };
    if (stats.isDirectory()) return { kind: "folder" };
    if (!stats.isFile() && !stats.isSymbolicLink()) return { kind: "special" };

    const problem = problemWithPath(path);
    if (problem) return { kind: "unusable", reason: problem, stats };
    if (stats.size > maxFileBytes) return { kind: "unusable", reason: tooLarge(maxFileBytes), stats };
    if (stats.isSymbolicLink()) {
      const isRefused = /(^|\/)\.gitmodules(\/|$)/i.test(path);
      return isRefused
        ? { kind: "unusable", reason: "git refuses a link of this name", stats }
        : { kind: "file", stats };
    }
    const isOwnAndReadable = stats.uid === process.getuid?.() && (stats.mode & 0o400) !== 0;
    if (!isOwnAndReadable) accessSync(join(root, path), constants.R_OK);
    return { kind: "file", stats };
  }

  return (path) => {
    try {
      return inspect(path);
    } catch (error) {
      if (isAbsence(error)) return { kind: "absent" };
      if (systemCodeOf(error) === "ENAMETOOLONG") return { kind: "unusable", reason: "its name is too long" };
      if (systemCodeOf(error) === "EACCES") return { kind: "unusable", reason: unreadable };
      throw error;
    }
  };
}

/** Gives nothing if the file has gone since it was inspected. */
export function readVersion(path: string, stats: Stats): { version: FileVersion; content: Buffer } | undefined {
  try {
    const content = contentOf(path, stats);
    return { version: versionOf(content, modeOf(stats)), content };
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}
