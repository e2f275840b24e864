import { join } from "node:path";
import { refuseMalformed } from "../changes.ts";
import { git, gitLine, withEnv } from "../git.ts";
import { joinPath, parentsOf, splitRecords } from "../paths.ts";
import type { FileChange, FileStat } from "../types.ts";
import { contentMissing, inStore, missingObjects, registerWriter, withScratch } from "./objects.ts";
import { addToIndex, entryOf } from "./trees.ts";

/** The paths of one tree, in which nothing can be both a file and a folder. */
function treeShape() {
  const files = new Set<string>();
  const folders = new Set<string>();
  return {
    fits: (path: string) => !folders.has(path) && !parentsOf(path).some((parent) => files.has(parent)),
    add(path: string) {
      files.add(path);
      for (const parent of parentsOf(path)) folders.add(parent);
    },
  };
}

function newRound() {
  return { changes: new Map<string, FileChange>(), before: treeShape(), after: treeShape() };
}

/** Splits a list into parts that are each the difference between two trees. A squashed list is usually one part. */
function roundsOf(changes: FileChange[]): FileChange[][] {
  let round = newRound();
  const rounds = [round];
  for (const change of changes) {
    const { path, before, after } = change;
    const collides = (before && !round.before.fits(path)) || (after && !round.after.fits(path));
    if (collides || round.changes.has(path)) {
      round = newRound();
      rounds.push(round);
    }
    round.changes.set(path, change);
    if (before) round.before.add(path);
    if (after) round.after.add(path);
  }
  return rounds.map((each) => [...each.changes.values()]);
}

function treeOf(store: string, changes: FileChange[], side: "before" | "after"): Promise<string> {
  const entries = changes.flatMap((change) => (change[side] ? [entryOf(change.path, change[side])] : []));
  return withScratch(store, async (folder) => {
    const context = withEnv(inStore(store), { GIT_INDEX_FILE: join(folder, "index") });
    await addToIndex(context, entries);
    return gitLine(context, ["write-tree"]);
  });
}

/** `git apply` refuses a rename to or from a path that also changes between a file and a folder. */
function renameOption(changes: FileChange[]): string {
  const paths = new Set(changes.map(({ path }) => path));
  const changesKind = changes.some(({ path }) => parentsOf(path).some((parent) => paths.has(parent)));
  return changesKind ? "--no-renames" : "--find-renames";
}

async function diff(store: string, changes: FileChange[], format: string[]): Promise<Buffer> {
  if (changes.length === 0) return Buffer.alloc(0);
  refuseMalformed(changes);
  const oidsOf = ({ before, after }: FileChange) => [before?.oid, after?.oid].filter((oid) => oid !== undefined);
  const missing = new Set(await missingObjects(inStore(store), changes.flatMap(oidsOf)));
  const lacking = changes.filter((change) => oidsOf(change).some((oid) => missing.has(oid)));
  if (lacking.length > 0) throw contentMissing(lacking.map(({ path }) => path));

  registerWriter(store);
  const parts: Buffer[] = [];
  for (const round of roundsOf(changes)) {
    const trees = await Promise.all([treeOf(store, round, "before"), treeOf(store, round, "after")]);
    parts.push(await git(inStore(store), ["diff-tree", "-r", renameOption(round), ...format, ...trees]));
  }
  return Buffer.concat(parts);
}

export function patch(store: string, changes: FileChange[], prefix = ""): Promise<Uint8Array> {
  const moved = changes.map((change) => ({ ...change, path: joinPath(prefix, change.path) }));
  return diff(store, moved, ["--patch", "--binary"]);
}

export async function stat(store: string, changes: FileChange[]): Promise<FileStat[]> {
  const records = splitRecords(await diff(store, changes, ["--numstat", "-z"])).values();
  const stats: FileStat[] = [];
  for (const record of records) {
    const [added, removed, ...name] = record.split("\t");
    const binary = added === "-";
    const counts = { added: binary ? 0 : Number(added), removed: binary ? 0 : Number(removed), binary };
    const path = name.join("\t");
    if (path !== "") {
      stats.push({ path, ...counts });
      continue;
    }
    // The two paths of a rename follow as records of their own.
    const from = records.next().value ?? "";
    stats.push({ path: records.next().value ?? "", from, ...counts });
  }
  return stats;
}
