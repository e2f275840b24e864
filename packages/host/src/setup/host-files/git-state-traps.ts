// Git's data must be writable for a commit to work. Two things that a command can leave there would later act with
// the user's rights: a symbolic link that git writes through, and an unfinished operation that names a program.
import { join } from "node:path";
import { gitDataFolders, readRegularFile } from "@reins/sandbox-kit";
import { tryStat } from "../try-read.ts";
import { tryReadFolder } from "./read.ts";

/** Folders of content-addressed files. They are large, and git only ever adds to them by renaming. */
const objectFolder = /\/(objects\/[\da-f]{2}|lfs\/objects\/[\da-f]{2})$/;

/** The files that `--continue` obeys, each with the content that would make it run a program or leave the tree. */
const instructionFiles: Record<string, RegExp> = {
  "rebase-merge/git-rebase-todo": /^[ \t]*(exec|x)\s/m,
  "rebase-merge/strategy": /^(?!(ort|recursive|resolve|octopus|ours|subtree)\n?$)./s,
  "rebase-apply/apply-opt": /unsafe|directory/,
  "sequencer/opts": /strategy(?!-option)/i,
};

/** The symbolic links among the files that git writes. `visit` is called with each folder before it is read. */
export function linksInGitData(gitFolder: string, visit?: (folder: string) => void): string[] {
  const links: string[] = [];
  const pending = [gitFolder];
  for (const folder of pending) {
    visit?.(folder);
    for (const { name, isFolder, isLink } of tryReadFolder(folder)) {
      const path = join(folder, name);
      const isData = folder !== gitFolder || name === "info" || gitDataFolders.includes(name);
      if (isLink) links.push(path);
      else if (isFolder && isData && !objectFolder.test(path)) pending.push(path);
    }
  }
  return links;
}

/** The files of an unfinished rebase, `git am` or cherry-pick that would run a program when it is continued. */
export function unsafeInstructions(gitFolder: string, isRecent: (path: string) => boolean): string[] {
  return Object.entries(instructionFiles).flatMap(([name, unsafe]) => {
    const path = join(gitFolder, name);
    if (!isRecent(path)) return [];
    const content = readRegularFile(path);
    const isUnread = content.length < (tryStat(path)?.size ?? 0);
    return isUnread || unsafe.test(content.toString()) ? [path] : [];
  });
}
