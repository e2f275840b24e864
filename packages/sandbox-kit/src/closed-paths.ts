// Plans the mounts that close paths inside one writable folder: the workspace, or one of git's folders outside it.
import { lstatSync } from "node:fs";
import { ancestors, contains, linksOnTheWay, resolveLinks } from "./paths.ts";
import { type Placeholder, placeholderMark } from "./placeholders.ts";
import type { ProtectedMatch } from "./protected.ts";

export interface FolderMounts {
  /** Paths to hide, by mounting something empty and read-only over them. */
  masked: ProtectedMatch[];
  /** Paths to make read-only, by binding them onto themselves. */
  locked: string[];
  /**
   * Writable folders to bind onto themselves: those above the masked and locked paths. That stops a command from
   * renaming one, which would move a protected file to a path that no pattern covers.
   */
  pinned: string[];
  /** To pass to `holdPlaceholders` for as long as the mounts exist. */
  placeholders: Placeholder[];
}

/** A path that is missing gets a placeholder to mount over: a file with `content`, or else a folder. */
export interface ClosedPaths {
  lock(path: string, content?: string): void;
  mask(path: string, content?: string): void;
  mounts(): FolderMounts;
}

/** `borrowed` are a worktree's borrowed folders. Their files are not in `folder` on the disk, and cannot be moved. */
export function closedPathsIn(folder: string, matches: ProtectedMatch[], borrowed: string[] = []): ClosedPaths {
  const masks = new Map(matches.map((match) => [match.path, match]));
  const locks = new Set<string>();
  const placeholders = new Map<string, Placeholder>();
  /** The symlinks that lead to closed paths, each with its target. */
  const links = new Map<string, string>();
  const borrowedFolders = new Set(borrowed);
  const isInFolder = (path: string): boolean => contains(folder, path) && !isInsideAny(path, borrowedFolders);

  /** Finds where to mount in order to close `requested`. Returns nothing if the path leads out of the folder. */
  function reserveMountPoint(requested: string, content?: string): string | undefined {
    const target = resolveLinks(requested);
    if (target !== requested) linksOnTheWay(requested, links);
    if (!isInFolder(target)) return undefined;

    for (const path of [...ancestors(target, folder), target]) {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      const needsPlaceholder = !stats || (stats.mode & placeholderMark) !== 0;
      if (needsPlaceholder && !placeholders.has(path)) {
        placeholders.set(path, { path, content: path === target ? content : undefined });
      }
      // A file on the way is closed instead, so that a command cannot replace it with a folder.
      if (stats && !stats.isDirectory()) return path;
    }
    return target;
  }

  function mounts(): FolderMounts {
    // A path inside a closed folder needs no mount of its own.
    const closed = new Set([...masks.keys(), ...locks]);
    const masked = [...masks.values()].filter(({ path }) => !isInsideAny(path, masks));
    const locked = [...locks].filter((path) => !masks.has(path) && !isInsideAny(path, closed));

    const isExposed = (path: string): boolean => isInFolder(path) && !isInsideAny(path, closed);
    const exposedLinks = [...links].filter(([path]) => isExposed(path)).map(([path, link]) => ({ path, link }));
    const mustNotMove = [...[...closed].filter(isExposed), ...exposedLinks.map(({ path }) => path)];
    const pinned = [...new Set(mustNotMove.flatMap((path) => ancestors(path, folder)))];

    const mountPoints = [...masked.map(({ path }) => path), ...locked];
    const needed = [...placeholders.values()].filter(({ path }) =>
      mountPoints.some((mountPoint) => contains(path, mountPoint)),
    );
    return { masked, locked, pinned, placeholders: [...needed, ...exposedLinks] };
  }

  return {
    mounts,
    lock(path, content) {
      const mountPoint = reserveMountPoint(path, content);
      if (mountPoint) locks.add(mountPoint);
    },
    mask(path, content) {
      const mountPoint = reserveMountPoint(path, content);
      if (!mountPoint || masks.has(mountPoint)) return;
      masks.set(mountPoint, { path: mountPoint, isFolder: content === undefined });
    },
  };
}

function isInsideAny(path: string, folders: { has(path: string): boolean }): boolean {
  return ancestors(path, "/").some((folder) => folders.has(folder));
}
