import { createHash, randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { mkdir, open, readFile, rename, rm, rmdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ReinsError, storeErrors } from "@reins/core";

// A run's folder holds `<random>.journal` and its blobs, `<random>.journal.<hash>`. As no later run under the same id
// has those names, a process that wakes in the middle of a removal cannot delete one.

const format = 1;
const journalSuffix = ".journal";
const draftPrefix = ".draft-";
const abandonedAfterMs = 24 * 60 * 60 * 1000;

export function runsFolder(store: string): string {
  return join(store, `runs-v${format}`);
}

export function refuseNewerFormat(store: string): void {
  const newest = Math.max(
    ...namesIn(store)
      .map((name) => /^runs-v(\d+)$/.exec(name)?.[1])
      .filter(Boolean)
      .map(Number),
  );
  if (newest > format) throw storeErrors.tooNew(store, newest, format);
}

/** The start is for people to read; the digest keeps ids apart on disks that fold case or accents. */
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

/** Makes a run's folder appear whole. False if the name is taken: a rename replaces only an empty folder. */
export async function publishFolder(folder: string, frame: Buffer, blobs?: Map<string, Uint8Array>): Promise<boolean> {
  const runs = dirname(folder);
  const firstMade = await mkdir(runs, { recursive: true, mode: 0o700 });
  for (let made = runs; firstMade && made.length >= firstMade.length; made = dirname(made))
    await syncFolder(dirname(made));
  const draft = join(runs, `${draftPrefix}${Date.now()}-${randomUUID()}`);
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

/** Deletes a folder's files, except those of a journal other than `removed`. Safe to repeat, and to do late. */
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
    const madeAt = name.startsWith(draftPrefix) ? Number.parseInt(name.slice(draftPrefix.length), 10) : Infinity;
    if (!(Date.now() - madeAt > abandonedAfterMs)) continue;
    // Renamed first, so that a creator that was only asleep cannot publish half of it.
    const doomed = join(runs, `${draftPrefix}0-${randomUUID()}`);
    await rename(join(runs, name), doomed).then(
      () => rm(doomed, { recursive: true, force: true }),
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

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (failedWith(error, "ENOENT")) return [];
    throw error;
  }
}

async function writeDurably(file: string, content: Uint8Array): Promise<void> {
  const handle = await open(file, "wx", 0o600);
  try {
    await handle.writeFile(content);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}

function sha256(content: Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
