import { constants, type Stats } from "node:fs";
import { type FileHandle, lstat, open } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, ReinsError } from "@reins/core";

const faults: Record<string, [code: string, fault: string, hint: string]> = {
  ENOENT: ["FILE_NOT_FOUND", "does not exist", "Look for it with glob."],
  ENOTDIR: ["FILE_ERROR", "has a file where a folder should be", "Check the path."],
  EACCES: ["FILE_ERROR", "is closed to this by its permissions", "Check its mode and owner."],
  ENAMETOOLONG: ["FILE_ERROR", "is too long a name", "Use a shorter one."],
  ENOSPC: ["FILE_ERROR", "does not fit on the disk", "Free some space."],
};

/** Turns the operating system's errors into ones that name the path as the caller gave it. */
export async function explainingErrors<Result>(named: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
    const unusual = ["FILE_ERROR", `cannot be used (${messageOf(error)})`, "Mend that, or use another path."] as const;
    const [code, fault, hint] = faults[String(error.code)] ?? unusual;
    throw new ReinsError(code, `${named} ${fault}.`, { hint, cause: error });
  }
}

/** Lends an open regular file to `use`. Anything else is refused unopened, since opening a FIFO or device can block or act. */
export function withFile<Result>(
  real: string,
  named: string,
  use: (file: FileHandle, stats: Stats) => Promise<Result>,
): Promise<Result> {
  return explainingErrors(named, async () => {
    requireRegular(await lstat(real), named);
    const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = await file.stat();
      requireRegular(stats, named);
      return await use(file, stats);
    } finally {
      await file.close();
    }
  });
}

function requireRegular(stats: Stats, named: string): void {
  if (stats.isFile()) return;
  throw stats.isDirectory()
    ? new ReinsError("NOT_A_FILE", `${named} is a folder.`, {
        hint: `List what it holds with glob ${JSON.stringify({ pattern: join(named.replace(/[*?[\]{}\\]/g, "\\$&"), "*") })}.`,
      })
    : new ReinsError("NOT_A_FILE", `${named} is a pipe, socket or device.`, { hint: "Name a regular file." });
}
