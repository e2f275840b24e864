import { randomBytes } from "node:crypto";
import { chmodSync, lstatSync, renameSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, ReinsError } from "@reins/core";
import { ancestors, contains, onDisk, printable, readPlainly, resolveLinks } from "@reins/sandbox-kit";
import type { Baseline } from "../command-records.ts";
import { agentMark, gitFolderOf, hasAgentMark } from "../git-folder.ts";
import { tryRead, tryStat } from "../try-read.ts";
import { isHarmlessSetting, settingNames } from "./git-files.ts";
import { entriesOf, type Survey, type Surveyor } from "./scan.ts";

const largestSetting = 1024 * 1024;
/** A file's time comes from a coarser clock than `Date.now()`. */
const clockSlackMs = 20;
const markText = "An agent's command made this repository, so Reins looks above it for a configuration.\n";

export interface SetAside {
  path: string;
  /** Its new name, in the same folder. */
  name: string;
}

export interface Swept {
  renamed: SetAside[];
  /** Every `.git` that the workspace now has. */
  dotGits: string[];
  /** Set if something is still in force. */
  failure?: ReinsError;
}

function newRepositories(baseline: Baseline, found: Survey): string[] {
  const known = new Set(baseline.known);
  return found.gitFolders.filter((folder) => !known.has(folder) && !isEmptyPlaceholder(folder));
}

/** What has appeared since the baseline and would later count as the operator's. */
function plantedSince(workspace: string, baseline: Baseline, found: Survey): string[] {
  const known = new Set(baseline.known);
  const isNew = (path: string): boolean => !known.has(path);
  // The baseline leaves out installed packages, so there a file's own time tells.
  const isFresh = (path: string): boolean =>
    !path.slice(workspace.length).includes("/node_modules/") ||
    (entryAt(path)?.ctimeMs ?? 0) >= baseline.startedAt - clockSlackMs;

  const repositories = newRepositories(baseline, found);
  const isOwnPointer = (dotGit: string): boolean =>
    entryAt(dotGit)?.isFile() === true && repositories.includes(resolveLinks(gitFolderOf(dotGit) ?? dotGit));
  const appeared = [
    ...[...found.configs, ...found.stores].filter(isNew).filter(isFresh),
    ...baseline.absent,
    ...baseline.absentModules.filter((path) => !tryStat(path)?.isDirectory()),
  ];
  return [
    ...appeared.filter((path) => !isInert(path, workspace)),
    ...found.dotGits.filter((path) => isNew(path) && !found.gitFolders.includes(path) && !isOwnPointer(path)),
    ...repositories.flatMap((folder) => activeSettings(folder, workspace)),
  ];
}

/** What a sweep would rename, mark or open up. Changes nothing, for when it is too late to tell who made these. */
export async function inDoubt(workspace: string, baseline: Baseline, survey: Surveyor): Promise<string[]> {
  const found = await survey("everything");
  const unmarked = newRepositories(baseline, found).filter((folder) => !hasAgentMark(folder));
  const closed = found.unreadable.filter(
    (folder) => !baseline.known.includes(folder) && entryAt(folder)?.uid === process.getuid?.(),
  );
  return [...new Set([...plantedSince(workspace, baseline, found), ...unmarked, ...closed])];
}

/**
 * No mount can keep a name free in every folder. So as a command ends, whatever it left that would later count as the
 * operator's is renamed. Nothing is removed, since a person may have made it meanwhile.
 */
export async function sweep(workspace: string, baseline: Baseline, survey: Surveyor): Promise<Swept> {
  const found = await surveyAll(survey, (path) => !baseline.known.includes(path));
  const repositories = newRepositories(baseline, found);
  for (const folder of repositories) openUp(folder);
  const planted = plantedSince(workspace, baseline, found);

  // One failure must not leave the rest in force.
  const failures: string[] = [];
  function attempt<Value>(path: string, change: (path: string, workspace: string) => Value): Value | undefined {
    try {
      return change(path, workspace);
    } catch (error) {
      failures.push(`${printable(path)} (${messageOf(error)})`);
      return undefined;
    }
  }
  const renamed = planted.flatMap((path) => attempt(path, setAside) ?? []);
  for (const folder of repositories) attempt(folder, mark);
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

/** A command can take the read permission from a folder, and what is in it can still be opened by name. */
async function surveyAll(survey: Surveyor, isNew: (path: string) => boolean): Promise<Survey> {
  const tried = new Set<string>();
  for (;;) {
    const found = await survey("everything");
    const closed = found.unreadable.filter((folder) => isNew(folder) && !tried.has(folder));
    if (closed.length === 0) return found;
    for (const folder of closed) {
      tried.add(folder);
      openUp(folder);
    }
  }
}

/** Those of a repository's settings that could make git run a program. */
export function activeSettings(gitFolder: string, workspace: string): string[] {
  return settingNames.map((name) => join(gitFolder, name)).filter((path) => !isInert(path, workspace));
}

/** Whether nothing is there, or nothing that has an effect. The sandbox's placeholders are of this kind. */
export function isInert(path: string, workspace: string): boolean {
  const stats = entryAt(path);
  if (!stats) return true;
  const name = basename(path);
  if (stats.isDirectory()) {
    const isReadable = (stats.mode & 0o500) === 0o500;
    return isReadable && entriesOf(path).every((entry) => name === "hooks" && entry.name.endsWith(".sample"));
  }
  if (!stats.isFile() || stats.size > largestSetting) return false;
  const isGitSetting = settingNames.includes(name) && /\/\.git\//i.test(path);
  const content = isGitSetting ? readPlainly(path) : undefined;
  return content?.length === stats.size && isHarmlessSetting(path, content.toString(), workspace);
}

function isEmptyPlaceholder(folder: string): boolean {
  const stats = entryAt(folder);
  return !stats || ((stats.mode & 0o1700) === 0o1700 && entriesOf(folder).length === 0);
}

export function entryAt(path: string): Stats | undefined {
  return tryRead(() => lstatSync(onDisk(path), { throwIfNoEntry: false }));
}

function firstLinkTo(path: string, workspace: string): string | undefined {
  return ancestors(path, workspace).find((folder) => entryAt(folder)?.isSymbolicLink());
}

function setAside(planted: string, workspace: string): SetAside | undefined {
  if (planted === workspace || !contains(workspace, planted) || !entryAt(planted)) return undefined;
  // A link on the way could lead out of the workspace, so the link itself is renamed.
  const path = firstLinkTo(planted, workspace) ?? planted;
  const name = `${basename(path)}.rejected-${randomBytes(3).toString("hex")}`;
  openUp(dirname(path));
  try {
    renameSync(onDisk(path), onDisk(join(dirname(path), name)));
    return { path, name };
  } catch (error) {
    // The sweep of a command beside this one was first.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

function mark(gitFolder: string, workspace: string): void {
  if (hasAgentMark(gitFolder) && entryAt(join(gitFolder, agentMark))?.isFile()) return;
  if (firstLinkTo(join(gitFolder, agentMark), workspace)) return;
  const file = onDisk(join(gitFolder, agentMark));
  try {
    rmSync(file, { force: true, recursive: true });
    writeFileSync(file, markText, { flag: "wx" });
  } catch (error) {
    // A command beside this one has removed the repository, or its sweep has marked it.
    if (!["ENOENT", "EEXIST"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** Gives the owner back the rights to a folder. One that is another user's was closed to the command too. */
function openUp(folder: string): void {
  const stats = entryAt(folder);
  if (!stats?.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o700) === 0o700) return;
  chmodSync(onDisk(folder), (stats.mode & 0o7777) | 0o700);
}
