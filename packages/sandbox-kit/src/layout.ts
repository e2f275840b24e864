import { existsSync, lstatSync } from "node:fs";
import { extname, join, relative } from "node:path";
import { alwaysReadOnly } from "@reins/authority";
import { type Confinement, ReinsError } from "@reins/core";
import { isText, printable } from "./file-names.ts";
import { excludeFileWith, foldersWithTrackedFiles } from "./git.ts";
import { ancestors, contains, linksOnTheWay, resolveLinks } from "./paths.ts";
import { holdPlaceholders, type Placeholder, placeholderMark } from "./placeholders.ts";
import type { ProtectedMatch } from "./protected.ts";

/** Each mount makes the next one slower, and a sandbox with about three times this many fails to start. */
const maxMounts = 1000;

/** The mounts that enforce a confinement. A sandbox must make them in order, from the shortest path to the longest. */
export interface Layout {
  /** Whether the workspace is mounted writable. */
  writable: boolean;
  /** Paths to hide, by mounting something empty and read-only over them. */
  masked: ProtectedMatch[];
  /** Paths to make read-only, by binding them onto themselves. */
  locked: string[];
  /**
   * The workspace's folders above the masked and locked paths. Binding a folder onto itself stops a command from
   * renaming it, which would move a protected file to a path that no pattern covers.
   */
  pinned: string[];
  /** To pass to `holdPlaceholders` for as long as the mounts exist. */
  placeholders: Placeholder[];
  /** Masked folders that hold tracked files. Make them unsearchable: if they looked empty, git would see deletions. */
  tracked?: string[];
  /** The text to show in place of `.git/info/exclude`, so that git ignores the mount points. */
  gitExclude?: { path: string; content: string };
}

/** The paths to close, before those inside other closed paths are dropped. */
interface ClosedPaths {
  masked: Map<string, ProtectedMatch>;
  locked: Set<string>;
  placeholders: Map<string, Placeholder>;
  /** The symlinks that lead to closed paths, each with its target. */
  links: Map<string, string>;
}

/** Removes the placeholders that a power cut left behind, unless a command is using them. */
export async function clearPlaceholders(confinement: Confinement): Promise<void> {
  const { placeholders } = planLayout({ ...confinement, writable: true }, []);
  const leftOver = placeholders.filter(({ path, link }) => link === undefined && existsSync(path));
  const cleanup = await holdPlaceholders(confinement.workspace, leftOver);
  await cleanup.release();
}

/**
 * Replaces each path that is not UTF-8 by the nearest folder above it that is, for a sandbox that takes paths as text.
 */
export function widenToUtf8Paths(matches: ProtectedMatch[], workspace: string): ProtectedMatch[] {
  return matches.map((match) => {
    if (isText(match.path)) return match;
    const folder = ancestors(match.path, "/").findLast(isText) ?? "/";
    if (!contains(folder, workspace)) return { path: folder, isFolder: true };
    throw new ReinsError(
      "SANDBOX_UNAVAILABLE",
      `${printable(match.path)} is protected, and this sandbox cannot close a path that is not UTF-8.`,
      { hint: "Rename it, or move it into a folder, which is then closed whole." },
    );
  });
}

/** Plans the mounts for a confinement. `matches` are the protected paths that exist, from `protectedFinder`. */
export function planLayout(confinement: Confinement, matches: ProtectedMatch[]): Layout {
  const { workspace, hiddenPaths, readOnlyPaths } = confinement;
  const aboveWorkspace = matches.find(({ path }) => contains(path, workspace));
  if (aboveWorkspace) {
    const message = `${aboveWorkspace.path} is closed to agents, and with it the whole workspace.`;
    throw new ReinsError("SANDBOX_UNAVAILABLE", message, {
      hint: "Narrow safety.protected_paths, or give the store a folder of its own.",
    });
  }

  const writable = confinement.writable && !readOnlyPaths.some((path) => contains(path, workspace));
  const paths: ClosedPaths = {
    masked: new Map(matches.map((match) => [match.path, match])),
    locked: new Set(),
    placeholders: new Map(),
    links: new Map(),
  };
  if (writable) {
    lockHostFiles(confinement, paths);
    maskHiddenPaths(confinement, paths);
  }

  // A path inside a closed folder needs no mount of its own.
  const closed = new Set([...paths.masked.keys(), ...paths.locked]);
  const masked = [...paths.masked.values()].filter(({ path }) => !isInsideAny(path, paths.masked));
  const locked = [...paths.locked].filter((path) => !paths.masked.has(path) && !isInsideAny(path, closed));

  const isExposed = (path: string): boolean => contains(workspace, path) && !isInsideAny(path, closed);
  const links = [...paths.links].filter(([path]) => isExposed(path)).map(([path, link]) => ({ path, link }));
  const outermost = writable ? [...closed].filter(isExposed) : [];
  const mustNotMove = [...outermost, ...links.map(({ path }) => path)];
  const pinned = [...new Set(mustNotMove.flatMap((path) => ancestors(path, workspace)))];

  const mountCount = masked.length + locked.length + pinned.length;
  if (mountCount > maxMounts) {
    if (locked.length > masked.length) throw tooManyHostFiles(locked, mountCount, workspace);
    throw tooManyProtectedPaths(masked, workspace);
  }

  const mountPoints = [...masked.map(({ path }) => path), ...locked];
  const placeholders = [...paths.placeholders.values()].filter(({ path }) =>
    mountPoints.some((mountPoint) => contains(path, mountPoint)),
  );
  const protectedFolders = masked
    .filter(({ path, isFolder }) => isFolder && contains(workspace, path) && !hiddenPaths.includes(path))
    .map(({ path }) => path);
  return {
    writable,
    masked,
    locked,
    pinned,
    placeholders: [...placeholders, ...links],
    tracked: foldersWithTrackedFiles(workspace, protectedFolders),
    gitExclude: planGitExclude(workspace, masked, locked, paths.placeholders),
  };
}

/** Host files, such as git's configuration and hooks, decide what runs later outside the sandbox. */
function lockHostFiles({ workspace, readOnlyPaths }: Confinement, paths: ClosedPaths): void {
  const lock = (path: string, placeholderContent?: string): void => {
    const mountPoint = reserveMountPoint(workspace, paths, path, placeholderContent);
    if (mountPoint) paths.locked.add(mountPoint);
  };
  const git = join(workspace, ".git");
  const hostFiles = [...readOnlyPaths, ...alwaysReadOnly.map((path) => join(workspace, path))];

  const isRepository = existsSync(join(git, "HEAD"));
  if (!isRepository) {
    lock(git);
    for (const path of hostFiles) {
      if (!contains(git, path)) lock(path);
    }
    return;
  }

  lock(join(git, "config"), "");
  lock(join(git, "config.worktree"), "");
  lock(join(git, "commondir"), ".\n");
  const excludeFile = join(git, "info/exclude");
  if (resolveLinks(excludeFile) === excludeFile) lock(excludeFile, "");
  for (const path of hostFiles) lock(path);
}

/** Masks the hidden paths that do not exist yet, such as a store's files, so that a command cannot create them. */
function maskHiddenPaths({ workspace, hiddenPaths }: Confinement, paths: ClosedPaths): void {
  for (const hidden of hiddenPaths) {
    // SQLite ignores an empty `-wal` or `-shm` file beside its database, but fails on a folder of that name.
    const isBesideDatabase = hiddenPaths.some((other) => hidden.startsWith(`${other}-`));
    const isFolder = extname(hidden) === "" && !isBesideDatabase;
    const path = reserveMountPoint(workspace, paths, hidden, isFolder ? undefined : "");
    if (path && !paths.masked.has(path)) paths.masked.set(path, { path, isFolder });
  }
}

/**
 * Finds where to mount in order to close `requested`, and adds the placeholders and links that this needs to `paths`.
 * Returns nothing if the path leads out of the workspace. Without `content`, a placeholder for the path is a folder.
 */
function reserveMountPoint(
  workspace: string,
  paths: ClosedPaths,
  requested: string,
  content?: string,
): string | undefined {
  const target = resolveLinks(requested);
  if (target !== requested) linksOnTheWay(requested, paths.links);
  if (!contains(workspace, target)) return undefined;

  for (const path of [...ancestors(target, workspace), target]) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const needsPlaceholder = !stats || (stats.mode & placeholderMark) !== 0;
    if (needsPlaceholder && !paths.placeholders.has(path)) {
      paths.placeholders.set(path, { path, content: path === target ? content : undefined });
    }
    // A file on the way is closed instead, so that a command cannot replace it with a folder.
    if (stats && !stats.isDirectory()) return path;
  }
  return target;
}

function planGitExclude(
  workspace: string,
  masked: ProtectedMatch[],
  locked: string[],
  placeholders: Map<string, Placeholder>,
): Layout["gitExclude"] {
  const excludeFile = join(workspace, ".git/info/exclude");
  if (!locked.includes(excludeFile)) return undefined;
  const lockedPlaceholders = locked.filter((path) => placeholders.has(path));
  const ignored = [...masked.map(({ path }) => path), ...lockedPlaceholders].filter((path) =>
    contains(workspace, path),
  );
  return { path: excludeFile, content: excludeFileWith(excludeFile, workspace, ignored) };
}

function isInsideAny(path: string, folders: { has(path: string): boolean }): boolean {
  return ancestors(path, "/").some((folder) => folders.has(folder));
}

function tooManyProtectedPaths(masked: ProtectedMatch[], workspace: string): ReinsError {
  const example = printable(relative(workspace, masked.at(-1)?.path ?? workspace));
  return new ReinsError(
    "SANDBOX_UNAVAILABLE",
    `${masked.length} protected paths, such as ${example}, need more than the ${maxMounts} mounts that a sandbox may have.`,
    { hint: "In safety.protected_paths, name whole folders, or leave some out with a pattern like !node_modules/**." },
  );
}

function tooManyHostFiles(locks: string[], mounts: number, workspace: string): ReinsError {
  const example = printable(relative(workspace, locks.at(-1) ?? workspace));
  const repositories = locks.filter((path) => /\/\.git\/(.+\/)?config$/.test(path)).length;
  const cause =
    repositories > 1 ? ` The workspace holds ${repositories} git repositories, and each takes four or five.` : "";
  return new ReinsError(
    "SANDBOX_UNAVAILABLE",
    `Keeping host files such as ${example} read-only takes ${mounts} mounts, and a sandbox may have ${maxMounts}.${cause}`,
    {
      hint:
        "Set `workspace` to a smaller folder, or list a folder of repositories that the agent does not need in " +
        "safety.protected_paths, which closes it with one mount.",
    },
  );
}
