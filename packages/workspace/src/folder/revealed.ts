// A file that stops being ignored enters the snapshots as if it were new, although it may have been there all along.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { contentOf, statOf } from "../disk.ts";
import { withEnv } from "../git.ts";
import { joinPath, parentsOf, relativePath } from "../paths.ts";
import { inStore, readObjects, withScratch } from "../store/objects.ts";
import { readState } from "../store/scan-state.ts";
import type { FileChange } from "../types.ts";
import { matchIgnorePatterns } from "./ignored.ts";
import { type Location, onFiles } from "./location.ts";

const ignoreFile = ".gitignore";

export async function revealedAmong(location: Location, changes: FileChange[]): Promise<Map<string, string>> {
  const { store, prefix, stateFolder } = location;
  const fromTop = changes.map((change) => ({ ...change, path: joinPath(prefix, change.path) }));
  const ruleChanges = fromTop.filter(({ path }) => posix.basename(path) === ignoreFile);
  let added = fromTop.filter(({ before }) => !before).map(({ path }) => path);
  if (added.length > 0 && ruleChanges.length === 0) {
    // Under the same rules, only `git add --force` reveals a file.
    const forced = new Set((await readState(stateFolder))?.tracked.paths);
    added = added.filter((path) => forced.has(path));
  }
  if (added.length === 0) return new Map();

  const folders = [...new Set(added.flatMap(parentsOf))];
  const ignored = await withScratch(store, async (scratch) => {
    const root = join(scratch, "rules");
    await writeEarlierRules(location, root, ["", ...folders], ruleChanges);
    const context = withEnv(await onFiles(location, join(scratch, "index")), { GIT_WORK_TREE: root });
    const paths = [...folders.map((folder) => `${folder}/`), ...added];
    return new Set(await matchIgnorePatterns({ ...context, cwd: root }, paths));
  });

  const revealed = new Map<string, string>();
  for (const path of added.filter((each) => ignored.has(each))) {
    const own = relativePath(prefix, path);
    const folder = parentsOf(own).find((parent) => ignored.has(`${joinPath(prefix, parent)}/`));
    revealed.set(own, folder === undefined ? own : `${folder}/`);
  }
  return revealed;
}

/** Gives `root` the .gitignore files of these folders, as they were before the changes. Git reads none that is a link. */
async function writeEarlierRules(
  { store, top }: Location,
  root: string,
  folders: string[],
  changes: FileChange[],
): Promise<void> {
  const earlier = new Map(changes.map(({ path, before }) => [path, before?.mode === "120000" ? undefined : before]));
  const oids = [...earlier.values()].flatMap((version) => version?.oid ?? []);
  const contents = await readObjects(inStore(store), oids);

  function contentAt(path: string): Uint8Array | undefined {
    if (earlier.has(path)) return contents.get(earlier.get(path)?.oid ?? "");
    const stats = statOf(join(top, path));
    return stats?.isFile() ? contentOf(join(top, path), stats) : undefined;
  }

  mkdirSync(root);
  for (const path of folders.map((folder) => joinPath(folder, ignoreFile))) {
    const content = contentAt(path);
    if (!content) continue;
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}
