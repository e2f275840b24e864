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
type User = z.infer<typeof userSchema>;

function usersFolder(settings: Settings): string {
  return join(snapshotsFolder(settings), "runs");
}

function userFile(settings: Settings, runId: string): string {
  return join(usersFolder(settings), basename(runWorktreesFolder(settings, runId)));
}

/** Spares `prune` a read of every journal in the store. */
export async function noteUser({ settings, storage }: WorkspaceParts, runId: string): Promise<void> {
  await mkdir(usersFolder(settings), { recursive: true });
  await writeFile(userFile(settings, runId), JSON.stringify({ runId, store: storage.identity }));
}

/**
 * `removed` are the runs that were just pruned. It also covers those that another machine removed from a shared store.
 * False if the objects had to be left alone. `recordedBefore` is that of `collect`.
 */
export async function removeUnusedFiles(
  parts: WorkspaceParts,
  removed: string[],
  recordedBefore?: number,
): Promise<boolean> {
  const { settings, storage } = parts;
  const users = await readUsers(settings);
  // An erasure that was cut short may have left objects and no user.
  if (users.length === 0 && recordedBefore === undefined) return true;

  const justRemoved = new Set(removed);
  const needed: string[][] = [];
  // What a run of another store needs is unknown, so no object is removed while there is one.
  let knowsAll = true;
  for (const user of users) {
    const run = user && (await storage.store.get(user.runId));
    if (run) {
      needed.push(await objectsNeededBy(parts, run.id), objectsIn(await readUndoLog(settings, run)));
    } else if (user && (user.store === storage.identity || justRemoved.has(user.runId))) {
      await removeFilesOf(settings, user.runId);
    } else {
      knowsAll = false;
    }
  }

  const { objects } = await parts.snapshots();
  if (knowsAll) await objects.collect(needed.flat(), recordedBefore);
  return knowsAll;
}

/** For a store whose runs end with it. Nothing could apply or prune their worktrees later. */
export async function removeFilesOfStore({ settings, storage }: WorkspaceParts): Promise<void> {
  for (const user of await readUsers(settings)) {
    if (user?.store === storage.identity) await removeFilesOf(settings, user.runId);
  }
}

async function removeFilesOf(settings: Settings, runId: string): Promise<void> {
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

async function readUsers(settings: Settings): Promise<(User | undefined)[]> {
  const users: (User | undefined)[] = [];
  for (const name of await namesIn(usersFolder(settings)))
    users.push(await readUser(join(usersFolder(settings), name)));
  return users;
}

/** A file that is being written right now cannot be read. */
async function readUser(file: string): Promise<User | undefined> {
  try {
    return userSchema.parse(JSON.parse(await readFile(file, "utf8")));
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error) => (error.code === "ENOENT" ? [] : Promise.reject(error)));
}
