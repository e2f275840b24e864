import { hasCode, messageOf, ReinsError, type Store, type StoredRun } from "@reins/core";
import { followUpsOf, notedFollowUps } from "@reins/engine";
import { refuseUnknownOptions } from "../method-options.ts";
import { removeOrphanedEntries } from "../notify/outbox.ts";
import type { Parts } from "../setup/parts.ts";
import { keepsValues } from "../setup/values.ts";
import { claimedRunIds, forgetOldDeliveries, rememberDelivery } from "../triggers/state.ts";

/** How long a follow-up is given to appear in the store, once it has left its note on the run that it continues. */
const startingMs = 60_000;

/** Removes the finished runs that last changed at least `olderThanMs` ago and that no run continues. Gives their ids. */
export async function prune(
  { storage: { store }, services: { clock }, files, notifier, quotas }: Parts,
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
  const needed = new Set([
    ...(keepsValues(store) ? await claimedRunIds(store) : []),
    ...((await notifier?.unsentRunIds()) ?? []),
  ]);
  const unneeded = expired.filter(({ id }) => !needed.has(id));
  await quotas.cleanUp(tenant);
  const removed = await removeUnlessContinued(store, unneeded, clock.now());
  if (keepsValues(store)) {
    await forgetOldDeliveries(store, tenant, clock.now());
    await removeOrphanedEntries(store, tenant);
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

async function removeUnlessContinued(store: Store, newestFirst: StoredRun[], now: number): Promise<string[]> {
  const removed = new Set<string>();

  async function isContinued(run: StoredRun): Promise<boolean> {
    const notes = (await notedFollowUps(store, run.id)).filter(({ id }) => !removed.has(id));
    if (notes.some(({ time }) => Math.abs(Date.now() - time) < startingMs)) return true;
    if (notes.length === 0) return false;
    try {
      return (await followUpsOf(store, run)).length > 0;
    } catch (error) {
      // A follow-up that cannot be read now may yet be restored, and must not stop the removal of other runs.
      if (hasCode(error, "STORE_DAMAGED", "STORE_TOO_NEW")) return true;
      throw error;
    }
  }

  // A run and its follow-up may have the same time, and so come in either order. Those that were kept get another pass.
  for (let waiting = newestFirst, before = -1; removed.size > before; ) {
    before = removed.size;
    const kept: StoredRun[] = [];
    for (const run of waiting) {
      try {
        if (await isContinued(run)) {
          kept.push(run);
          continue;
        }
        if (keepsValues(store)) await rememberDelivery(store, run, now);
        await store.remove(run.id);
        removed.add(run.id);
      } catch (error) {
        // Another process may be resuming or removing the run.
        if (!hasCode(error, "RUN_BUSY", "RUN_NOT_FOUND")) throw error;
      }
    }
    waiting = kept;
  }
  return [...removed];
}
