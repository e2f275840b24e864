import { constants, type Stats } from "node:fs";
import { type FileHandle, lstat, open } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, ReinsError } from "@reins/core";

type Explanation = [code: string, reason: string, hint: string];

const explanations: Record<string, Explanation> = {
  ENOENT: ["FILE_NOT_FOUND", "does not exist", "Look for it with glob."],
  ENOTDIR: ["FILE_ERROR", "has a file where a folder should be", "Check the path."],
  EACCES: ["FILE_ERROR", "is closed to this by its permissions", "Check its mode and owner."],
  ENAMETOOLONG: ["FILE_ERROR", "is too long a name", "Use a shorter one."],
  ENOSPC: ["FILE_ERROR", "does not fit on the disk", "Free some space."],
};

/** Turns the operating system's errors into ones that name the path as the caller gave it. */
export async function withFileErrors<Result>(givenPath: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    const generic: Explanation = [
      "FILE_ERROR",
      `cannot be used (${messageOf(error)})`,
      "Mend that, or use another path.",
    ];
    const [code, reason, hint] = explanations[String(error.code)] ?? generic;
    throw new ReinsError(code, `${givenPath} ${reason}.`, { hint, cause: error });
  }
}

/**
 * Opens a regular file, calls `use`, and closes it.
 * Anything else is refused before it is opened, since opening a FIFO or a device can block or have side effects.
 */
export function withFile<Result>(
  real: string,
  givenPath: string,
  use: (file: FileHandle, stats: Stats) => Promise<Result>,
): Promise<Result> {
  return withFileErrors(givenPath, async () => {
    requireRegular(await lstat(real), givenPath);
    const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = await file.stat();
      requireRegular(stats, givenPath);
      return await use(file, stats);
    } finally {
      await file.close();
    }
  });
}

function requireRegular(stats: Stats, givenPath: string): void {
  if (stats.isFile()) return;
  if (!stats.isDirectory()) {
    throw new ReinsError("NOT_A_FILE", `${givenPath} is a pipe, socket or device.`, { hint: "Name a regular file." });
  }
  const escaped = givenPath.replace(/[*?[\]{}\\]/g, "\\$&");
  const globArguments = JSON.stringify({ pattern: join(escaped, "*") });
  throw new ReinsError("NOT_A_FILE", `${givenPath} is a folder.`, {
    hint: `List what it holds with glob ${globArguments}.`,
  });
}
