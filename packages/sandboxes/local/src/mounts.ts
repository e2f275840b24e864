import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Confinement } from "@reins/core";
import { contains, type Layout } from "@reins/sandbox-kit";
import type { WorkFolders } from "./launch.ts";
import { bind, type Mount, targetOf } from "./mount.ts";
import { type Borrowing, mountableFolders, showsThrough, worktreeMounts } from "./worktree-mounts.ts";

/** Folders to hide. They hold other commands' scratch folders, and sockets, which connect even with the network off. */
function sharedFolders(): string[] {
  return [...new Set(["/tmp", "/var/tmp", "/run", "/var/run", tmpdir()].flatMap(realPathIfAny))];
}

/** bubblewrap's options for the file system that a command sees. */
export function mountOptions(
  confinement: Confinement,
  layout: Layout,
  { cwd, temporary }: WorkFolders,
  borrowing: Borrowing,
): string[] {
  const { workspace, worktree, repository } = confinement;
  const inScratch = temporary !== undefined;

  // Each shared folder is replaced by an empty one, unless it is part of a workspace that the command can see.
  const shared = sharedFolders().filter((folder) => inScratch || workspace === "/" || !contains(workspace, folder));
  // A command in a scratch folder does not see the workspace.
  const workspaceIsShared = shared.some((folder) => contains(folder, workspace));
  const hiddenWorkspace = inScratch && !workspaceIsShared ? [workspace] : [];
  const hiddenTrees = worktree ? [worktree.sourceRoot, ...worktree.hiddenFolders.filter(existsSync)] : [];
  const hidden = [...shared, ...hiddenWorkspace, ...hiddenTrees];

  // Git needs the rest of its repository, even if that lies in a hidden folder.
  const aroundWorkspace = [worktree?.root, repository?.root, repository?.commonFolder]
    .filter((folder) => folder !== undefined)
    .filter((folder) => !inScratch && !contains(workspace, folder) && !hidden.includes(folder));
  const shown = inScratch ? [] : [workspace, ...aroundWorkspace];
  const isAlreadyHidden = (path: string): boolean => nearestLength(hidden, path) > nearestLength(shown, path);

  const mountable = worktree && !inScratch ? mountableFolders(worktree) : [];
  const masked = layout.masked
    .filter(({ path }) => !isAlreadyHidden(path))
    .filter(({ path }) => !worktree || showsThrough(worktree, mountable, borrowing, path));
  const maskedFolders = [
    ...hiddenWorkspace,
    ...hiddenTrees,
    ...masked.filter(({ isFolder }) => isFolder).map(({ path }) => path),
  ];
  const maskedFiles = masked.filter(({ isFolder }) => !isFolder).map(({ path }) => path);
  const neededFiles = [process.execPath, "/etc/resolv.conf"]
    .flatMap(realPathIfAny)
    .filter(isAlreadyHidden)
    .filter((path) => !mountable.some(({ source }) => contains(source, path)));

  const mounts: Mount[] = [bind("--ro-bind", "/"), ["--dev", "/dev"], ["--proc", "/proc"]];
  for (const folder of shared) {
    if (inScratch && folder === "/tmp") mounts.push(["--bind", temporary, folder]);
    else mounts.push(["--tmpfs", folder]);
  }
  for (const folder of maskedFolders) {
    if (layout.tracked?.includes(folder)) mounts.push(["--perms", "0000", "--tmpfs", folder]);
    else mounts.push(["--tmpfs", folder]);
  }
  for (const path of neededFiles) mounts.push(bind("--ro-bind", path));
  // NixOS keeps its programs here.
  mounts.push(bind("--ro-bind-try", "/run/current-system"));
  for (const path of maskedFiles) mounts.push(["--ro-bind", "/dev/null", path]);
  for (const folder of new Set(aroundWorkspace)) mounts.push(bind("--ro-bind", folder));
  for (const { pinned, locked } of layout.repository ? [layout.repository, layout] : [layout]) {
    for (const path of pinned) mounts.push(bind("--bind", path));
    for (const path of locked) mounts.push(bind("--ro-bind", path));
  }

  const readOnlyFolders = [...maskedFolders];
  if (inScratch) {
    // Files in memory would escape the memory limit, so the only places to write are on disk.
    mounts.push(bind("--bind", cwd), ["--bind", temporary, "/dev/shm"]);
    readOnlyFolders.push("/dev", ...shared.filter((folder) => folder !== "/tmp"));
  } else {
    mounts.push(bind(layout.writable ? "--bind" : "--ro-bind", workspace));
    if (worktree) mounts.push(...worktreeMounts(worktree, mountable, layout, borrowing, mounts));
  }

  // A folder must be mounted before the paths inside it, and can be made read-only only after them.
  mounts.sort((a, b) => targetOf(a).length - targetOf(b).length);
  return [...mounts.flat(), ...readOnlyFolders.flatMap((folder) => ["--remount-ro", folder])];
}

/** The length of the innermost of the folders that holds the path. It is 0 if none does. */
function nearestLength(folders: string[], path: string): number {
  return Math.max(0, ...folders.filter((folder) => contains(folder, path)).map((folder) => folder.length));
}

function realPathIfAny(path: string): string[] {
  return existsSync(path) ? [realpathSync.native(path)] : [];
}
