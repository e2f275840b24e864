// Compares the files as they are now with the changes that are wanted. Nothing here writes to the folder.
import { join } from "node:path";
import { changeOf, isSame } from "../changes.ts";
import { obstacleFinder, statOf, walk } from "../disk.ts";
import { exclusionTest, joinPath, parentsOf, problemWithPath } from "../paths.ts";
import { inStore, missingObjects, writeObjects } from "../store/objects.ts";
import { mergeChange } from "../store/three-way.ts";
import type { FileChange, FileVersion, FolderRules, LeftOut, Merge, StoredFile } from "../types.ts";
import { ignoredAmong } from "./ignored.ts";
import { inspector, readVersion } from "./inspect.ts";
import { folderOf, type Location } from "./location.ts";

export interface CurrentFile {
  version?: FileVersion;
  content?: Buffer;
  /** Why the path can be neither read nor written. */
  problem?: string;
}

export function readCurrent(root: string, rules: FolderRules, paths: string[]): Map<string, CurrentFile> {
  const inspect = inspector(root, rules.maxFileBytes);
  const isExcluded = exclusionTest(rules);

  function read(path: string): CurrentFile {
    const problem = problemWithPath(path);
    if (problem) return { problem };
    if (isExcluded(path)) return { problem: "it is protected" };
    const found = inspect(path);
    if (found.kind === "unusable") return { problem: found.reason };
    if (found.kind === "special") return { problem: "it is not a regular file" };
    if (found.kind === "file") return readVersion(join(root, path), found.stats) ?? {};
    return {};
  }
  return new Map([...new Set(paths)].map((path) => [path, read(path)]));
}

/** Reads the files, and stores those that are not ignored. */
async function storeCurrent(location: Location, rules: FolderRules, paths: string[]) {
  const files = readCurrent(folderOf(location), rules, paths);
  const existing = [...files.keys()].filter((path) => files.get(path)?.version);
  const ignored = await ignoredAmong(location, existing);
  const contents = [...files].flatMap(([path, { content }]) => (content && !ignored.has(path) ? [content] : []));
  await writeObjects(location.store, contents);
  return { files, ignored };
}

export async function versions(location: Location, rules: FolderRules, paths: string[]): Promise<StoredFile[]> {
  const { files, ignored } = await storeCurrent(location, rules, paths);
  return paths.map((path) => {
    const { version, problem } = files.get(path) ?? {};
    if (problem) return { path, leftOut: problem };
    if (ignored.has(path)) return { path, leftOut: "it is ignored" };
    return version ? { path, version } : { path };
  });
}

/** The files that cannot be made, because a link, a file or a folder that stays is in their way. */
export function blockedAmong(root: string, changes: FileChange[]): LeftOut[] {
  const obstacleAbove = obstacleFinder(root);
  const deleted = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const written = new Set(changes.filter(({ after }) => after).map(({ path }) => path));

  function reasonFor(path: string): string | undefined {
    const file = parentsOf(path).find((parent) => written.has(parent));
    if (file) return `${file} is to be a file, not a folder`;

    const obstacle = obstacleAbove(path);
    if (obstacle !== undefined) {
      const stats = statOf(join(root, obstacle));
      if (!stats || deleted.has(obstacle)) return undefined;
      return `${obstacle} is a ${stats.isSymbolicLink() ? "link" : "file"}, not a folder`;
    }

    if (!statOf(join(root, path))?.isDirectory()) return undefined;
    let holdsMore = false;
    walk(join(root, path), (inner, isFolder) => {
      holdsMore ||= !isFolder && !deleted.has(joinPath(path, inner));
      return !holdsMore;
    });
    return holdsMore ? "a folder is there now" : undefined;
  }

  return [...written].flatMap((path) => {
    const reason = reasonFor(path);
    return reason ? [{ path, reason }] : [];
  });
}

export async function merge(location: Location, rules: FolderRules, wanted: FileChange[]): Promise<Merge> {
  const { store } = location;
  const paths = wanted.map(({ path }) => path);
  const { files, ignored } = await storeCurrent(location, rules, paths);
  const conflicts = new Map<string, string>();
  const merged = new Map<string, FileVersion | undefined>();

  for (const [path, { version, problem }] of files) {
    if (problem) conflicts.set(path, problem);
    else merged.set(path, version);
  }

  // A list that ends with what is on disk has been made already, although its first steps would conflict.
  const endsAsOnDisk = new Map(wanted.map(({ path, after }) => [path, isSame(after, files.get(path)?.version)]));
  const seen = new Set<string>();
  for (const change of wanted) {
    const { path } = change;
    if (conflicts.has(path) || endsAsOnDisk.get(path)) continue;
    const current = merged.get(path);
    if (ignored.has(path) && !seen.has(path) && !isSame(current, change.before)) {
      conflicts.set(path, "an ignored file with other content is there");
      continue;
    }
    seen.add(path);
    const outcome = await mergeChange(store, current, change);
    if ("conflict" in outcome) conflicts.set(path, outcome.conflict);
    else merged.set(path, outcome.version);
  }

  const changes = [...merged]
    .map(([path, version]) => changeOf(path, files.get(path)?.version, version))
    .filter(({ path, before, after }) => !conflicts.has(path) && !isSame(before, after));
  const replacedIgnored = changes.flatMap(({ path }) => (ignored.has(path) ? (files.get(path)?.content ?? []) : []));
  await writeObjects(store, replacedIgnored);

  const needed = changes.flatMap(({ after }) => after?.oid ?? []);
  const missing = new Set(await missingObjects(inStore(store), needed));
  for (const { path, after } of changes) {
    if (after && missing.has(after.oid)) conflicts.set(path, "the snapshots lack its content");
  }
  for (const { path, reason } of blockedAmong(folderOf(location), changes)) conflicts.set(path, reason);

  return {
    changes: changes.filter(({ path }) => !conflicts.has(path)),
    conflicts: [...conflicts].map(([path, reason]) => ({ path, reason })),
  };
}
