import { hasCode, messageOf, ReinsError } from "@reins/core";
import { refuseUnknownOptions } from "../method-options.ts";
import type { Parts } from "../setup/parts.ts";

/** Removes the finished runs that last changed at least `olderThanMs` ago, and gives their ids. */
export async function prune(
  { storage: { store }, files }: Parts,
  tenant: string | undefined,
  options: { olderThanMs: number },
): Promise<string[]> {
  refuseUnknownOptions("prune", options, ["olderThanMs"]);
  const olderThanMs: unknown = options?.olderThanMs;
  // In arithmetic, null would count as 0 and remove every finished run.
  if (typeof olderThanMs !== "number" || Number.isNaN(olderThanMs)) {
    throw new ReinsError("INVALID_INPUT", "prune needs olderThanMs, a number of milliseconds.", {
      hint: "0 removes every finished run.",
    });
  }

  const updatedBefore = Date.now() - olderThanMs + 1;
  const expired = await store.list({ status: ["completed", "failed", "cancelled"], tenant, updatedBefore });
  const removed: string[] = [];
  for (const { id } of expired) {
    try {
      await store.remove(id);
      removed.push(id);
    } catch (error) {
      // Another process may be resuming or removing the run.
      if (!hasCode(error, "RUN_BUSY", "RUN_NOT_FOUND")) throw error;
    }
  }

  const { removeUnusedFiles } = await import("../workspace/clean-up.ts");
  await removeUnusedFiles(files, removed).catch((error) => {
    console.warn(`warning: Some snapshots or worktrees were not removed. ${messageOf(error)}`);
  });

  try {
    await store.purge?.();
  } catch (error) {
    if (!ReinsError.is(error) || error.code !== "STORE_UNAVAILABLE") throw error;
    // Only warn: the runs are already removed, so the caller needs their ids. A busy store might also never purge.
    console.warn(`warning: ${error.message} ${error.hint ?? ""}`.trim());
  }
  return removed;
}
