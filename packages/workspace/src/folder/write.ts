// All that needs space is written to a staging folder first. Only then do files move, and a move can be taken back.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { ReinsError } from "@reins/core";
import { isSame, refuseMalformed } from "../changes.ts";
import { statOf, walk } from "../disk.ts";
import { listFirstFew } from "../errors.ts";
import { parentsOf, stagingPrefix } from "../paths.ts";
import { mayBeAlive, thisProcess } from "../processes.ts";
import { contentMissing, inStore, readObjects } from "../store/objects.ts";
import type { FileChange, FileVersion, FolderRules, LeftOut } from "../types.ts";
import { blockedAmong, readCurrent } from "./merge.ts";

interface Move {
  path: string;
  /** The staged new file. Absent for a deletion. */
  replacement?: string;
  /** A staged copy of the old file. Absent for an addition. */
  backup?: string;
}

export interface Destination {
  store: string;
  root: string;
  /** A folder on the same file system. By default it is made inside `root`. */
  staging?: string | undefined;
}

/** Git knows only whether a file is executable, so the other bits are those of the file that is replaced. */
function permissionsFor({ mode }: FileVersion, old: fs.Stats): number {
  const bits = old.mode & 0o777;
  const wasExecutable = (bits & 0o100) !== 0;
  if (wasExecutable === (mode === "100755")) return bits;
  return wasExecutable ? bits & ~0o111 : bits | 0o100 | ((bits & 0o044) >> 2);
}

function stage(path: string, version: FileVersion, content: Uint8Array, old: fs.Stats | undefined): string {
  if (version.mode === "120000") {
    fs.symlinkSync(Buffer.from(content), path);
    return path;
  }
  fs.writeFileSync(path, content, { flag: "wx", mode: version.mode === "100755" ? 0o777 : 0o666 });
  if (!old?.isFile()) return path;
  if (process.getuid?.() === 0) fs.chownSync(path, old.uid, old.gid);
  fs.chmodSync(path, permissionsFor(version, old));
  return path;
}

/** Fails if the folder holds anything but folders. */
function removeEmptyFolders(folder: string): void {
  const folders = [folder];
  walk(folder, (path, isFolder) => {
    if (isFolder) folders.push(join(folder, path));
    return true;
  });
  for (const path of folders.reverse()) fs.rmdirSync(path);
}

function conflict(conflicts: LeftOut[]): ReinsError {
  const named = listFirstFew(conflicts.map(({ path, reason }) => `${path} (${reason})`));
  return new ReinsError("CONFLICT", `No file was changed, because of ${named}.`, {
    hint: "Wait until nothing else is writing these files, and try again.",
  });
}

function place(root: string, path: string, staged: string | undefined): void {
  // Where names ignore case, an earlier move may have put a link above this path under another spelling.
  const link = parentsOf(path).find((parent) => statOf(join(root, parent))?.isSymbolicLink());
  if (link) throw conflict([{ path, reason: `${link} is a link, not a folder` }]);

  const target = join(root, path);
  if (staged === undefined) {
    fs.unlinkSync(target);
    return;
  }
  if (statOf(target)?.isDirectory()) removeEmptyFolders(target);
  fs.mkdirSync(dirname(target), { recursive: true });
  fs.renameSync(staged, target);
}

function moveAll(root: string, moves: Move[]): void {
  const done: Move[] = [];
  try {
    for (const move of moves) {
      place(root, move.path, move.replacement);
      done.push(move);
    }
  } catch (error) {
    for (const { path, backup } of done.reverse()) place(root, path, backup);
    throw error;
  }
}

function removeEmptiedParents(root: string, paths: string[]): void {
  const parents = [...new Set(paths.flatMap(parentsOf))].sort();
  // A link may have taken a folder's place, and what lies beyond it is not ours.
  const real = new Set<string>();
  for (const parent of parents) {
    const isReachable = parentsOf(parent).every((above) => real.has(above));
    if (isReachable && statOf(join(root, parent))?.isDirectory()) real.add(parent);
  }
  for (const parent of [...real].reverse()) {
    try {
      fs.rmdirSync(join(root, parent));
    } catch {
      // It still holds something.
    }
  }
}

/** What a killed process had staged is also in the store. */
function removeAbandonedStaging(root: string): void {
  for (const name of fs.readdirSync(root)) {
    const isAbandoned = name.startsWith(stagingPrefix) && !mayBeAlive(name.slice(stagingPrefix.length));
    if (isAbandoned) fs.rmSync(join(root, name), { recursive: true, force: true });
  }
}

export async function write(destination: Destination, rules: FolderRules, changes: FileChange[]): Promise<void> {
  if (changes.length === 0) return;
  refuseMalformed(changes);
  const { store, root } = destination;
  const oids = changes.flatMap(({ after }) => after?.oid ?? []);
  const contents = await readObjects(inStore(store), oids);
  const lacking = changes.filter(({ after }) => after && !contents.has(after.oid));
  if (lacking.length > 0) throw contentMissing(lacking.map(({ path }) => path));

  // Nothing is awaited from here on, which leaves others the least time to change a file that has been checked.
  const paths = changes.map(({ path }) => path);
  const files = readCurrent(root, rules, paths);
  if (files.size < changes.length) throw new TypeError("Changes to write must name each path once.");
  const conflicts = changes.flatMap(({ path, before }) => {
    const { version, problem } = files.get(path) ?? {};
    return problem || !isSame(version, before) ? [{ path, reason: problem ?? "it has just been changed" }] : [];
  });
  if (conflicts.length === 0) conflicts.push(...blockedAmong(root, changes));
  if (conflicts.length > 0) throw conflict(conflicts);

  removeAbandonedStaging(root);
  const staging = destination.staging ?? join(root, stagingPrefix + thisProcess());
  const deletions = changes.filter(({ before, after }) => before && !after);
  const writes = changes.filter(({ after }) => after);
  try {
    fs.rmSync(staging, { recursive: true, force: true });
    fs.mkdirSync(staging, { mode: 0o700 });
    fs.writeFileSync(join(staging, ".gitignore"), "*\n");
    const moves = [...deletions, ...writes].map(({ path, before, after }, number) => {
      const move: Move = { path };
      const old = before && statOf(join(root, path));
      const oldContent = files.get(path)?.content;
      const newContent = after && contents.get(after.oid);
      if (before && oldContent) move.backup = stage(join(staging, `${number}.old`), before, oldContent, old);
      if (after && newContent) move.replacement = stage(join(staging, `${number}.new`), after, newContent, old);
      return move;
    });
    moveAll(root, moves);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
  const deleted = deletions.map(({ path }) => path);
  removeEmptiedParents(root, deleted);
}
