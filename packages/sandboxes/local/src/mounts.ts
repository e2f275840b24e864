import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Confinement } from "@reins/core";
import { contains, type Layout } from "@reins/sandbox-kit";
import type { WorkFolders } from "./launch.ts";

type Mount = [option: string, ...source: string[], target: string];

/** Folders to hide. They hold other commands' scratch folders, and sockets, which connect even with the network off. */
function sharedFolders(): string[] {
  return [...new Set(["/tmp", "/var/tmp", "/run", "/var/run", tmpdir()].flatMap(realPathIfAny))];
}

/** bubblewrap's options for the file system that a command sees. */
export function mountOptions(confinement: Confinement, layout: Layout, { cwd, temporary }: WorkFolders): string[] {
  const { workspace } = confinement;
  const inScratch = temporary !== undefined;

  // Each shared folder is replaced by an empty one, unless it is part of a workspace that the command can see.
  const shared = sharedFolders().filter((folder) => inScratch || workspace === "/" || !contains(workspace, folder));
  // A command in a scratch folder does not see the workspace.
  const workspaceIsShared = shared.some((folder) => contains(folder, workspace));
  const hiddenWorkspace = inScratch && !workspaceIsShared ? [workspace] : [];
  const isAlreadyHidden = (path: string): boolean => {
    if (!inScratch && contains(workspace, path)) return false;
    return [...shared, ...hiddenWorkspace].some((folder) => contains(folder, path));
  };

  const masked = layout.masked.filter(({ path }) => !isAlreadyHidden(path));
  const maskedFolders = [...hiddenWorkspace, ...masked.filter(({ isFolder }) => isFolder).map(({ path }) => path)];
  const maskedFiles = masked.filter(({ isFolder }) => !isFolder).map(({ path }) => path);
  const neededFiles = [process.execPath, "/etc/resolv.conf"].flatMap(realPathIfAny).filter(isAlreadyHidden);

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
  for (const path of layout.pinned) mounts.push(bind("--bind", path));
  for (const path of layout.locked) mounts.push(bind("--ro-bind", path));

  const readOnlyFolders = [...maskedFolders];
  if (inScratch) {
    // Files in memory would escape the memory limit, so the only places to write are on disk.
    mounts.push(bind("--bind", cwd), ["--bind", temporary, "/dev/shm"]);
    readOnlyFolders.push("/dev", ...shared.filter((folder) => folder !== "/tmp"));
  } else {
    mounts.push(bind(layout.writable ? "--bind" : "--ro-bind", workspace));
  }

  // A folder must be mounted before the paths inside it, and can be made read-only only after them.
  mounts.sort((a, b) => targetLength(a) - targetLength(b));
  return [...mounts.flat(), ...readOnlyFolders.flatMap((folder) => ["--remount-ro", folder])];
}

function bind(option: string, path: string): Mount {
  return [option, path, path];
}

function targetLength(mount: Mount): number {
  return mount.at(-1)?.length ?? 0;
}

function realPathIfAny(path: string): string[] {
  return existsSync(path) ? [realpathSync.native(path)] : [];
}
