// Saves and restores a copy's .git as plain files, without running git there and without following a link.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { contentOf, stampOf, statOf, walk } from "../disk.ts";
import { toBytes } from "../paths.ts";

export interface GitState {
  /** Parents first. Paths start with ".git". */
  folders: string[];
  /** `copy` is the name of the saved content. */
  files: { path: string; copy: string; mode: number; modifiedAt: number }[];
  /** Objects never change, so their names are enough. */
  objects: string[];
}

/** A sandbox's temporary placeholders have the sticky bit. */
export function isPlaceholder(stats: fs.Stats): boolean {
  return (stats.mode & 0o1000) !== 0;
}

function isObject(path: string): boolean {
  return /^\.git\/objects\/([0-9a-f]{2}\/[0-9a-f]+|pack\/pack-\w+\.\w+)$/.test(path);
}

function isObjectFolder(path: string): boolean {
  return /^\.git\/objects\/[0-9a-f]{2}$/.test(path);
}

function walkGit(root: string, visit: (path: string, isFolder: boolean) => boolean): void {
  const stats = statOf(join(root, ".git"));
  if (stats && visit(".git", stats.isDirectory()) && stats.isDirectory()) walk(root, visit, ".git");
}

function copyNameOf(path: string, stats: fs.Stats): string {
  return createHash("sha1")
    .update(`${path}\0${stampOf(stats)}`)
    .digest("hex");
}

/** Copies to `saved` the files that it does not hold yet. */
export function saveGitState(root: string, saved: string): GitState {
  const state: GitState = { folders: [], files: [], objects: [] };
  walkGit(root, (path, isFolder) => {
    if (isObjectFolder(path) && isFolder) return true;
    if (isObject(path)) {
      state.objects.push(path);
      return false;
    }
    const stats = statOf(join(root, path));
    if (!stats || isPlaceholder(stats) || !path.isWellFormed()) return false;
    if (isFolder) {
      state.folders.push(path);
      return true;
    }
    if (!stats.isFile() && !stats.isSymbolicLink()) return false;

    const copy = copyNameOf(path, stats);
    if (!fs.existsSync(join(saved, copy))) {
      fs.writeFileSync(join(saved, "draft"), contentOf(join(root, path), stats));
      fs.renameSync(join(saved, "draft"), join(saved, copy));
    }
    state.files.push({ path, copy, mode: stats.mode, modifiedAt: stats.mtimeMs });
    return false;
  });
  return state;
}

/** Whether an object has gone, as after `git gc`. The saved refs might then point at nothing. */
export function hasLostObjects(root: string, { objects }: GitState): boolean {
  const lost = new Set(objects);
  walkGit(root, (path) => {
    lost.delete(path);
    return true;
  });
  return lost.size > 0;
}

export function restoreGitState(root: string, saved: string, state: GitState): void {
  const folders = new Set(state.folders);
  const toRestore = new Map(state.files.map((file) => [file.path, file]));

  // New objects do no harm. All else that is new or changed goes, locks included.
  walkGit(root, (path, isFolder) => {
    if (isFolder ? folders.has(path) || isObjectFolder(path) : isObject(path)) return true;
    const stats = statOf(join(root, path));
    if (!stats || isPlaceholder(stats)) return false;
    if (toRestore.get(path)?.copy === copyNameOf(path, stats)) toRestore.delete(path);
    else fs.rmSync(toBytes(join(root, path)), { recursive: true, force: true });
    return false;
  });

  for (const folder of folders) if (!statOf(join(root, folder))?.isDirectory()) fs.mkdirSync(join(root, folder));
  for (const { path, copy, mode, modifiedAt } of toRestore.values()) {
    const target = join(root, path);
    const content = fs.readFileSync(join(saved, copy));
    if ((mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK) fs.symlinkSync(content, target);
    else fs.writeFileSync(target, content, { flag: "wx", mode: mode & 0o777 });
    // Git trusts its index only for files that are older than it.
    fs.lutimesSync(target, modifiedAt / 1000, modifiedAt / 1000);
  }
}
