// While an agent's command runs, a file in `.reins` records what the workspace held before. If the host dies, that
// record lets the next process tell which files the command may have planted.

import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { replaceFile } from "../replace-file.ts";
import { hasPlaceholderBit } from "./placeholder.ts";
import { storeFolder } from "./project-names.ts";
import { tryRead, tryStat } from "./try-read.ts";

/** The state of a workspace when a command started. Any later difference is attributed to the command. */
export interface Baseline {
  startedAt: number;
  /** The operator's configurations, stores, repositories and unreadable folders. */
  known: string[];
  /** Host files that did not exist. */
  absent: string[];
  /** Imported paths with no file. Node would load a file of that name, but not a folder. */
  absentModules: string[];
  /** The folders of the workspace's own repository that the command could write. They may be outside the workspace. */
  gitFolders: string[];
}

/** The record of a command whose changes have not been checked: the command is still running, or its host died. */
export interface CommandRecord extends Baseline {
  file: string;
  /** The process id of the host that ran the command. */
  pid: number;
}

const recordName = /^command-(\d+)-[\w-]+\.json$/;

/** Writes the baseline to a folder that no agent can reach. */
export function writeCommandRecord(workspace: string, baseline: Baseline): CommandRecord {
  const folder = join(workspace, storeFolder);
  const file = join(folder, `command-${process.pid}-${randomUUID()}.json`);
  // Relative, so that the record still holds if the workspace is moved.
  const content = JSON.stringify({
    startedAt: baseline.startedAt,
    known: baseline.known.map((path) => relative(workspace, path)),
    absent: baseline.absent.map((path) => relative(workspace, path)),
    absentModules: baseline.absentModules.map((path) => relative(workspace, path)),
    gitFolders: baseline.gitFolders.map((path) => relative(workspace, path)),
  });

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    replaceFile(file, content, { flush: false });
  } catch (error) {
    // Another host's last command has just removed the folder.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return writeCommandRecord(workspace, baseline);
    throw error;
  }

  return { ...baseline, file, pid: process.pid };
}

export function removeCommandRecord(workspace: string, { file }: CommandRecord): void {
  rmSync(file, { force: true });
  const folder = join(workspace, storeFolder);
  // If the folder is a placeholder, a confined server still needs it.
  if (hasPlaceholderBit(tryStat(folder))) return;
  try {
    rmdirSync(folder);
  } catch {
    // The folder is not empty: it holds a store, or another command's record.
  }
}

export function commandRecordsIn(workspace: string): CommandRecord[] {
  const folder = join(workspace, storeFolder);
  if (!tryStat(folder)?.isDirectory()) return [];
  return (tryRead(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const pid = recordName.exec(name)?.[1];
    const file = join(folder, name);
    if (pid === undefined || !tryStat(file)?.isFile()) return [];

    const absolute = (path: string): string => resolve(workspace, path);
    const command = tryRead((): CommandRecord => {
      const baseline: Baseline = JSON.parse(readFileSync(file, "utf8"));
      const { startedAt, known, absent, absentModules = [], gitFolders = [] } = baseline;
      return {
        file,
        pid: Number(pid),
        startedAt,
        known: known.map(absolute),
        absent: absent.map(absolute),
        absentModules: absentModules.map(absolute),
        gitFolders: gitFolders.map(absolute),
      };
    });
    return command ?? [];
  });
}

/** Whether the host that wrote the record has died. */
export function isOrphaned({ pid }: CommandRecord): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
