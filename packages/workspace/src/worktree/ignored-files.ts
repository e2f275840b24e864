// Builds need what git ignores. A copy borrows the ignored folders, and gets its own copies of the small ignored files.
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { contentOf, obstacleFinder, stampOf, statOf } from "../disk.ts";
import { matchIgnorePatterns } from "../folder/ignored.ts";
import { inspector } from "../folder/inspect.ts";
import { type GitContext, gitRecords, withEnv } from "../git.ts";
import { exclusionTest, parentsOf, problemWithPath } from "../paths.ts";
import type { BorrowedFolder, LeftOut } from "../types.ts";
import type { Stamps } from "./home.ts";
import type { Source } from "./source.ts";

const maxIgnoredFileBytes = 1 << 20;
const maxIgnoredFiles = 1000;

/** `inCopy` runs git on the copy's files, with an index that lists them. */
export async function bringIgnored(
  { location, rules }: Source,
  inCopy: GitContext,
): Promise<{ borrowed: BorrowedFolder[]; copied: Stamps; leftOut: LeftOut[] }> {
  const { top } = location;
  const root = inCopy.cwd;
  const inSource = { ...withEnv(inCopy, { GIT_WORK_TREE: top }), cwd: top };
  const listIgnored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const isExcluded = exclusionTest(rules);
  const obstacleAbove = obstacleFinder(root);

  const candidates = (await gitRecords(inSource, listIgnored)).filter((entry) => {
    const path = entry.replace(/\/$/, "");
    if (problemWithPath(path) || isExcluded(path, entry !== path)) return false;
    return !statOf(join(root, obstacleAbove(path) ?? path));
  });
  // Git also lists a folder that merely holds nothing else. New files there must not vanish into a borrowed folder.
  const entries = await matchIgnorePatterns(inCopy, candidates);

  const inspect = inspector(top, Math.min(maxIgnoredFileBytes, rules.maxFileBytes));
  const folders = new Set<string>();
  const leftOut: LeftOut[] = [];
  const copied: Stamps = [];
  for (const entry of entries) {
    const path = entry.replace(/\/$/, "");
    if (parentsOf(path).some((parent) => folders.has(parent))) continue;
    const found = inspect(path);
    const target = join(root, path);
    if (found.kind === "folder") {
      mkdirSync(target, { recursive: true });
      folders.add(path);
    } else if (found.kind === "unusable") {
      leftOut.push({ path, reason: `it is ignored, and ${found.reason}` });
    } else if (found.kind === "file" && copied.length === maxIgnoredFiles) {
      leftOut.push({ path, reason: `it is ignored, and only ${maxIgnoredFiles} such files are copied` });
    } else if (found.kind === "file") {
      mkdirSync(dirname(target), { recursive: true });
      if (found.stats.isSymbolicLink()) symlinkSync(contentOf(join(top, path), found.stats), target);
      else copyFileSync(join(top, path), target);
      copied.push([path, stampOf(statOf(target))]);
    }
  }
  const borrowed = [...folders].map((path) => ({ source: join(top, path), target: join(root, path) }));
  return { borrowed, copied, leftOut };
}
