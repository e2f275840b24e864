import { existsSync } from "node:fs";
import { extname, join, relative } from "node:path";
import { alwaysReadOnly } from "@reins/authority";
import { type Confinement, type OuterRepository, ReinsError } from "@reins/core";
import { type ClosedPaths, closedPathsIn, type FolderMounts } from "./closed-paths.ts";
import { isText, printable } from "./file-names.ts";
import { excludeFileWith, foldersWithTrackedFiles } from "./git.ts";
import { lockGitSettings, planOuterRepository, type RepositoryMounts } from "./outer-repository.ts";
import { ancestors, contains } from "./paths.ts";
import { holdPlaceholders } from "./placeholders.ts";
import type { ProtectedMatch } from "./protected.ts";

/** Each mount makes the next one slower, and a sandbox with about three times this many fails to start. */
const maxMounts = 1000;

/** The mounts that enforce a confinement. A sandbox must make them in order, from the shortest path to the longest. */
export interface Layout extends FolderMounts {
  /** Whether the workspace is mounted writable. */
  writable: boolean;
  /** More mounts, if the confinement has a `repository` and the workspace is writable. */
  repository?: RepositoryMounts;
  /** Masked folders that hold tracked files. Make them unsearchable: if they looked empty, git would see deletions. */
  tracked?: string[];
  /** The text to show in place of `.git/info/exclude`, so that git ignores the mount points. */
  gitExclude?: { path: string; content: string };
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
  const { workspace, hiddenPaths, readOnlyPaths, worktree, repository } = confinement;
  // A worktree may be kept in a protected folder, such as `~/.local`. The copy is then mounted inside the mask.
  const aboveCopy = matches.filter(({ path }) => worktree && path !== worktree.root && contains(path, worktree.root));
  const others = matches.filter((match) => !aboveCopy.includes(match));
  refuseClosedWorkspace(workspace, others);

  const writable = confinement.writable && !readOnlyPaths.some((path) => contains(path, workspace));
  const borrowed = worktree?.borrowed.map(({ target }) => target) ?? [];
  const closed = closedPathsIn(workspace, others, borrowed);
  if (writable) {
    lockHostFiles(confinement, closed);
    maskHiddenPaths(confinement, closed);
  }
  const mounts = closed.mounts();
  // Nothing can be renamed in a read-only workspace, and a pinned folder would be writable.
  if (!writable) mounts.pinned = [];
  const { masked, locked, pinned } = mounts;

  const mountCount = masked.length + locked.length + pinned.length;
  if (mountCount > maxMounts) {
    if (locked.length > masked.length) throw tooManyHostFiles(locked, mountCount, workspace);
    throw tooManyProtectedPaths(masked, workspace);
  }

  const repositoryMounts = writable && repository ? planOuterRepository(confinement, repository, others) : undefined;
  const dotGit = join(workspace, ".git");
  const git = repository ?? { root: workspace, gitFolder: dotGit, commonFolder: dotGit };
  const protectedFolders = masked
    .filter(({ path, isFolder }) => isFolder && contains(git.root, path) && !hiddenPaths.includes(path))
    .map(({ path }) => path);
  return {
    ...mounts,
    writable,
    masked: [...aboveCopy, ...masked],
    repository: repositoryMounts,
    tracked: foldersWithTrackedFiles(git, protectedFolders),
    gitExclude: planGitExclude(git, mounts, (repositoryMounts ?? mounts).locked, borrowed),
  };
}

function refuseClosedWorkspace(workspace: string, matches: ProtectedMatch[]): void {
  const aboveWorkspace = matches.find(({ path }) => contains(path, workspace));
  if (!aboveWorkspace) return;
  const message = `${aboveWorkspace.path} is closed to agents, and with it the whole workspace.`;
  throw new ReinsError("SANDBOX_UNAVAILABLE", message, {
    hint: "Narrow safety.protected_paths, or give the store a folder of its own.",
  });
}

/** Host files, such as git's configuration and hooks, decide what runs later outside the sandbox. */
function lockHostFiles({ workspace, readOnlyPaths }: Confinement, closed: ClosedPaths): void {
  const git = join(workspace, ".git");
  const isRepository = existsSync(join(git, "HEAD"));
  if (isRepository) lockGitSettings(closed, git);
  else closed.lock(git);

  const hostFiles = [...readOnlyPaths, ...alwaysReadOnly.map((path) => join(workspace, path))];
  for (const path of hostFiles) {
    if (isRepository || !contains(git, path)) closed.lock(path);
  }
}

/** Masks the hidden paths that do not exist yet, such as a store's files, so that a command cannot create them. */
function maskHiddenPaths({ hiddenPaths }: Confinement, closed: ClosedPaths): void {
  for (const hidden of hiddenPaths) {
    // SQLite ignores an empty `-wal` or `-shm` file beside its database, but fails on a folder of that name.
    const isBesideDatabase = hiddenPaths.some((other) => hidden.startsWith(`${other}-`));
    const isFolder = extname(hidden) === "" && !isBesideDatabase;
    closed.mask(hidden, isFolder ? undefined : "");
  }
}

function planGitExclude(
  { root, commonFolder }: OuterRepository,
  { masked, locked, placeholders }: FolderMounts,
  lockedInGit: string[],
  borrowed: string[],
): Layout["gitExclude"] {
  const excludeFile = join(commonFolder, "info/exclude");
  if (!lockedInGit.includes(excludeFile)) return undefined;
  const placeholderPaths = new Set(placeholders.map(({ path }) => path));
  const lockedPlaceholders = locked.filter((path) => placeholderPaths.has(path));
  const mountPoints = [...masked.map(({ path }) => path), ...lockedPlaceholders, ...borrowed];
  const ignored = mountPoints.filter((path) => contains(root, path));
  return { path: excludeFile, content: excludeFileWith(excludeFile, root, ignored) };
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
