// Works out from the settings which paths an agent may read and write. The file tools and every sandbox enforce this.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { PathRules } from "@reins/authority";
import { type Confinement, ReinsError } from "@reins/core";
import { compiledRecord, settingsFiles } from "../conventions/settings.ts";
import { snapshotsFolder } from "../workspace/folders.ts";
import { harnessLogins } from "./harness-logins.ts";
import { hasPlaceholderBit } from "./placeholder.ts";
import { configNames } from "./project-names.ts";
import type { Settings } from "./settings.ts";
import { chatHistoryFolder, grantsFolder, loginsFolder, worktreesFolder } from "./state-folder.ts";
import { tryStat } from "./try-read.ts";

/** Resolves the symlinks in as much of a path as exists. */
function realPath(path: string): string {
  try {
    if (existsSync(path)) return realpathSync(path);
  } catch {
    // The path was removed between the two calls.
  }
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

function workspaceOf({ config, baseDir }: Settings): string {
  const workspace = resolve(baseDir, config.workspace ?? ".");
  if (isFolder(workspace)) return realPath(workspace);
  throw new ReinsError("INVALID_INPUT", `The workspace ${workspace} is not a folder.`, {
    hint: "Create it, or change `workspace`.",
  });
}

/**
 * The host files (files that the host would later run or obey) that the settings name directly. `host-files/list.ts`
 * finds the others before each write and each command.
 */
function namedHostFiles({ config, baseDir, files }: Settings): string[] {
  const servers = Object.values(config.connections ?? {}).flatMap(({ file }) => file ?? []);
  const named = [...configNames, ...servers];
  if (config.actions) named.push(config.actions);
  return [...files, ...named.map((name) => resolve(baseDir, name))];
}

export function placeOf(settings: Settings): Pick<Confinement, "workspace" | "home"> {
  return { workspace: workspaceOf(settings), home: realPath(homedir()) };
}

export async function confinementOf(settings: Settings, storePaths: string[]): Promise<Confinement> {
  const { alwaysReadOnly, pathRules } = await import("@reins/authority");
  const { runtime, safety } = settings.policy;
  const { workspace, home } = placeOf(settings);
  const readOnlyInWorkspace = alwaysReadOnly.map((path) => join(workspace, path));
  // Within the workspace, every `.reins` folder is closed already.
  const snapshots = [realPath(snapshotsFolder(settings))].filter((path) => !path.startsWith(workspace + sep));
  // `.claude` is read-only, but a link in it may lead to a file that is not.
  const linkedSettings = [...settingsFiles, compiledRecord]
    .map((file) => join(workspace, file))
    .filter((path) => tryStat(path) && realPath(path) !== path);
  const confinement = {
    workspace,
    home,
    protectedPaths: safety.protected_paths,
    writable: runtime.filesystem === "workspace-write",
    network: runtime.network_access,
    ...(settings.config.network && { allowedHosts: settings.config.network.allow }),
    readOnlyPaths: withResolvedLinks([...namedHostFiles(settings), ...readOnlyInWorkspace, ...linkedSettings]),
    hiddenPaths: withResolvedLinks([
      ...storePaths,
      worktreesFolder(),
      grantsFolder(),
      loginsFolder(),
      chatHistoryFolder(),
      ...snapshots,
    ]),
  };

  // The logins come last, so that no `!` pattern of the policy can make one readable again.
  const logins = withResolvedLinks(harnessLogins(home)).map(literalPattern);
  const targets = linkTargets(workspace, pathRules(confinement));
  confinement.protectedPaths = [...safety.protected_paths, ...targets, ...logins];

  if (confinement.readOnlyPaths.some(isPlaceholder)) {
    const { clearPlaceholders } = await import("@reins/sandbox-local");
    // This only tidies up. A sandbox that cannot work reports that when a command needs it.
    await clearPlaceholders(confinement).catch(() => {});
  }
  return confinement;
}

/** Gives each path as written, the real location of a link, and its target. Replacing a link would replace the file. */
function withResolvedLinks(paths: string[]): string[] {
  const spellings = paths.flatMap((path) => [path, join(realPath(dirname(path)), basename(path)), realPath(path)]);
  return [...new Set(spellings)];
}

/** The pattern that matches just this path. A space at the end would otherwise be dropped, as in .gitignore. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[ ]/g, "\\$&");
}

/**
 * Patterns for the targets of protected links at the top of the workspace, as when `.env` links to `config/dev.env`.
 */
export function linkTargets(workspace: string, { protectedBy }: PathRules): string[] {
  return readdirSync(workspace, { withFileTypes: true }).flatMap((entry) => {
    const link = join(workspace, entry.name);
    if (!entry.isSymbolicLink() || protectedBy(link, isFolder(link)) === undefined) return [];

    const target = realPath(link);
    if (!target.startsWith(workspace + sep) || protectedBy(target) !== undefined) return [];
    return [`./${literalPattern(relative(workspace, target))}`];
  });
}

function isFolder(path: string): boolean {
  return tryStat(path)?.isDirectory() === true;
}

/** Whether this is a folder that a sandbox made to keep a missing host file from being created. */
function isPlaceholder(path: string): boolean {
  const stats = tryStat(path);
  return stats?.isDirectory() === true && hasPlaceholderBit(stats);
}
