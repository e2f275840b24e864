import { createHash, randomUUID } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { mkdir, open, readFile, rename, rm, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ReinsError, storeErrors } from "@reins/core";

// A run's folder holds `<random>.journal` and its blobs, `<random>.journal.<hash>`. The names are random so that a
// process that was paused while removing a run cannot delete the files of a later run with the same id.

const format = 2;
const journalSuffix = ".journal";
const draftPrefix = ".draft-";
const abandonedAfterMs = 24 * 60 * 60 * 1000;

export function runsFolder(store: string): string {
  return join(store, "runs-v1");
}

/** What format 2 adds: the index of due runs, and values. Runs stay where they were. Format 1 refuses this name. */
export function additionsFolder(store: string): string {
  return join(store, "runs-v2");
}

export function refuseNewerFormat(store: string): void {
  const formats = namesIn(store).map((name) => Number(/^runs-v(\d+)$/.exec(name)?.[1] ?? 0));
  const newest = Math.max(...formats);
  if (newest > format) throw storeErrors.tooNew(store, newest, format);
}

/** A run's folder: the start of its id, for people, and a digest, since some disks ignore case or accents. */
export function folderOf(runs: string, runId: string): string {
  const readable = runId
    .slice(0, 40)
    .toLowerCase()
    .replace(/[^a-z0-9-]/g, "_");
  return join(runs, `${readable}_${sha256(Buffer.from(runId, "utf16le")).slice(0, 32)}`);
}

export function runFolders(runs: string): string[] {
  return namesIn(runs)
    .filter((name) => /_[0-9a-f]{32}$/.test(name))
    .map((name) => join(runs, name));
}

export function journalIn(folder: string): string | undefined {
  const name = namesIn(folder).find(isJournal);
  return name && join(folder, name);
}

/** A name for a new folder that `sweepDrafts` deletes if it is never renamed. */
export function draftIn(folder: string): string {
  return join(folder, `${draftPrefix}${Date.now()}-${randomUUID()}`);
}

/** Creates a run's folder atomically, by renaming a draft. Returns false if a folder with files is already there. */
export async function publishFolder(folder: string, frame: Buffer, blobs?: Map<string, Uint8Array>): Promise<boolean> {
  const runs = dirname(folder);
  await makeFolder(runs);
  const draft = draftIn(runs);
  await mkdir(draft, { mode: 0o700 });
  try {
    const journal = join(draft, randomUUID() + journalSuffix);
    await writeDurably(journal, frame);
    await writeBlobs(journal, [...(blobs ?? [])]);
    await rename(draft, folder);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (failedWith(error, "ENOTEMPTY", "EEXIST")) return false;
    throw error;
  }
  await syncFolder(runs);
  return true;
}

export async function makeFolder(folder: string): Promise<void> {
  const firstMade = await mkdir(folder, { recursive: true, mode: 0o700 });
  // A new folder survives a power cut only once its parent is synced.
  for (let made = folder; firstMade && made.length >= firstMade.length; made = dirname(made)) {
    await syncFolder(dirname(made));
  }
}

/** Whether a file is so old that the process which made it must have died before it could put it to use. */
export function isAbandoned(file: string): boolean {
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > abandonedAfterMs;
}

/** Deletes a run's folder, unless it now holds another journal than `removed`. Safe to repeat, and to do late. */
export async function clearFolder(folder: string, removed?: string): Promise<void> {
  const names = namesIn(folder);
  const journal = names.find(isJournal);
  if (journal && journal !== basename(removed ?? "")) return;
  for (const name of names) await rm(join(folder, name), { force: true });
  await rmdir(folder).catch((error) => {
    if (!failedWith(error, "ENOENT", "ENOTEMPTY", "EEXIST")) throw error;
  });
}

/** Deletes what processes that died while creating a run left behind. */
export async function sweepDrafts(runs: string): Promise<void> {
  for (const name of namesIn(runs)) {
    if (!name.startsWith(draftPrefix)) continue;
    const madeAt = Number.parseInt(name.slice(draftPrefix.length), 10);
    const isOld = Date.now() - madeAt > abandonedAfterMs;
    if (!isOld) continue;
    // Renamed first, so that a creator that was only paused cannot publish a half-deleted draft.
    const renamed = join(runs, `${draftPrefix}0-${randomUUID()}`);
    await rename(join(runs, name), renamed).then(
      () => rm(renamed, { recursive: true, force: true }),
      () => {},
    );
  }
}

export async function writeBlobs(journal: string, blobs: [string, Uint8Array][]): Promise<void> {
  for (const [hash, content] of blobs) {
    if (sha256(content) !== hash) {
      throw new ReinsError("INVALID_INPUT", "A blob's key is not its SHA-256.", {
        hint: "Key it by that digest, in lower-case hexadecimal.",
      });
    }
    const partial = `${journal}.${randomUUID()}.partial`;
    try {
      await writeDurably(partial, content);
      await rename(partial, `${journal}.${hash}`);
    } finally {
      await rm(partial, { force: true });
    }
  }
  await syncFolder(dirname(journal));
}

/** Gives nothing if the blob is missing or altered. */
export async function readBlob(journal: string, hash: string): Promise<Uint8Array | undefined> {
  const content = await readFile(`${journal}.${hash}`).catch((error) => {
    if (!failedWith(error, "ENOENT")) throw error;
  });
  return content && sha256(content) === hash ? new Uint8Array(content) : undefined;
}

export function failedWith(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

function isJournal(name: string): boolean {
  return name.endsWith(journalSuffix) && !name.startsWith(".");
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (failedWith(error, "ENOENT")) return [];
    throw error;
  }
}

export async function writeDurably(file: string, content: Uint8Array): Promise<void> {
  const handle = await open(file, "wx", 0o600);
  try {
    await handle.writeFile(content);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

export function sha256(content: Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
