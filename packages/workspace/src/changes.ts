import { ReinsError } from "@reins/core";
import { problemWithPath } from "./paths.ts";
import type { FileChange, FileVersion } from "./types.ts";

export function changeOf(path: string, before: FileVersion | undefined, after: FileVersion | undefined): FileChange {
  const change: FileChange = { path };
  if (before) change.before = before;
  if (after) change.after = after;
  return change;
}

/** The changes that take these back. */
export function invert(changes: FileChange[]): FileChange[] {
  return changes.map(({ path, before, after }) => changeOf(path, after, before)).reverse();
}

export function isSame(one: FileVersion | undefined, other: FileVersion | undefined): boolean {
  return one?.oid === other?.oid && one?.mode === other?.mode;
}

export function isFileMode(mode: string): mode is FileVersion["mode"] {
  return mode === "100644" || mode === "100755" || mode === "120000";
}

export function isOid(text: string): boolean {
  return /^[0-9a-f]{40}$/.test(text);
}

/** What each path holds once the changes are made. */
export function finalVersions(changes: FileChange[]): Map<string, FileVersion | undefined> {
  return new Map(changes.map(({ path, after }) => [path, after]));
}

/** Changes may come from an imported run, so nothing in them reaches git or the disk unchecked. */
export function refuseMalformed(changes: FileChange[]): void {
  for (const { path, before, after } of changes) {
    const isSound = [before, after].every((version) => !version || (isOid(version.oid) && isFileMode(version.mode)));
    const problem = isSound ? problemWithPath(path) : "its version is malformed";
    if (problem === undefined) continue;
    throw new ReinsError("INVALID_INPUT", `The change to ${JSON.stringify(path)} cannot be used: ${problem}.`, {
      hint: "The run's record is damaged. Export it again from where it ran.",
    });
  }
}
