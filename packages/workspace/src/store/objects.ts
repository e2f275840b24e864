// Reads and writes the objects of a store, which is a git folder with no refs.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { ReinsError } from "@reins/core";
import { isOid } from "../changes.ts";
import { replaceFile, withTemporaryFolder } from "../disk.ts";
import { listFirstFew } from "../errors.ts";
import { type GitContext, git, gitLine, withEnv } from "../git.ts";
import { quoted } from "../paths.ts";
import { thisProcess } from "../processes.ts";
import type { FileVersion } from "../types.ts";

const storeConfig = {
  "core.compression": "1",
  "core.fsync": "loose-object",
  "core.fsyncMethod": "batch",
};

export function inStore(store: string): GitContext {
  return { cwd: store, env: { GIT_DIR: store }, config: storeConfig };
}

/** Also reads another repository's objects. Not for writing, since git would skip what the other already has. */
export function withAlternateObjects(context: GitContext, objectsFolder: string): GitContext {
  return withEnv(context, { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted(objectsFolder) });
}

/** Makes the least that git accepts as its folder. Several processes may do so at once. */
export async function makeGitFolder(folder: string, files: Record<string, string> = {}): Promise<void> {
  for (const name of ["objects/info", "objects/pack", "refs/heads", "refs/tags", "info"]) {
    await mkdir(join(folder, name), { recursive: true });
  }
  const { HEAD = "ref: refs/heads/main\n", ...others } = files;
  for (const [name, content] of Object.entries(others)) await replaceFile(join(folder, name), content);
  // Last, so that it marks a complete folder.
  await replaceFile(join(folder, "HEAD"), HEAD);
}

export async function makeStore(store: string): Promise<void> {
  if (existsSync(join(store, "HEAD"))) return;
  await mkdir(store, { recursive: true, mode: 0o700 });
  await makeGitFolder(store, {
    ".gitignore": "*\n",
    // This file outranks every .gitattributes, so bytes are stored as they are.
    "info/attributes": "* -text -eol -filter -ident -working-tree-encoding !diff\n",
  });
}

export function withScratch<Result>(store: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  return withTemporaryFolder(join(store, "scratch"), work);
}

/** Tells a collection in any process that this one may hold objects that no run names yet. */
export function registerWriter(store: string): void {
  const marker = join(store, "writers", thisProcess());
  if (existsSync(marker)) return;
  mkdirSync(join(store, "writers"), { recursive: true });
  writeFileSync(marker, "");
}

export function oidOf(content: Uint8Array): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}

export function versionOf(content: Uint8Array, mode: FileVersion["mode"]): FileVersion {
  return { oid: oidOf(content), mode, size: content.length };
}

function requestFor(oids: string[]): string {
  return [...new Set(oids)]
    .filter(isOid)
    .map((oid) => `${oid}\n`)
    .join("");
}

export async function readObjects(context: GitContext, oids: string[]): Promise<Map<string, Uint8Array>> {
  const contents = new Map<string, Uint8Array>();
  if (oids.length === 0) return contents;
  const output = await git(context, ["cat-file", "--batch", "--buffer"], requestFor(oids));
  let position = 0;
  while (position < output.length) {
    const headerEnd = output.indexOf("\n", position);
    const [oid = "", , size] = output.toString("latin1", position, headerEnd).split(" ");
    position = headerEnd + 1;
    if (size === undefined) continue;
    contents.set(oid, output.subarray(position, position + Number(size)));
    position += Number(size) + 1;
  }
  return contents;
}

/** An object that is not there is absent from the map. */
export async function sizesOf(context: GitContext, oids: string[]): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  if (oids.length === 0) return sizes;
  const output = await gitLine(context, ["cat-file", "--batch-check", "--buffer"], requestFor(oids));
  for (const line of output.split("\n")) {
    const [oid = "", , size] = line.split(" ");
    if (size !== undefined) sizes.set(oid, Number(size));
  }
  return sizes;
}

export async function missingObjects(context: GitContext, oids: string[]): Promise<string[]> {
  const sizes = await sizesOf(context, oids);
  return [...new Set(oids)].filter((oid) => !sizes.has(oid));
}

export function contentMissing(paths: string[]): ReinsError {
  return new ReinsError("CONTENT_MISSING", `The snapshots lack the content of ${listFirstFew([...new Set(paths)])}.`, {
    hint: "Do this in the project where the run was made. Content that holds a secret does not leave it.",
  });
}

/** Small writes to a pipe are slow, so blobs are sent about a megabyte at a time. */
function* importStream(contents: Iterable<Uint8Array>): Generator<Uint8Array> {
  let chunks: Uint8Array[] = [];
  let bytes = 0;
  for (const content of contents) {
    chunks.push(Buffer.from(`blob\ndata ${content.length}\n`), content);
    bytes += content.length + 200;
    if (bytes < 1 << 20) continue;
    yield Buffer.concat(chunks);
    chunks = [];
    bytes = 0;
  }
  yield Buffer.concat([...chunks, Buffer.from("done\n")]);
}

export async function importBlobs(store: string, contents: Iterable<Uint8Array>): Promise<void> {
  registerWriter(store);
  await git(inStore(store), ["fast-import", "--quiet", "--done", "--depth=0"], importStream(contents));
}

export async function writeObjects(store: string, contents: Uint8Array[]): Promise<string[]> {
  if (contents.length > 0) await importBlobs(store, contents);
  return contents.map(oidOf);
}
