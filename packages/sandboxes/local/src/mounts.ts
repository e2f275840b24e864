import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Confinement } from "@reins/core";
import { contains, type Layout } from "@reins/sandbox-kit";
import type { Place } from "./launch.ts";

type Mount = [option: string, ...source: string[], target: string];

/** Sockets live in these, and connect even with the network off. So do other commands' scratch folders. */
function sharedFolders(): string[] {
  return [...new Set(["/tmp", "/var/tmp", "/run", "/var/run", tmpdir()].flatMap(realPathIfAny))];
}

/** bubblewrap's options for the file system that a command sees. */
export function mountOptions(confinement: Confinement, layout: Layout, { cwd, temporary }: Place): string[] {
  const { workspace } = confinement;
  const shared = sharedFolders().filter((folder) => temporary || workspace === "/" || !contains(workspace, folder));
  const emptied = temporary && !shared.some((folder) => contains(folder, workspace)) ? [workspace] : [];
  const replaced = (path: string): boolean =>
    (temporary !== undefined || !contains(workspace, path)) &&
    [...shared, ...emptied].some((folder) => contains(folder, path));
  const masked = layout.masked.filter(({ path }) => !replaced(path));
  const sealed = [...emptied, ...masked.filter(({ isFolder }) => isFolder).map(({ path }) => path)];
  const needed = [process.execPath, "/etc/resolv.conf"].flatMap(realPathIfAny).filter(replaced);
  const bind = (option: string, path: string): Mount => [option, path, path];

  const mounts: Mount[] = [
    bind("--ro-bind", "/"),
    ["--dev", "/dev"],
    ["--proc", "/proc"],
    ...shared.map(
      (folder): Mount => (temporary && folder === "/tmp" ? ["--bind", temporary, folder] : ["--tmpfs", folder]),
    ),
    ...sealed.map(
      (folder): Mount =>
        layout.tracked?.includes(folder) ? ["--perms", "0000", "--tmpfs", folder] : ["--tmpfs", folder],
    ),
    ...needed.map((path) => bind("--ro-bind", path)),
    bind("--ro-bind-try", "/run/current-system"),
    ...masked.filter(({ isFolder }) => !isFolder).map(({ path }): Mount => ["--ro-bind", "/dev/null", path]),
    ...layout.pinned.map((path) => bind("--bind", path)),
    ...layout.locked.map((path) => bind("--ro-bind", path)),
  ];
  if (temporary) {
    // Files in memory would escape the memory limit, so the only places to write are on disk.
    mounts.push(bind("--bind", cwd), ["--bind", temporary, "/dev/shm"]);
    sealed.push("/dev", ...shared.filter((folder) => folder !== "/tmp"));
  } else mounts.push(bind(layout.writable ? "--bind" : "--ro-bind", workspace));

  const depth = (mount: Mount): number => mount.at(-1)?.length ?? 0;
  return [
    ...mounts.sort((a, b) => depth(a) - depth(b)).flat(),
    ...sealed.flatMap((folder) => ["--remount-ro", folder]),
  ];
}

function realPathIfAny(path: string): string[] {
  return existsSync(path) ? [realpathSync.native(path)] : [];
}
