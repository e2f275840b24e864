import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { PathRules } from "@reins/authority";
import { type Confinement, type ConnectionConfig, ReinsError, type Sandbox } from "@reins/core";
import { writtenSettings } from "./connections.ts";
import { expand } from "./environment.ts";
import { importPackage } from "./packages.ts";
import { configNames, hasMethod, type Settings } from "./settings.ts";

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

/** A connection that cannot be read or filled in starts no server, and says why when it is used. */
async function serverFiles(settings: Settings, name: string): Promise<string[]> {
  const written = await writtenSettings(settings, name).catch((): ConnectionConfig => ({}));
  const filled = (text: string): string => {
    try {
      return expand(text, name);
    } catch {
      return text;
    }
  };
  const { command = "", args = [], cwd = "." } = written;
  return [command, ...args]
    .map(filled)
    .filter((word, index) => /\.([cm]?[jt]s|py|sh|rb)$/.test(word) || (index === 0 && word.includes("/")))
    .map((word) => resolve(settings.baseDir, filled(cwd), word))
    .filter((path) => kindOf(path) === "file");
}

/** Whatever the host reads as its own instructions, or runs as its own program. */
async function hostFiles(settings: Settings): Promise<string[]> {
  const { config, baseDir, cwd, files } = settings;
  const servers: string[] = [];
  for (const [name, { file }] of Object.entries(config.connections ?? {})) {
    servers.push(...(file ? [resolve(baseDir, file)] : []), ...(await serverFiles(settings, name)));
  }
  const configs = [baseDir, cwd].flatMap((folder) => configNames.map((name) => join(folder, name)));
  return [...files, ...configs, ...servers, ...(config.actions ? [resolve(baseDir, config.actions)] : [])];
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
    readOnlyPaths: both([...(await hostFiles(settings)), ...alwaysReadOnly.map((path) => join(workspace, path))]),
    hiddenPaths: both(storePaths),
  };
  confinement.protectedPaths = [...safety.protected_paths, ...linkTargets(workspace, pathRules(confinement))];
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

export async function openSandbox({ config, options, baseDir }: Settings): Promise<Sandbox> {
  if (hasMethod(options.sandbox, "exec")) return options.sandbox as Sandbox;
  const { type, ...own } = typeof config.sandbox === "object" ? config.sandbox : { type: config.sandbox ?? "local" };
  if (type !== "local" && type !== "none") {
    const adapter = await importPackage(`@reins/sandbox-${type}` as string, baseDir);
    return (adapter.default as (options: unknown, context: { projectDir: string }) => Sandbox)(own, {
      projectDir: baseDir,
    });
  }
  if (Object.keys(own).length > 0) throw new ReinsError("INVALID_INPUT", `The sandbox "${type}" takes no options.`);
  const { localSandbox, unconfined } = await import("@reins/sandbox-local");
  return type === "local" ? localSandbox() : unconfined();
}
