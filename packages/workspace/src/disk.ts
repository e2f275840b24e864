// File operations that follow no link. Most are synchronous, which is several times faster for many small files.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isAbsence } from "./errors.ts";
import { fromBytes, joinPath, parentOf, toBytes } from "./paths.ts";
import type { FileVersion } from "./types.ts";

export function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path.isWellFormed() ? path : toBytes(path), { throwIfNoEntry: false });
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

/** Changes whenever the file does. */
export function stampOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.size}-${stats.mtimeMs}-${stats.ctimeMs}-${stats.ino}` : "";
}

export function modeOf(stats: fs.Stats): FileVersion["mode"] {
  if (stats.isSymbolicLink()) return "120000";
  return stats.mode & 0o100 ? "100755" : "100644";
}

/** Finds the first thing above a path that is not a real folder: a link, a file, or nothing. */
export function obstacleFinder(root: string): (path: string) => string | undefined {
  const known = new Map<string, string | undefined>([["", undefined]]);
  function obstacleAt(folder: string): string | undefined {
    if (!known.has(folder)) {
      const above = obstacleAt(parentOf(folder));
      known.set(folder, above ?? (statOf(join(root, folder))?.isDirectory() ? undefined : folder));
    }
    return known.get(folder);
  }
  return (path) => obstacleAt(parentOf(path));
}

/** A file's bytes, or a link's target. */
export function contentOf(path: string, stats: fs.Stats): Buffer {
  if (stats.isSymbolicLink()) return fs.readlinkSync(path, "buffer");
  // A link or a pipe may have taken the file's place since.
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Calls `visit` for all that is in a folder, parents first. It enters a folder unless `visit` gives false. */
export function walk(root: string, visit: (path: string, isFolder: boolean) => boolean | undefined, folder = ""): void {
  for (const { name, isFolder } of entriesOf(join(root, folder))) {
    const path = joinPath(folder, name);
    if (visit(path, isFolder) !== false && isFolder) walk(root, visit, path);
  }
}

export function entriesOf(folder: string): { name: string; isFolder: boolean }[] {
  const path = toBytes(folder);
  const entries = fs.readdirSync(path, { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes("\ufffd"))) {
    return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
  }
  // Names as bytes are slower, so only a folder that needs them is read that way.
  const raw = fs.readdirSync(path, { withFileTypes: true, encoding: "buffer" });
  return raw.map((entry) => ({ name: fromBytes(entry.name), isFolder: entry.isDirectory() }));
}

/** The text of a regular file, or "" if there is none. */
export async function textOrEmpty(path: string): Promise<string> {
  if (!fs.existsSync(path) || !fs.statSync(path).isFile()) return "";
  return readFile(path, "utf8");
}

/** Gives nothing for a file that is missing, or that a power cut left incomplete. */
export async function readJson<Value>(path: string): Promise<Value | undefined> {
  try {
    return JSON.parse(await readFile(path, "utf8"));
  } catch (error) {
    if (isAbsence(error) || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Readers see the old content or the new, never a part. */
export async function replaceFile(path: string, content: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, content);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function withTemporaryFolder<Result>(
  parent: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = join(parent, randomUUID());
  await mkdir(folder, { recursive: true });
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
