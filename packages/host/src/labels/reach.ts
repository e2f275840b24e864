// Which files a call can read and write, and whether the policy's `privatePaths` are among them.
import { readdir, stat } from "node:fs/promises";
import { relative, sep } from "node:path";
import { pathRules } from "@reins/authority";
import type { Confinement, ProposedCall } from "@reins/core";
import type { FolderLabels, Reach } from "@reins/engine";
import { linkTargets } from "../setup/confinement.ts";
import { isUnconfined } from "../setup/sandbox.ts";
import type { Settings } from "../setup/settings.ts";

const nothing: Reach = { reads: [], writes: [], privatePaths: [] };

export function reachFinder(
  settings: Settings,
  confinement: Confinement,
): Pick<FolderLabels, "reachOf" | "reachOfFiles"> {
  const { workspace } = confinement;
  const patterns = settings.policy.labels?.privatePaths ?? [];
  const rulesFor = (protectedPaths: string[]) => pathRules({ ...confinement, protectedPaths, hiddenPaths: [] });
  const { protectedBy, searchIn } = rulesFor([...patterns, ...linkTargets(workspace, rulesFor(patterns))]);

  /** A folder above the workspace holds all of it. */
  function fromTop(path: string): string {
    const inside = relative(workspace, path);
    return inside.split(sep).every((name) => name === "..") ? "" : inside;
  }

  /** `read` lists a folder's own entries. A search goes through all that is below it. */
  async function privateIn(path: string, isSearch: boolean): Promise<string[]> {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
    if (protectedBy(path, isFolder) !== undefined) return [fromTop(path) || "."];
    const isPrivate = isFolder ? searchIn(path) : undefined;
    if (!isPrivate) return [];
    if (!isSearch && !(await readdir(path).catch(() => [])).some((name) => isPrivate(name, false))) return [];
    return [`any private file in ${fromTop(path) || "the workspace"}`];
  }

  async function reachOfPaths(paths: string[], isSearch: boolean): Promise<Reach> {
    const distinct = [...new Set(paths)];
    const found = patterns.length > 0 ? await Promise.all(distinct.map((path) => privateIn(path, isSearch))) : [];
    return { reads: distinct.map(fromTop), writes: [], privatePaths: found.flat() };
  }

  /** Nothing tells which files a command opens, and snapshots leave out ignored ones. So it counts as using them all. */
  const ofCommand: Reach = {
    reads: [""],
    writes: confinement.writable || isUnconfined(settings) ? [""] : [],
    isUnconfined: isUnconfined(settings),
    privatePaths: patterns.length > 0 ? ["any private file"] : [],
  };

  async function reachOf({ tool, facts }: ProposedCall): Promise<Reach> {
    if (tool.source === "builtin" && tool.id === "shell") return ofCommand;
    const { paths = [] } = facts;
    const writes = paths.filter(({ access }) => access === "write").map(({ real }) => fromTop(real));
    // `write` replaces a file unseen, but the result of `edit` quotes it.
    if (tool.source === "builtin" && tool.id === "write") return { ...nothing, writes };
    const named = paths.flatMap(({ path, real }) => [path, real]);
    return { ...(await reachOfPaths(named, tool.id !== "read")), writes };
  }

  return { reachOf, reachOfFiles: (paths) => reachOfPaths(paths, false) };
}
