// The folders that a run worked in, each with its calls' parts in the changes.
import { type Manifest, ReinsError } from "@reins/core";
import {
  type AfterCall,
  type Entry,
  type FileBody,
  keys,
  nameOf,
  pathOf,
  stepsOf,
  type WorktreeBase,
} from "@reins/engine";
import { listPaths } from "../workspace/content.ts";
import type { FileHistory, FolderHistory } from "../workspace/history.ts";

/** What one call changed. */
export interface Part extends Pick<AfterCall, "worktree" | "call" | "changes" | "certain" | "leftOut" | "failure"> {
  /** The position of its record in the journal, by which undo and apply remember it. */
  position: number;
  path: string;
}

export interface RunFolder {
  /** The worktree's key. The user's workspace has none. */
  key?: string;
  /** As `--from` names it. */
  path: string;
  history: FolderHistory;
  parts: Part[];
  /** For a worktree within others: what they had changed when it was copied from them. */
  inherited: Part[];
  /** How the outermost of those, or else this worktree, began. */
  origin?: WorktreeBase;
}

/** In the order of the steps and their passes. `records` are those that `files` was read from. */
export function foldersOf(files: FileHistory, records: Entry<FileBody>[], manifest: Manifest): RunFolder[] {
  const begun = new Map<string | undefined, number>();
  for (const { body, position } of records) {
    if (body.kind === "base") begun.set(body.worktree, position);
  }

  const folders = new Map<string | undefined, RunFolder>();
  for (const [key, history] of files) {
    const parts = history.finished.map((entry) => ({ ...entry.body, ...placeOf(entry) }));
    const parent = key
      ? keysAbove(key)
          .map((above) => folders.get(above))
          .findLast(Boolean)
      : undefined;
    const copied = parent?.parts.filter(({ position }) => position < (begun.get(key) ?? 0)) ?? [];
    folders.set(key, {
      key,
      path: key ? pathOf(key) : ".",
      history,
      parts,
      inherited: [...(parent?.inherited ?? []), ...copied],
      origin: parent?.origin ?? history.base,
    });
  }
  return ofLatestTries([...folders.values()]).sort(inStepOrder(manifest));
}

export function placeOf({ key, position }: Entry): Pick<Part, "path" | "position"> {
  return { path: pathOf(key) || ".", position };
}

/** Outermost first, from the run's own key. */
function keysAbove(key: string): string[] {
  const names = key.split("/");
  return names.map((_name, depth) => names.slice(0, depth).join("/"));
}

/** A step that is tried again from nothing gets new worktrees, under `@try[n]`. Its earlier ones were given up. */
function ofLatestTries(folders: RunFolder[]): RunFolder[] {
  function triesIn(key = ""): [step: string, number][] {
    const names = key.split("/");
    return names.map((_name, depth) => {
      const next = names[depth + 1] ?? "";
      const number = next.startsWith(keys.try.prefix) ? Number.parseInt(next.slice(keys.try.prefix.length), 10) : 0;
      return [names.slice(0, depth + 1).join("/"), number];
    });
  }

  const latest = new Map<string, number>();
  for (const [step, number] of folders.flatMap(({ key }) => triesIn(key))) {
    latest.set(step, Math.max(number, latest.get(step) ?? 0));
  }
  return folders.filter(({ key }) => triesIn(key).every(([step, number]) => number === latest.get(step)));
}

/** Passes and steps that run at once begin in any order, and a branch's number must not depend on that. */
function inStepOrder(manifest: Manifest): (one: RunFolder, other: RunFolder) => number {
  const stepNames = [...stepsOf(manifest)].map(({ step }) => nameOf(step.id));
  function ranksOf({ key }: RunFolder): number[] {
    const names = key ? key.split("/").filter((name) => !name.startsWith("@")) : [];
    return names.map((name) => (name.startsWith("[") ? Number.parseInt(name.slice(1), 10) : stepNames.indexOf(name)));
  }

  return (one, other) => {
    const left = ranksOf(one);
    const right = ranksOf(other);
    const depth = left.findIndex((rank, at) => rank !== right[at]);
    if (depth === -1) return left.length - right.length;
    return (left[depth] ?? 0) - (right[depth] ?? -1);
  };
}

/** The folder that `from` names, with what it inherited among its own parts. Without `from`, all of them as they are. */
export function selectFolders(folders: RunFolder[], from: string | undefined): RunFolder[] {
  if (from === undefined) return folders;
  const folder = folders.find(({ path }) => path === from);
  if (folder) return [withInherited(folder)];
  const paths = folders.map(({ path }) => path);
  throw new ReinsError("INVALID_INPUT", `The run has no worktree at ${JSON.stringify(from)}.`, {
    hint: paths.length > 0 ? `Choose one of ${listPaths(paths)}.` : "Leave out `from`.",
  });
}

export function withInherited(folder: RunFolder): RunFolder {
  return { ...folder, parts: [...folder.inherited, ...folder.parts], inherited: [] };
}

export function hasChanges({ changes }: Part): boolean {
  return changes.length > 0;
}
