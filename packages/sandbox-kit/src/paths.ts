import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const mostLinks = 40;

/** Whether `path` is the folder or lies under it. */
export function contains(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");
}

/** The folders between `root` and `path`, outermost first and without either. */
export function ancestors(path: string, root: string): string[] {
  const folders: string[] = [];
  for (let folder = dirname(path); folder.length > root.length; folder = dirname(folder)) folders.unshift(folder);
  return folders;
}

/** The links that are followed on the way to a path, each by its own real place. */
export function linksOnTheWay(path: string, found = new Map<string, string>()): Map<string, string> {
  for (const step of [...ancestors(path, "/"), path]) {
    const place = join(resolveLinks(dirname(step)), basename(step));
    const target = found.has(place) ? undefined : linkTarget(place);
    if (target !== undefined) linksOnTheWay(resolve(dirname(place), target), found.set(place, target));
  }
  return found;
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Like realpath, for a path whose end may not exist. */
export function resolveLinks(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const inRealFolder = join(resolveLinks(dirname(path), links), basename(path));
    try {
      const target = resolve(dirname(inRealFolder), readlinkSync(inRealFolder));
      return links < mostLinks ? resolveLinks(target, links + 1) : inRealFolder;
    } catch {
      return inRealFolder;
    }
  }
}
