import { messageOf, ReinsError } from "@reins/core";

export function systemCodeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Whether a file operation failed because nothing is at the path. */
export function isAbsence(error: unknown): boolean {
  const code = systemCodeOf(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

export function diskFull(detail: string): ReinsError {
  return new ReinsError("DISK_FULL", `The disk is full: ${detail}`, {
    hint: "Free some space, and try again. `reins runs prune` removes old runs with their snapshots and worktrees.",
  });
}

/** Gives the same function, with the file system's errors turned into ones that have a hint. */
export function withFileErrorHints<Args extends unknown[], Result>(
  work: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    try {
      return await work(...args);
    } catch (cause) {
      const code = systemCodeOf(cause);
      if (ReinsError.is(cause) || code === undefined) throw cause;
      if (code === "ENOSPC" || code === "EDQUOT") throw diskFull(messageOf(cause));
      throw new ReinsError("FILE_ERROR", `A file could not be used: ${messageOf(cause)}`, {
        hint: "Check that this user may read and write it, and try again.",
        cause,
      });
    }
  };
}

/** The first few of a list, for a message. */
export function listFirstFew(items: string[]): string {
  const shown = items.slice(0, 5).join(", ");
  return items.length > 5 ? `${shown} and ${items.length - 5} more` : shown;
}
