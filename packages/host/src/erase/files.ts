// Removes the worktrees and snapshots of erased runs, without the hour's grace that `prune` gives to new objects.
import { existsSync, readdirSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Problem } from "@reins/core";
import type { Parts } from "../setup/parts.ts";
import { tryRead } from "../setup/try-read.ts";
import { removeUnusedFiles } from "../workspace/clean-up.ts";
import { locksFolder, snapshotsFolder } from "../workspace/folders.ts";

/** Gives a warning if some objects had to stay. */
export async function eraseFiles({ settings, storage, files }: Parts, removed: string[]): Promise<Problem[]> {
  if (!existsSync(snapshotsFolder(settings))) return [];

  // Only a run at work, an undo or an apply can have stored an object that it has not yet recorded.
  // Git compares whole seconds, so the one in which the erased runs stopped must be over.
  await delay(1020 - (Date.now() % 1000));
  const now = Date.now();
  const atWork = (await storage.store.list({ status: ["running"] })).filter(({ lease }) => lease?.live);
  const isLocked = Boolean(tryRead(() => readdirSync(locksFolder(settings)))?.length);
  const recordedBefore = isLocked ? 0 : atWork.reduce((time, { createdAt }) => Math.min(time, createdAt), now);

  const wasCollected = await removeUnusedFiles(files, removed, recordedBefore);
  if (wasCollected && recordedBefore === now) return [];
  const hint = wasCollected
    ? "Other work was going on. Erase again when it has ended, or in an hour."
    : "Runs of another store use that folder too. Prune them, and erase again.";
  const message = `${snapshotsFolder(settings)} may still hold copies of files that the tenant's runs changed.`;
  return [{ severity: "warning", message, hint }];
}
