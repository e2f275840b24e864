// Removes the worktrees and snapshots of runs that are gone.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { readHistory } from "@reins/engine";
import { removeWorktree } from "@reins/workspace";
import { z } from "zod";
import { objectsIn, readUndoLog } from "../changes/undo-log.ts";
import type { Settings } from "../setup/settings.ts";
import { runWorktreesFolder, snapshotsFolder, undoFolder } from "./folders.ts";
import { changesOf, readFileHistory } from "./history.ts";
import type { WorkspaceParts } from "./parts.ts";

/** A run that has put something on this disk. `store` tells apart the stores of one project. */
const userSchema = z.object({ runId: z.string(), store: z.string() });

function usersFolder(settings: Settings): string {
  return join(snapshotsFolder(settings), "runs");
}

function userFile(settings: Settings, runId: string): string {
  return join(usersFolder(settings), basename(runWorktreesFolder(settings, runId)));
}

/** Spares `prune` a read of every journal in the store. */
export async function noteUser({ settings, storage }: WorkspaceParts, runId: string): Promise<void> {
  await mkdir(usersFolder(settings), { recursive: true });
  await writeFile(userFile(settings, runId), JSON.stringify({ runId, store: storage.description }));
}

/** Also covers runs that another machine removed from a shared store. */
export async function removeUnusedFiles(parts: WorkspaceParts): Promise<void> {
  const { settings, storage } = parts;
  const names = await namesIn(usersFolder(settings));
  if (names.length === 0) return;

  const needed: string[][] = [];
  let knowsAll = true;
  for (const name of names) {
    const user = await readUser(join(usersFolder(settings), name));
    if (user?.store !== storage.description) {
      knowsAll = false;
      continue;
    }
    const run = await storage.store.get(user.runId);
    if (run) needed.push(await objectsNeededBy(parts, run.id), objectsIn(await readUndoLog(settings, run)));
    else await removeFilesOf(settings, user.runId);
  }

  const { objects } = await parts.snapshots();
  if (knowsAll) await objects.collect(needed.flat());
}

export async function removeFilesOf(settings: Settings, runId: string): Promise<void> {
  const folder = runWorktreesFolder(settings, runId);
  for (const name of await namesIn(folder)) await removeWorktree(join(folder, name));
  await rm(folder, { recursive: true, force: true });
  await rm(undoFolder(settings, runId), { recursive: true, force: true });
  // Last, so that a failure leaves something to try again from.
  await rm(userFile(settings, runId), { force: true });
}

async function objectsNeededBy({ storage: { store } }: WorkspaceParts, runId: string): Promise<string[]> {
  const { ledger } = await readHistory(store, runId);
  const folders = await readFileHistory(store, runId, ledger.files);
  return [...folders.values()].flatMap((history) => {
    const changes = [...(history.base?.changes ?? []), ...changesOf(history)];
    const named = [...history.unfinished.values()].flatMap(({ body }) => body.named ?? []);
    const versions = [
      ...changes.flatMap(({ before, after }) => [before, after]),
      ...named.map(({ version }) => version),
    ];
    return [history.tree, ...versions.map((version) => version?.oid)].filter((oid) => oid !== undefined);
  });
}

/** A file that is being written right now cannot be read. */
async function readUser(file: string): Promise<z.infer<typeof userSchema> | undefined> {
  try {
    return userSchema.parse(JSON.parse(await readFile(file, "utf8")));
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error) => (error.code === "ENOENT" ? [] : Promise.reject(error)));
}
