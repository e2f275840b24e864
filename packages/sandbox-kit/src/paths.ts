import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const maxLinks = 40;

/** Whether `path` is the folder or lies under it. */
export function contains(folder: string, path: string): boolean {
  if (!path.startsWith(folder)) return false;
  return path.length === folder.length || path[folder.length] === "/" || folder === "/";
}

/** The same relative place under `to`, for a path that lies in `from`. Any other path is returned as it is. */
export function relocate(path: string, from: string, to: string): string {
  return contains(from, path) ? join(to, path.slice(from.length)) : path;
}

/** The folders between `root` and `path`, outermost first and without either. */
export function ancestors(path: string, root: string): string[] {
  const folders: string[] = [];
  for (let folder = dirname(path); folder.length > root.length; folder = dirname(folder)) {
    folders.unshift(folder);
  }
  return folders;
}

/** Adds to `found` each symlink that is followed on the way to a path: the link's own real path, and its target. */
export function linksOnTheWay(path: string, found: Map<string, string>): void {
  for (const step of [...ancestors(path, "/"), path]) {
    const realPath = join(resolveLinks(dirname(step)), basename(step));
    if (found.has(realPath)) continue;
    const target = linkTarget(realPath);
    if (target === undefined) continue;
    found.set(realPath, target);
    linksOnTheWay(resolve(dirname(realPath), target), found);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Like realpath, for a path whose end may not exist. */
export function resolveLinks(path: string, linksFollowed = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const inRealFolder = join(resolveLinks(dirname(path), linksFollowed), basename(path));
    try {
      const target = resolve(dirname(inRealFolder), readlinkSync(inRealFolder));
      return linksFollowed < maxLinks ? resolveLinks(target, linksFollowed + 1) : inRealFolder;
    } catch {
      return inRealFolder;
    }
  }
}
