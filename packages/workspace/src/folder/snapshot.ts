// Git finds what may have changed, and this code chooses what is stored. `git add` would run a nested repository's
// filters, skip its files, and let a .gitignore overrule the protected paths.
import { existsSync, type Stats } from "node:fs";
import { join } from "node:path";
import { hasCode } from "@reins/core";
import { contentOf, stampOf, statOf } from "../disk.ts";
import { failureOf, type GitContext, git, gitLine, gitRecords, tryGit, wasStopped, withEnv } from "../git.ts";
import {
  exclusionTest,
  isUnder,
  joinPath,
  joinRecords,
  problemWithPath,
  relativePath,
  splitRecords,
} from "../paths.ts";
import { importBlobs, registerWriter, withScratch } from "../store/objects.ts";
import { checkStartTime, copyIndex, forgetState, type ScanState, saveState } from "../store/scan-state.ts";
import { removeFromIndex, subtreeOf } from "../store/trees.ts";
import type { FolderRules, Snapshot } from "../types.ts";
import { inspector, unreadable } from "./inspect.ts";
import { refusePastLimits, refuseTooManyFiles } from "./limits.ts";
import { folderOf, type Location, onFiles } from "./location.ts";

/** From this many files on, one pack is much faster to write than a file for each object. */
const packThreshold = 200;
const attempts = 5;

/** What to do to the index. Paths start at the top. */
interface Update {
  store: Map<string, Stats>;
  remove: string[];
  leftOut: Snapshot["leftOut"];
}

function pathspecOf({ prefix }: Location): string[] {
  return prefix === "" ? [] : ["--", `:(literal)${prefix}`];
}

/** Files that the index lacks and no pattern ignores. A folder is listed if it is a repository, or cannot be read. */
async function listUntracked(context: GitContext, pathspec: string[] = []): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--exclude-standard", ...pathspec];
  const result = await tryGit(context, args);
  if (result.exitCode !== 0) throw failureOf(args, result);
  const closed = [...result.stderr.matchAll(/could not open directory '(.+)': Permission denied/g)];
  const paths = [...splitRecords(result.stdout), ...closed.map((match) => match[1] ?? "")];
  return paths.map((path) => (path.endsWith("/") ? path.slice(0, -1) : path));
}

async function planUpdate(
  location: Location,
  rules: FolderRules,
  context: GitContext,
  alsoCheck: Promise<string[]>,
): Promise<Update> {
  const { top, prefix } = location;
  const [changed, untracked, tracked] = await Promise.all([
    gitRecords(context, ["diff-files", "-z", "--name-only", "--ignore-submodules=dirty", ...pathspecOf(location)]),
    listUntracked(context, pathspecOf(location)),
    alsoCheck,
  ]);
  const indexed = new Set(changed);
  const inspect = inspector(top, rules.maxFileBytes);
  const isExcluded = exclusionTest(rules);
  const update: Update = { store: new Map(), remove: [], leftOut: [] };

  function leaveOut(path: string, reason: string, stats?: Stats): void {
    update.leftOut.push({ path: relativePath(prefix, path).toWellFormed(), reason, stamp: stampOf(stats) });
  }

  /** Git does not enter a nested repository until the index has a file in it. */
  async function listNested(path: string): Promise<string[]> {
    const folder = join(top, path);
    const problem = problemWithPath(path);
    if (problem || !existsSync(`${folder}/.`)) {
      leaveOut(path, problem ?? unreadable, statOf(folder));
      return [];
    }
    if (!existsSync(join(folder, ".git"))) return [];
    const nested = withEnv(context, { GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(location.stateFolder, "no-index") });
    return (await listUntracked({ ...nested, cwd: folder })).map((name) => joinPath(path, name));
  }

  const candidates = new Set([...changed, ...untracked, ...tracked]);
  for (const path of candidates) {
    if (!isUnder(prefix, path)) continue;
    const found = inspect(path);
    if (isExcluded(relativePath(prefix, path), found.kind === "folder")) continue;
    if (found.kind === "file") update.store.set(path, found.stats);
    else if (found.kind === "unusable") leaveOut(path, found.reason, found.stats);
    else if (indexed.has(path)) update.remove.push(path);
    if (found.kind === "folder") for (const inner of await listNested(path)) candidates.add(inner);
  }
  return update;
}

function* contentsOf(top: string, files: Map<string, Stats>): Generator<Uint8Array> {
  for (const [path, stats] of files) {
    try {
      yield contentOf(join(top, path), stats);
    } catch {
      // This only saves time. Git reads each file again, and deals with one that has gone.
    }
  }
}

async function applyUpdate({ store, top }: Location, context: GitContext, update: Update): Promise<void> {
  await removeFromIndex(context, update.remove);
  if (update.store.size === 0) return;
  if (update.store.size >= packThreshold) await importBlobs(store, contentsOf(top, update.store));
  // Git's index is a sorted array, so entries in any other order are slow to insert.
  const paths = [...update.store.keys()].sort();
  await git(context, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], joinRecords(paths));
}

async function currentTracked(location: Location, known?: ScanState["tracked"]): Promise<ScanState["tracked"]> {
  const stamp = location.trackedStamp();
  if (known?.stamp === stamp) return known;
  const paths = await location.trackedIgnored();
  return { stamp, paths, absent: paths };
}

async function scan(location: Location, rules: FolderRules, index: string): Promise<Snapshot> {
  const { top, prefix, stateFolder } = location;
  const checkedAt = checkStartTime();
  const context = await onFiles(location, index);
  const state = await copyIndex(stateFolder, index);
  if (!state) await refuseTooManyFiles(location, rules, context);
  const tracking = currentTracked(location, state?.tracked);
  const alsoCheck = tracking.then(({ absent }) => absent);
  const update = await planUpdate(location, rules, context, alsoCheck);
  const sizes = Array.from(update.store.values(), ({ size }) => size);
  refusePastLimits(location, rules, sizes);

  let trees = state && { topTree: state.topTree, tree: state.tree };
  if (!trees || update.store.size > 0 || update.remove.length > 0) {
    await applyUpdate(location, context, update);
    const topTree = await gitLine(context, ["write-tree"]);
    trees = { topTree, tree: await subtreeOf(context, topTree, prefix) };
  }

  const tracked = await tracking;
  const gone = new Set([...tracked.absent, ...update.remove]);
  const absent = tracked.paths.filter((path) => gone.has(path) && !update.store.has(path));
  await saveState(stateFolder, index, { top, ...trees, checkedAt, tracked: { ...tracked, absent } });
  return { tree: trees.tree, leftOut: update.leftOut };
}

async function scanWithRetries(location: Location, rules: FolderRules): Promise<Snapshot> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await withScratch(location.store, (folder) => scan(location, rules, join(folder, "index")));
    } catch (error) {
      // Git gives up when a file vanishes or shrinks as it reads it.
      const mayPass = hasCode(error, "GIT_FAILED") && !wasStopped(error) && existsSync(folderOf(location));
      if (!mayPass || attempt === attempts) throw error;
      // A power cut can damage the index. It is only a cache.
      if (/index file|bad signature|invalid object/.test(String(error))) await forgetState(location.stateFolder);
    }
  }
}

/** The latest scan of each folder in this process. Taking turns saves several first scans from all storing everything. */
const latestScans = new Map<string, Promise<Snapshot>>();

export async function snapshot(location: Location, rules: FolderRules): Promise<Snapshot> {
  const { store, stateFolder } = location;
  registerWriter(store);
  const start = () => scanWithRetries(location, rules);
  const scanning = latestScans.get(stateFolder)?.then(start, start) ?? start();
  latestScans.set(stateFolder, scanning);
  try {
    return await scanning;
  } finally {
    if (latestScans.get(stateFolder) === scanning) latestScans.delete(stateFolder);
  }
}
