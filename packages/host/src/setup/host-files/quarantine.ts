// A sandbox can make existing host files read-only, but no mount can keep a name such as `reins.config.ts` from being
// created in any folder. So after each command, whatever it left that the host or git would later obey is renamed.
import { randomBytes } from "node:crypto";
import { chmodSync, renameSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, ReinsError } from "@reins/core";
import { ancestors, contains, onDisk, printable, resolveLinks } from "@reins/sandbox-kit";
import type { Baseline } from "../command-records.ts";
import { agentMark, gitFolderOf, hasAgentMark } from "../git-folder.ts";
import { hasPlaceholderBit } from "../placeholder.ts";
import { tryStat } from "../try-read.ts";
import { linksInGitData, unsafeInstructions } from "./git-state-traps.ts";
import { dangerousSettings, hasNoEffect } from "./harmless.ts";
import { tryLstat, tryReadFolder } from "./read.ts";
import type { Scan, Scanner } from "./scan.ts";

/** A file's time comes from a coarser clock than `Date.now()`. */
const clockSlackMs = 20;
const markText = "An agent's command made this repository, so Reins looks above it for a configuration.\n";

export interface Renamed {
  path: string;
  /** Its new name, in the same folder. */
  name: string;
}

export interface QuarantineResult {
  renamed: Renamed[];
  /** Every `.git` that the workspace now has. */
  dotGits: string[];
  /** Set if something could not be renamed or marked, and so would still take effect. */
  failure?: ReinsError;
}

function newRepositories(baseline: Baseline, found: Scan): string[] {
  const known = new Set(baseline.known);
  return found.gitFolders.filter((folder) => !known.has(folder) && !isEmptyPlaceholder(folder));
}

/** What has appeared since the baseline and would later count as the operator's. */
function plantedSince(
  workspace: string,
  baseline: Baseline,
  found: Scan,
  beforeReading?: (folder: string) => void,
): string[] {
  const known = new Set(baseline.known);
  const isNew = (path: string): boolean => !known.has(path);
  const hasChanged = (path: string): boolean => (tryLstat(path)?.ctimeMs ?? 0) >= baseline.startedAt - clockSlackMs;
  // A file keeps its time stamp when the folder that holds it is moved into place.
  const isRecent = (path: string): boolean => hasChanged(path) || hasChanged(dirname(path));
  // The baseline leaves out `node_modules`, so a file in there is judged by its time stamp instead.
  const changedSinceStart = (path: string): boolean =>
    !path.slice(workspace.length).includes("/node_modules/") || hasChanged(path);

  const repositories = newRepositories(baseline, found);
  // A `.git` file may point to a repository that the same command made, as for a new submodule or worktree.
  const pointsToNewRepository = (dotGit: string): boolean =>
    tryLstat(dotGit)?.isFile() === true && repositories.includes(resolveLinks(gitFolderOf(dotGit) ?? dotGit));

  const projectMarkers = [...found.configs, ...found.stores];
  const appeared = [
    ...projectMarkers.filter(isNew).filter(changedSinceStart),
    ...baseline.absent,
    ...baseline.absentModules.filter((path) => !tryStat(path)?.isDirectory()),
  ];
  return [
    ...appeared.filter((path) => !hasNoEffect(path, workspace)),
    ...found.dotGits.filter((path) => isNew(path) && !found.gitFolders.includes(path) && !pointsToNewRepository(path)),
    ...repositories.flatMap((folder) => dangerousSettings(folder, workspace)),
    ...baseline.gitFolders.flatMap((folder) => linksInGitData(folder, beforeReading).filter(isNew)),
    ...baseline.gitFolders.flatMap((folder) => unsafeInstructions(folder, isRecent)),
  ];
}

/** The paths that `quarantine` would change. For a command so long ago that a person may have made them since. */
export async function listSuspects(workspace: string, baseline: Baseline, scan: Scanner): Promise<string[]> {
  const found = await scan("everything");
  const unmarked = newRepositories(baseline, found).filter((folder) => !hasAgentMark(folder));
  const unreadable = found.unreadable.filter(
    (folder) => !baseline.known.includes(folder) && tryLstat(folder)?.uid === process.getuid?.(),
  );
  return [...new Set([...plantedSince(workspace, baseline, found), ...unmarked, ...unreadable])];
}

/**
 * Renames what has been planted since the baseline, and marks each new repository as an agent's. Nothing is removed,
 * since a person may have made it while the command ran.
 */
export async function quarantine(workspace: string, baseline: Baseline, scan: Scanner): Promise<QuarantineResult> {
  const found = await scanEverything(scan, (path) => !baseline.known.includes(path));
  const repositories = newRepositories(baseline, found);
  for (const folder of repositories) restoreOwnerAccess(folder);
  const planted = plantedSince(workspace, baseline, found, restoreOwnerAccess);

  // One failure must not keep the other paths from being renamed.
  const failures: string[] = [];
  function attempt<Value>(path: string, change: (path: string, workspace: string) => Value): Value | undefined {
    try {
      return change(path, workspace);
    } catch (error) {
      failures.push(`${printable(path)} (${messageOf(error)})`);
      return undefined;
    }
  }

  const writableFolders = [workspace, ...baseline.gitFolders];
  const renameInItsFolder = (path: string): Renamed | undefined =>
    renameAway(path, writableFolders.find((folder) => contains(folder, path)) ?? workspace);
  const renamed = planted.flatMap((path) => attempt(path, renameInItsFolder) ?? []);
  for (const folder of repositories) attempt(folder, markAsAgents);
  if (failures.length === 0) return { renamed, dotGits: found.dotGits };

  const failure = new ReinsError(
    "SANDBOX_UNAVAILABLE",
    `A command left ${failures[0]}, which the host cannot set aside.`,
    {
      hint: "Remove it. Until then no command runs in this workspace.",
    },
  );
  return { renamed, dotGits: found.dotGits, failure };
}

/**
 * Scans until no new folder is unreadable. A command could hide a file by removing its folder's read permission, and
 * the file could still be opened by name.
 */
async function scanEverything(scan: Scanner, isNew: (path: string) => boolean): Promise<Scan> {
  const tried = new Set<string>();
  for (;;) {
    const found = await scan("everything");
    const unreadable = found.unreadable.filter((folder) => isNew(folder) && !tried.has(folder));
    if (unreadable.length === 0) return found;
    for (const folder of unreadable) {
      tried.add(folder);
      restoreOwnerAccess(folder);
    }
  }
}

function isEmptyPlaceholder(folder: string): boolean {
  const stats = tryLstat(folder);
  if (!stats) return true;
  return hasPlaceholderBit(stats) && hasOwnerAccess(stats) && tryReadFolder(folder).length === 0;
}

function hasOwnerAccess(stats: Stats): boolean {
  return (stats.mode & 0o700) === 0o700;
}

function firstLinkTo(path: string, workspace: string): string | undefined {
  return ancestors(path, workspace).find((folder) => tryLstat(folder)?.isSymbolicLink());
}

function renameAway(planted: string, workspace: string): Renamed | undefined {
  if (planted === workspace || !contains(workspace, planted) || !tryLstat(planted)) return undefined;

  // A link on the way could lead out of the workspace, so the link itself is renamed.
  const path = firstLinkTo(planted, workspace) ?? planted;
  const name = `${basename(path)}.rejected-${randomBytes(3).toString("hex")}`;
  restoreOwnerAccess(dirname(path));
  try {
    renameSync(onDisk(path), onDisk(join(dirname(path), name)));
    return { path, name };
  } catch (error) {
    // The quarantine after a concurrent command has renamed it already.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

function markAsAgents(gitFolder: string, workspace: string): void {
  if (hasAgentMark(gitFolder) && tryLstat(join(gitFolder, agentMark))?.isFile()) return;
  if (firstLinkTo(join(gitFolder, agentMark), workspace)) return;
  const file = onDisk(join(gitFolder, agentMark));
  try {
    rmSync(file, { force: true, recursive: true });
    writeFileSync(file, markText, { flag: "wx" });
  } catch (error) {
    // A concurrent command has removed the repository, or its quarantine has marked it already.
    if (!["ENOENT", "EEXIST"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** Does nothing to another user's folder, which the command could not enter either. */
function restoreOwnerAccess(folder: string): void {
  const stats = tryLstat(folder);
  if (!stats?.isDirectory() || stats.uid !== process.getuid?.() || hasOwnerAccess(stats)) return;
  chmodSync(onDisk(folder), (stats.mode & 0o7777) | 0o700);
}
