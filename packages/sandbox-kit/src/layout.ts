import { existsSync, lstatSync } from "node:fs";
import { extname, join, relative } from "node:path";
import { alwaysReadOnly } from "@reins/authority";
import { type Confinement, ReinsError } from "@reins/core";
import { isText, printable } from "./file-names.ts";
import { excluding, tracked } from "./git.ts";
import { hold, type Placeholder, placeholderMark } from "./hold.ts";
import { ancestors, contains, linksOnTheWay, resolveLinks } from "./paths.ts";
import type { ProtectedMatch } from "./protected.ts";

/** Each mount makes the next one slower, and about three times as many fail. */
const mostMounts = 1000;

/** The mounts that make a confinement hold. Make them from the shortest path to the longest. */
export interface Layout {
  writable: boolean;
  /** To cover with something empty and read-only. */
  masked: ProtectedMatch[];
  /** To bind read-only onto themselves. */
  locked: string[];
  /** Their ancestors in the workspace, to bind onto themselves. Renaming one would carry a file out of its pattern. */
  pinned: string[];
  /** To `hold` while the mounts exist. */
  placeholders: Placeholder[];
  /** Masked folders to make unsearchable too. If they looked empty, git would take their files for deleted. */
  tracked?: string[];
  /** What to show in place of one of the locked files, so that git passes over the mounts. */
  gitExclude?: { path: string; content: string };
}

/** Removes the placeholders that a power cut left behind, unless a command is using them. */
export async function clearPlaceholders(confinement: Confinement): Promise<void> {
  const { placeholders } = planLayout({ ...confinement, writable: true }, []);
  const left = placeholders.filter(({ path, link }) => link === undefined && existsSync(path));
  await (await hold(confinement.workspace, left)).release();
}

/** For a sandbox that is told its mounts as text: a match whose name is not UTF-8 gives way to a folder above it. */
export function namedAsText(matches: ProtectedMatch[], workspace: string): ProtectedMatch[] {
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

export function planLayout(confinement: Confinement, matches: ProtectedMatch[]): Layout {
  const { workspace, hiddenPaths, readOnlyPaths } = confinement;
  const writable = confinement.writable && !readOnlyPaths.some((path) => contains(path, workspace));
  const masked = new Map(matches.map((match) => [match.path, match]));
  const locked = new Set<string>();
  const placeholders = new Map<string, Placeholder>();
  const followed = new Map<string, string>();
  const exclude = join(workspace, ".git/info/exclude");
  const closing = matches.find(({ path }) => contains(path, workspace));
  if (closing) {
    throw new ReinsError(
      "SANDBOX_UNAVAILABLE",
      `${closing.path} is closed to agents, and with it the whole workspace.`,
      {
        hint: "Narrow safety.protected_paths, or give the store a folder of its own.",
      },
    );
  }

  /** Notes the placeholders that a path needs, and gives the path to mount over if that is in the workspace. */
  function reserve(named: string, content?: string): string | undefined {
    const path = resolveLinks(named);
    if (path !== named) linksOnTheWay(named, followed);
    if (!contains(workspace, path)) return undefined;
    for (const step of [...ancestors(path, workspace), path]) {
      const stats = lstatSync(step, { throwIfNoEntry: false });
      if (!stats || stats.mode & placeholderMark) {
        if (!placeholders.has(step))
          placeholders.set(step, { path: step, content: step === path ? content : undefined });
      }
      if (stats && !stats.isDirectory()) return step;
    }
    return path;
  }

  if (writable) {
    const git = join(workspace, ".git");
    const isRepository = existsSync(join(git, "HEAD"));
    const settings = [...readOnlyPaths, ...alwaysReadOnly.map((path) => join(workspace, path))];
    const reserved = isRepository
      ? [
          reserve(join(git, "config"), ""),
          reserve(join(git, "config.worktree"), ""),
          reserve(join(git, "commondir"), ".\n"),
          resolveLinks(exclude) === exclude ? reserve(exclude, "") : undefined,
          ...settings.map((path) => reserve(path)),
        ]
      : [git, ...settings.filter((path) => !contains(git, path))].map((path) => reserve(path));
    for (const path of reserved) if (path) locked.add(path);
    for (const hidden of hiddenPaths) {
      // SQLite takes an empty file beside its database for no file, but fails on a folder.
      const isFolder = extname(hidden) === "" && !hiddenPaths.some((other) => hidden.startsWith(`${other}-`));
      const path = reserve(hidden, isFolder ? undefined : "");
      if (path && !masked.has(path)) masked.set(path, { path, isFolder });
    }
  }

  const under = (path: string, folders: { has(path: string): boolean }): boolean =>
    ancestors(path, "/").some((folder) => folders.has(folder));
  const closed = new Set([...masked.keys(), ...locked]);
  const masks = [...masked.values()].filter(({ path }) => !under(path, masked));
  const locks = [...locked].filter((path) => !masked.has(path) && !under(path, closed));
  const outermost = writable ? [...closed].filter((path) => contains(workspace, path) && !under(path, closed)) : [];
  const links = [...followed]
    .filter(([path]) => contains(workspace, path) && !under(path, closed))
    .map(([path, link]) => ({ path, link }));
  const pinned = [
    ...new Set([...outermost, ...links.map(({ path }) => path)].flatMap((path) => ancestors(path, workspace))),
  ];
  if (masks.length + locks.length + pinned.length > mostMounts) {
    if (locks.length > masks.length)
      throw tooManyHostFiles(locks, masks.length + locks.length + pinned.length, workspace);
    const example = printable(relative(workspace, masks.at(-1)?.path ?? workspace));
    throw new ReinsError(
      "SANDBOX_UNAVAILABLE",
      `${masks.length} protected paths, such as ${example}, need more than the ${mostMounts} mounts that a sandbox may have.`,
      {
        hint: "In safety.protected_paths, name whole folders, or leave some out with a pattern like !node_modules/**.",
      },
    );
  }
  const mounted = [...masks.map(({ path }) => path), ...locks];
  const needed = [...placeholders.values()].filter(({ path }) => mounted.some((mount) => contains(path, mount)));
  const unseen = [...masks.map(({ path }) => path), ...locks.filter((path) => placeholders.has(path))].filter((path) =>
    contains(workspace, path),
  );
  const gitExclude = locks.includes(exclude)
    ? { path: exclude, content: excluding(exclude, workspace, unseen) }
    : undefined;
  const folders = masks.filter(
    ({ path, isFolder }) => isFolder && contains(workspace, path) && !hiddenPaths.includes(path),
  );
  return {
    tracked: tracked(
      workspace,
      folders.map(({ path }) => path),
    ),
    writable,
    masked: masks,
    locked: locks,
    pinned,
    placeholders: [...needed, ...links],
    gitExclude,
  };
}

function tooManyHostFiles(locks: string[], mounts: number, workspace: string): ReinsError {
  const example = printable(relative(workspace, locks.at(-1) ?? workspace));
  const repositories = locks.filter((path) => /\/\.git\/(.+\/)?config$/.test(path)).length;
  const cause =
    repositories > 1 ? ` The workspace holds ${repositories} git repositories, and each takes four or five.` : "";
  return new ReinsError(
    "SANDBOX_UNAVAILABLE",
    `Keeping host files such as ${example} read-only takes ${mounts} mounts, and a sandbox may have ${mostMounts}.${cause}`,
    {
      hint:
        "Set `workspace` to a smaller folder, or list a folder of repositories that the agent does not need in " +
        "safety.protected_paths, which closes it with one mount.",
    },
  );
}
