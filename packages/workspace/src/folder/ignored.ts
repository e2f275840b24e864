import { join } from "node:path";
import { failureOf, type GitContext, gitRecords, tryGit } from "../git.ts";
import { joinPath, joinRecords, relativePath, splitRecords } from "../paths.ts";
import { inStore, withScratch } from "../store/objects.ts";
import { readState } from "../store/scan-state.ts";
import { type Location, onFiles } from "./location.ts";

/** Those of the paths that an ignore pattern matches. None may lie beyond a link. */
export async function matchIgnorePatterns(context: GitContext, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const args = ["check-ignore", "--no-index", "-z", "--stdin"];
  // Without "./", a leading colon would have a meaning.
  const result = await tryGit(context, args, joinRecords(paths.map((path) => `./${path}`)));
  if (result.exitCode !== 0 && result.exitCode !== 1) throw failureOf(args, result);
  return splitRecords(result.stdout).map((path) => path.slice(2));
}

/** Those of these existing files that a snapshot would leave out as ignored. */
export async function ignoredAmong(location: Location, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const { store, prefix, stateFolder } = location;
  const fromTop = paths.map((path) => joinPath(prefix, path));
  const matched = await withScratch(store, async (folder) =>
    matchIgnorePatterns(await onFiles(location, join(folder, "index")), fromTop),
  );
  if (matched.length === 0) return new Set();

  const state = await readState(stateFolder);
  const stored = state ? await gitRecords(inStore(store), ["ls-tree", "-r", "-z", "--name-only", state.topTree]) : [];
  const kept = new Set([...stored, ...(await location.trackedIgnored())]);
  return new Set(matched.filter((path) => !kept.has(path)).map((path) => relativePath(prefix, path)));
}
