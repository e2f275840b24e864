import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { storeFolder } from "./project-names.ts";
import { look, unlessUnreadable } from "./try-read.ts";

/** What was so in a workspace when a command started. Whatever differs afterwards is taken for the command's doing. */
export interface Baseline {
  startedAt: number;
  /** The operator's configurations, stores, repositories and unreadable folders. */
  known: string[];
  /** Host files that did not exist. */
  absent: string[];
  /** Imported paths with no file. Node would load a file of that name, but not a folder. */
  absentModules: string[];
}

/** A command whose leavings have not been checked: it is still running, or its host died. */
export interface OpenCommand extends Baseline {
  file: string;
  pid: number;
}

const recordName = /^command-(\d+)-[\w-]+\.json$/;

/** Keeps the baseline where no agent can reach it, for other processes and for after a crash. */
export function openCommand(workspace: string, baseline: Baseline): OpenCommand {
  const folder = join(workspace, storeFolder);
  const file = join(folder, `command-${process.pid}-${randomUUID()}.json`);
  // Relative, so that the record still holds if the workspace is moved.
  const content = JSON.stringify({
    startedAt: baseline.startedAt,
    known: baseline.known.map((path) => relative(workspace, path)),
    absent: baseline.absent.map((path) => relative(workspace, path)),
    absentModules: baseline.absentModules.map((path) => relative(workspace, path)),
  });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    writeFileSync(`${file}.draft`, content);
  } catch (error) {
    // Another host's last command has just removed the folder.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return openCommand(workspace, baseline);
    throw error;
  }
  renameSync(`${file}.draft`, file);
  return { ...baseline, file, pid: process.pid };
}

export function closeCommand(workspace: string, { file }: OpenCommand): void {
  rmSync(file, { force: true });
  const folder = join(workspace, storeFolder);
  // With the sticky bit it is a placeholder that a confined server still needs.
  if ((look(folder)?.mode ?? 0) & 0o1000) return;
  try {
    rmdirSync(folder);
  } catch {
    // It holds a store, or another command's record.
  }
}

export function openCommandsIn(workspace: string): OpenCommand[] {
  const folder = join(workspace, storeFolder);
  if (!look(folder)?.isDirectory()) return [];
  return (unlessUnreadable(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const pid = recordName.exec(name)?.[1];
    const file = join(folder, name);
    if (pid === undefined || !look(file)?.isFile()) return [];
    const absolute = (path: string): string => resolve(workspace, path);
    const command = unlessUnreadable((): OpenCommand => {
      const { startedAt, known, absent, absentModules = [] }: Baseline = JSON.parse(readFileSync(file, "utf8"));
      return {
        file,
        pid: Number(pid),
        startedAt,
        known: known.map(absolute),
        absent: absent.map(absolute),
        absentModules: absentModules.map(absolute),
      };
    });
    return command ?? [];
  });
}

export function hasLostItsHost({ pid }: OpenCommand): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
