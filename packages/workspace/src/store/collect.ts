import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { statOf } from "../disk.ts";
import { git, withEnv } from "../git.ts";
import { mayBeAlive } from "../processes.ts";
import { inStore, makeGitFolder, sizesOf, withScratch } from "./objects.ts";
import { readState } from "./scan-state.ts";

/** How long a live process may take to record an object that it has stored. */
const graceMs = 60 * 60_000;

async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? readdir(folder) : [];
}

/** The last second whose objects no live process can be about to record. Git compares whole seconds. */
async function expirySecond(store: string, recordedBefore: number): Promise<number> {
  const second = Math.floor(Date.now() / 1000);
  await sleep(1020 - (Date.now() % 1000));

  let expiry = second;
  for (const writer of await namesIn(join(store, "writers"))) {
    const marker = join(store, "writers", writer);
    if (!mayBeAlive(writer)) await rm(marker, { force: true });
    const since = statOf(marker)?.mtimeMs;
    if (since === undefined) continue;
    expiry = Math.min(expiry, Math.floor(Math.max(since, Date.now() - graceMs, recordedBefore) / 1000) - 1);
  }
  return expiry;
}

/** Removes what killed processes left behind. */
async function removeLeftovers(folder: string, expiry: number, keep: string[] = []): Promise<void> {
  for (const name of await namesIn(folder)) {
    const changed = statOf(join(folder, name))?.ctimeMs ?? 0;
    if (keep.includes(name) || Math.floor(changed / 1000) > expiry) continue;
    await rm(join(folder, name), { recursive: true, force: true });
  }
}

/** Gives the latest tree of each folder that still exists, and forgets the other folders. */
async function latestTrees(store: string, expiry: number): Promise<string[]> {
  const trees: string[] = [];
  for (const name of await namesIn(join(store, "folders"))) {
    const stateFolder = join(store, "folders", name);
    const state = await readState(stateFolder);
    if (state && !existsSync(state.top)) {
      await rm(stateFolder, { recursive: true, force: true });
      continue;
    }
    await removeLeftovers(stateFolder, expiry, ["state.json", "ignore", state?.index ?? ""]);
    if (state) trees.push(state.topTree);
  }
  return trees;
}

export async function collect(store: string, keep: string[], recordedBefore = 0): Promise<void> {
  const expiry = await expirySecond(store, recordedBefore);
  await removeLeftovers(join(store, "scratch"), expiry);
  const present = await sizesOf(inStore(store), [...keep, ...(await latestTrees(store, expiry))]);
  const refs = [...present.keys()].map((oid) => `${oid} refs/keep/${oid}\n`);

  // The refs are in a git folder of their own, so that two collections do not overwrite each other's.
  await withScratch(store, async (folder) => {
    await makeGitFolder(folder, { "packed-refs": refs.join("") });
    const context = withEnv(inStore(store), { GIT_DIR: folder, GIT_OBJECT_DIRECTORY: join(store, "objects") });
    const date = new Date(expiry * 1000).toISOString().replace(".000", "");
    const repack = ["repack", "-A", "-d", "-q", "-n", "--window=0", "--no-write-bitmap-index"];
    await git(context, [...repack, `--unpack-unreachable=${date}`]);
    await git(context, ["prune", `--expire=${date}`]);
  });
}
