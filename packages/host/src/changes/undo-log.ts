// What undo and apply have done with a run's changes. It is about this machine's files, so it is not in the journal.

import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ReinsError, type StoredRun } from "@reins/core";
import { z } from "zod";
import type { CallChanges } from "../api/changes.ts";
import { replaceFile } from "../replace-file.ts";
import type { Settings } from "../setup/settings.ts";
import { undoFolder } from "../workspace/folders.ts";
import { changesSchema } from "../workspace/record-schema.ts";
import type { Part } from "./folders.ts";

const operationSchema = z.object({
  kind: z.enum(["apply", "undo", "redo"]),
  /** The positions of the parts that it put in or took out. */
  parts: z.array(z.int()),
  /** What it did to the workspace. Each `before` is what it replaced. */
  changes: changesSchema,
  /** Set until all the files are written. */
  unfinished: z.boolean().optional(),
});

const logSchema = z.object({
  /** Oldest first. */
  operations: z.array(operationSchema),
  branches: z.array(z.object({ name: z.string(), from: z.string() })),
  /** What the calls that a crash cut short had changed, as found before the first operation altered the files. */
  cutShort: z.array(z.object({ position: z.int(), changes: changesSchema })),
});

export type Operation = z.infer<typeof operationSchema>;
export type UndoLog = z.infer<typeof logSchema>;

/** The time tells the run from an earlier one that had its id. */
function logFile(settings: Settings, { id, createdAt }: StoredRun): string {
  return join(undoFolder(settings, id), `${createdAt}.json`);
}

export async function readUndoLog(settings: Settings, run: StoredRun): Promise<UndoLog> {
  const file = logFile(settings, run);
  try {
    return logSchema.parse(JSON.parse(await readFile(file, "utf8")));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return { operations: [], branches: [], cutShort: [] };
    throw new ReinsError("STORE_DAMAGED", `${file}, which says what of run ${run.id} is undone, cannot be read.`, {
      hint: "Restore it, or remove it. Without it, Reins forgets what was undone or applied, and cannot redo.",
      cause,
    });
  }
}

export async function writeUndoLog(settings: Settings, run: StoredRun, log: UndoLog): Promise<void> {
  const file = logFile(settings, run);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, JSON.stringify(log));
}

/** The objects that redo, or the undo of an apply, would need. */
export function objectsIn({ operations, cutShort }: UndoLog): string[] {
  const changes = [...operations, ...cutShort].flatMap((entry) => entry.changes);
  return changes.flatMap(({ before, after }) => [before?.oid, after?.oid].filter((oid) => oid !== undefined));
}

/** For each part's position, the latest of these operations that dealt with it. */
export function latestByPart(operations: Operation[]): Map<number, Operation> {
  return new Map(operations.flatMap((operation) => operation.parts.map((position) => [position, operation] as const)));
}

export function stateReader({ operations }: UndoLog): (part: Part) => CallChanges["state"] {
  const latest = latestByPart(operations);
  return ({ position, worktree }) => {
    const operation = latest.get(position);
    if (!operation) return worktree === undefined ? "in-workspace" : "unapplied";
    if (operation.unfinished) return "interrupted";
    return operation.kind === "undo" ? "undone" : "in-workspace";
  };
}

/** The top of the redo stack: the latest undo that no finished redo or apply has taken back. */
export function undoToRedo({ operations }: UndoLog): Operation | undefined {
  const latest = latestByPart(operations.filter(({ kind, unfinished }) => kind === "undo" || !unfinished));
  return operations.findLast(
    (operation) => operation.kind === "undo" && operation.parts.some((position) => latest.get(position) === operation),
  );
}
