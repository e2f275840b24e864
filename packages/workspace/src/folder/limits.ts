// A workspace may be a whole home folder. It is refused before git lists all of it, and before anything is copied.
import { join } from "node:path";
import { ReinsError } from "@reins/core";
import { entriesOf } from "../disk.ts";
import { isAbsence, systemCodeOf } from "../errors.ts";
import type { GitContext } from "../git.ts";
import { exclusionTest, joinPath, problemWithPath, relativePath } from "../paths.ts";
import type { FolderRules } from "../types.ts";
import { matchIgnorePatterns } from "./ignored.ts";
import { folderOf, type Location } from "./location.ts";

const defaultMaxFiles = 200_000;
const defaultMaxBytes = 2 * 1024 ** 3;

/** How many names are read between two questions to git about which are ignored. */
const namesPerRound = 50_000;

function tooLarge(location: Location, limit: number, unit: string): ReinsError {
  const amount = `${limit.toLocaleString("en")} ${unit}`;
  return new ReinsError("FOLDER_TOO_LARGE", `A snapshot of ${folderOf(location)} would take in more than ${amount}.`, {
    hint: "Work in a smaller folder, list what need not be recorded in a .gitignore file, or turn snapshots off.",
  });
}

/** `sizes` are those of the files that a snapshot is about to store. */
export function refusePastLimits(location: Location, rules: FolderRules, sizes: number[]): void {
  const { maxFiles = defaultMaxFiles, maxBytes = defaultMaxBytes } = rules;
  if (sizes.length > maxFiles) throw tooLarge(location, maxFiles, "files");
  if (sizes.reduce((sum, size) => sum + size, 0) > maxBytes) throw tooLarge(location, maxBytes, "bytes");
}

function readableEntries(folder: string): ReturnType<typeof entriesOf> {
  try {
    return entriesOf(folder);
  } catch (error) {
    if (isAbsence(error) || systemCodeOf(error) === "EACCES") return [];
    throw error;
  }
}

/** Counts a folder's files, and stops at the limit. Git cannot do that: it prints nothing until it has seen them all. */
export async function refuseTooManyFiles(location: Location, rules: FolderRules, context: GitContext): Promise<void> {
  const { top, prefix } = location;
  const { maxFiles = defaultMaxFiles } = rules;
  const isExcluded = exclusionTest(rules);

  async function notIgnored(paths: string[]): Promise<string[]> {
    const ignored = new Set(await matchIgnorePatterns(context, paths));
    return paths.filter((path) => !ignored.has(path));
  }

  let waiting = [prefix];
  let counted = 0;
  // Asking about files is slow, so it waits until they could pass the limit.
  let unchecked: string[] = [];
  while (waiting.length > 0) {
    const found: string[] = [];
    let names = 0;
    while (waiting.length > 0 && names < namesPerRound) {
      const folder = waiting.pop() ?? "";
      for (const { name, isFolder } of readableEntries(join(top, folder))) {
        const path = joinPath(folder, name);
        names++;
        if (!isFolder) unchecked.push(path);
        else if (!problemWithPath(name) && !isExcluded(relativePath(prefix, path), true)) found.push(path);
      }
    }
    if (counted + unchecked.length > maxFiles) {
      counted += (await notIgnored(unchecked)).filter((path) => !isExcluded(relativePath(prefix, path))).length;
      unchecked = [];
    }
    if (counted > maxFiles) throw tooLarge(location, maxFiles, "files");
    waiting = waiting.concat(await notIgnored(found));
  }
}
