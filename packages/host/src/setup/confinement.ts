import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type Confinement, ReinsError, type Sandbox } from "@reins/core";
import { importPackage } from "./packages.ts";
import { configNames, hasMethod, type Settings } from "./settings.ts";

/** Resolves the symlinks in as much of a path as exists. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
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

/** Whatever the host reads as its own instructions, or runs as its own program. */
function hostFiles({ config, baseDir, cwd, files }: Settings): string[] {
  const servers = Object.values(config.connections ?? {}).flatMap(({ command, args = [], cwd: from = ".", file }) => {
    const programs = [command ?? "", ...args].filter(
      (word, index) => /\.([cm]?[jt]s|py|sh|rb)$/.test(word) || (index === 0 && word.includes("/")),
    );
    return [
      ...(file ? [resolve(baseDir, file)] : []),
      ...programs.map((word) => resolve(baseDir, from, word)).filter((path) => kindOf(path) === "file"),
    ];
  });
  const configs = [baseDir, cwd].flatMap((folder) => configNames.map((name) => join(folder, name)));
  return [...files, ...configs, ...servers, ...(config.actions ? [resolve(baseDir, config.actions)] : [])];
}

export function placeOf(settings: Settings): Pick<Confinement, "workspace" | "home"> {
  return { workspace: workspaceOf(settings), home: realPath(homedir()) };
}

export async function confinementOf(settings: Settings, storePaths: string[]): Promise<Confinement> {
  const { alwaysReadOnly } = await import("@reins/authority");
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
  if (confinement.readOnlyPaths.some(isPlaceholder)) {
    // Only tidying: a sandbox that cannot work says so when it is needed.
    await (await import("@reins/sandbox-local")).clearPlaceholders(confinement).catch(() => {});
  }
  return confinement;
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
    return (adapter.default as (options: unknown) => Sandbox)(own);
  }
  if (Object.keys(own).length > 0) throw new ReinsError("INVALID_INPUT", `The sandbox "${type}" takes no options.`);
  const { localSandbox, unconfined } = await import("@reins/sandbox-local");
  return type === "local" ? localSandbox() : unconfined();
}
