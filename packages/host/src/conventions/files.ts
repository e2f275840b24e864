// Which of the workspace's files the host may put before a model.
import { readdir, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { pathRules } from "@reins/authority";
import type { Confinement, Permission } from "@reins/core";

export type Lookup =
  { status: "file" | "folder"; real: string } | { status: "missing" } | { status: "refused"; why: string };

export interface WorkspaceFiles {
  root: string;
  home: string;
  /** By its name alone, so it need not exist. */
  isProtected(path: string, isFolder?: boolean): boolean;
  /** Refuses a path that leaves the workspace or is protected, as written or by a link. */
  lookUp(path: string): Promise<Lookup>;
  /** The names in a folder, sorted. None if it is missing or refused. */
  list(path: string): Promise<string[]>;
}

/** `found` is told of each file that `lookUp` finds, as it was named and as it really is. */
export function workspaceFiles(
  confinement: Confinement,
  permissions: Permission[] = [],
  found?: (path: string) => void,
): WorkspaceFiles {
  const { workspace, home } = confinement;
  // Nobody is asked about these reads, so a path that needs approval is closed too.
  const closed = permissions.flatMap(({ tools, paths = [] }) => (tools.includes("read") ? paths : []));
  const rules = [pathRules(confinement), pathRules({ ...confinement, protectedPaths: closed })];
  const isInside = (path: string): boolean => path.startsWith(join(workspace, sep));
  const isProtected: WorkspaceFiles["isProtected"] = (path, isFolder) =>
    rules.some(({ protectedBy }) => protectedBy(path, isFolder) !== undefined);

  async function lookUp(path: string): Promise<Lookup> {
    if (!isInside(path)) return { status: "refused", why: "is outside the workspace" };
    const real = await realpath(path).catch(() => undefined);
    if (real === undefined) return { status: "missing" };
    if (!isInside(real)) return { status: "refused", why: "leads out of the workspace" };

    const stats = await stat(real).catch(() => undefined);
    const isFolder = stats?.isDirectory();
    if (isProtected(path, isFolder) || isProtected(real, isFolder)) {
      return { status: "refused", why: "is protected" };
    }
    if (isFolder) return { status: "folder", real };
    if (!stats?.isFile()) return { status: "missing" };
    found?.(path);
    found?.(real);
    return { status: "file", real };
  }

  async function list(path: string): Promise<string[]> {
    const folder = await lookUp(path);
    return folder.status === "folder" ? (await readdir(folder.real)).sort() : [];
  }

  return { root: workspace, home, isProtected, lookUp, list };
}
