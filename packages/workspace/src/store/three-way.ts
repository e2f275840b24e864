import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { changeOf, isSame } from "../changes.ts";
import { tryGit } from "../git.ts";
import type { FileChange, FileVersion } from "../types.ts";
import { inStore, readObjects, versionOf, withScratch, writeObjects } from "./objects.ts";

type Side = FileVersion | undefined;
type Outcome = { version: Side } | { conflict: string };

/** Makes a change to a file that is now `current`, keeping what else has happened to it. The result is in the store. */
export async function mergeChange(store: string, current: Side, { before, after }: FileChange): Promise<Outcome> {
  if (isSame(current, before)) return { version: after };
  if (isSame(current, after) || isSame(before, after)) return { version: current };
  if (!current) return { conflict: "it has been deleted since" };
  if (!before) return { conflict: "a different file is there now" };
  if (!after) return { conflict: "it has been changed since" };
  if ([before, current, after].some(({ mode }) => mode === "120000")) return { conflict: "it has been changed since" };

  const mode = before.mode === after.mode ? current.mode : after.mode;
  if (current.oid === before.oid) return { version: { ...after, mode } };
  if (after.oid === before.oid || after.oid === current.oid) return { version: { ...current, mode } };

  const contents = await readObjects(inStore(store), [current.oid, before.oid, after.oid]);
  if (contents.size < 3) return { conflict: "it has been changed since, and the snapshots lack its earlier content" };
  const { exitCode, stdout, stderr } = await withScratch(store, async (folder) => {
    for (const [oid, content] of contents) await writeFile(join(folder, oid), content);
    return tryGit({ ...inStore(store), cwd: folder }, ["merge-file", "-p", current.oid, before.oid, after.oid]);
  });
  if (stderr.includes("binary")) return { conflict: "it is binary, and has been changed since" };
  if (exitCode !== 0) return { conflict: "the same lines have been changed since" };
  await writeObjects(store, [stdout]);
  return { version: versionOf(stdout, mode) };
}

export async function squash(store: string, changes: FileChange[]): Promise<FileChange[]> {
  const squashed = new Set<FileChange>();
  const latest = new Map<string, FileChange>();
  for (const change of changes) {
    const { path } = change;
    const earlier = latest.get(path);
    let { before } = change;
    if (earlier) {
      // Someone else's edit between the two is moved to the start, so that `after` stays what was really written.
      const start = await mergeChange(store, earlier.before, changeOf(path, earlier.after, change.before));
      if ("version" in start) {
        before = start.version;
        squashed.delete(earlier);
      }
    }
    const net = changeOf(path, before, change.after);
    squashed.add(net);
    latest.set(path, net);
  }
  const effective = [...squashed].filter(({ before, after }) => !isSame(before, after));
  return effective.sort((one, other) => Buffer.compare(Buffer.from(one.path), Buffer.from(other.path)));
}
