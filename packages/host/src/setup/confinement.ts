import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { PathRules } from "@reins/authority";
import { type Confinement, ReinsError } from "@reins/core";
import { harnessLogins } from "./harness-logins.ts";
import { configNames } from "./project-names.ts";
import type { Settings } from "./settings.ts";

/** Resolves the symlinks in as much of a path as exists. */
function realPath(path: string): string {
  try {
    if (existsSync(path)) return realpathSync(path);
  } catch {
    // It has just gone.
  }
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && (stats.isDirectory() ? "folder" : "file");
  } catch {
    return undefined;
  }
}

export function workspaceOf({ config, baseDir }: Settings): string {
  const workspace = resolve(baseDir, config.workspace ?? ".");
  if (kindOf(workspace) === "folder") return realPath(workspace);
  throw new ReinsError("INVALID_INPUT", `The workspace ${workspace} is not a folder.`, {
    hint: "Create it, or change `workspace`.",
  });
}

/** The host files that the settings name outright. `host-files/list.ts` derives the rest at each write and command. */
function hostFiles({ config, baseDir, files }: Settings): string[] {
  const servers = Object.values(config.connections ?? {}).flatMap(({ file }) => file ?? []);
  const named = [...configNames, ...servers, ...(config.actions ? [config.actions] : [])];
  return [...files, ...named.map((name) => resolve(baseDir, name))];
}

export function placeOf(settings: Settings): Pick<Confinement, "workspace" | "home"> {
  return { workspace: workspaceOf(settings), home: realPath(homedir()) };
}

export async function confinementOf(settings: Settings, storePaths: string[]): Promise<Confinement> {
  const { alwaysReadOnly, pathRules } = await import("@reins/authority");
  const { runtime, safety } = settings.policy;
  const { workspace, home } = placeOf(settings);
  // A link's own place counts as well as its target, or replacing the link would replace the file.
  const both = (paths: string[]): string[] => [
    ...new Set(paths.flatMap((path) => [path, join(realPath(dirname(path)), basename(path)), realPath(path)])),
  ];
  const confinement = {
    ...{ workspace, home, protectedPaths: safety.protected_paths },
    ...{ writable: runtime.filesystem === "workspace-write", network: runtime.network_access },
    readOnlyPaths: both([...hostFiles(settings), ...alwaysReadOnly.map((path) => join(workspace, path))]),
    hiddenPaths: both(storePaths),
  };
  confinement.protectedPaths = [...safety.protected_paths, ...linkTargets(workspace, pathRules(confinement))];
  // Last, so that no `!` opens one.
  confinement.protectedPaths.push(...both(harnessLogins(home)).map((path) => path.replace(/[\\*?[]/g, "\\$&")));
  if (confinement.readOnlyPaths.some(isPlaceholder)) {
    // Only tidying: a sandbox that cannot work says so when it is needed.
    await (await import("@reins/sandbox-local")).clearPlaceholders(confinement).catch(() => {});
  }
  return confinement;
}

/** Patterns for what the protected links at the top of the workspace lead to, as when `.env` selects `config/dev.env`. */
function linkTargets(workspace: string, { protectedBy }: PathRules): string[] {
  return readdirSync(workspace, { withFileTypes: true }).flatMap((entry) => {
    const link = join(workspace, entry.name);
    if (!entry.isSymbolicLink() || protectedBy(link, kindOf(link) === "folder") === undefined) return [];
    const target = realPath(link);
    if (!target.startsWith(workspace + sep) || protectedBy(target) !== undefined) return [];
    return [`./${relative(workspace, target).replace(/[\\*?[ ]/g, "\\$&")}`];
  });
}

/** The sandbox marks with the sticky bit what it puts in the place of a missing host file. */
function isPlaceholder(path: string): boolean {
  return kindOf(path) === "folder" && ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o1000) !== 0;
}
