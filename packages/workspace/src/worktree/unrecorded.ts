// Finds the work in a copy that snapshots leave out by design, so that `apply` can name it.
import { join, relative } from "node:path";
import { stampOf, statOf, walk } from "../disk.ts";
import { type Location, onFiles } from "../folder/location.ts";
import { gitRecords } from "../git.ts";
import { exclusionTest, isUnder, parentsOf, relativePath } from "../paths.ts";
import { withScratch } from "../store/objects.ts";
import { copyIndex } from "../store/scan-state.ts";
import type { FolderRules, LeftOut } from "../types.ts";
import { isPlaceholder } from "./git-state.ts";
import { type Manifest, pathsOf } from "./home.ts";

export async function unrecordedIn(
  home: string,
  location: Location,
  manifest: Manifest,
  rules: FolderRules,
): Promise<LeftOut[]> {
  const { root, layers } = pathsOf(home);
  const { prefix } = location;
  const [ignored, others] = await listUnstored(location);
  const copied = new Map(manifest.copiedIgnored);
  const borrowed = manifest.borrowed.map(({ target }) => relative(root, target));
  // Git also lists a folder that holds nothing but what the copy began with.
  const firstFolders = new Set([...borrowed, ...[...borrowed, ...copied.keys()].flatMap(parentsOf)]);

  function isWritten(entry: string): boolean {
    const path = entry.replace(/\/$/, "");
    const stats = statOf(join(root, path));
    if (!stats || isPlaceholder(stats)) return false;
    if (stats.isDirectory()) return !firstFolders.has(path) && holdsFiles(join(root, path));
    return stampOf(stats) !== copied.get(path);
  }

  const isExcluded = exclusionTest(rules);
  const isProtected = (entry: string) => isExcluded(entry.replace(/\/$/, ""), entry.endsWith("/"));
  const inWorkspace = (entries: string[]) =>
    entries.filter((entry) => isUnder(prefix, entry)).flatMap((entry) => relativePath(prefix, entry) || []);

  const changed = inWorkspace([
    ...borrowed.filter((folder) => holdsFiles(join(layers, folder))).map((folder) => `${folder}/`),
    ...[...copied.keys()].filter((path) => !statOf(join(root, path))),
    ...ignored.filter(isWritten),
  ]);
  const paths = new Set([...changed, ...inWorkspace(others.filter(isWritten)).filter(isProtected)]);
  const outermost = [...paths].filter((path) => !parentsOf(path.slice(0, -1)).some((above) => paths.has(`${above}/`)));
  return outermost.map((path) => ({ path, reason: isProtected(path) ? "it is protected" : "it is ignored" }));
}

/** What the latest snapshot lacks: the ignored entries, and the other files. Paths start at the top. */
function listUnstored(location: Location): Promise<[ignored: string[], others: string[]]> {
  return withScratch(location.store, async (folder) => {
    const index = join(folder, "index");
    await copyIndex(location.stateFolder, index);
    const context = await onFiles(location, index);
    const others = ["ls-files", "-z", "--others", "--exclude-standard"];
    const ignored = [...others, "--ignored", "--directory"];
    return Promise.all([gitRecords(context, ignored), gitRecords(context, others)]);
  });
}

function holdsFiles(folder: string): boolean {
  if (!statOf(folder)?.isDirectory()) return false;
  let holds = false;
  walk(folder, (_path, isFolder) => {
    holds ||= !isFolder;
    return !holds;
  });
  return holds;
}
