// Gives a copy its own repository, which shares the user's objects and has none of their hooks, filters or remotes.

import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { cp, readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { obstacleFinder, statOf, textOrEmpty } from "../disk.ts";
import { git, gitRecords } from "../git.ts";
import { joinRecords, problemWithPath, quoted } from "../paths.ts";
import {
  currentRef,
  findCommit,
  ignorePatterns,
  objectsFolderOf,
  type Repository,
  settingsAmong,
} from "../repository.ts";
import { makeGitFolder } from "../store/objects.ts";
import { submoduleMode } from "../store/trees.ts";

const copiedSettings = ["user.name", "user.email", "core.autocrlf", "core.eol", "core.filemode", "core.ignorecase"];

export interface RepositoryCopy {
  root: string;
  commit: string | undefined;
  /** Whether the copy starts from the user's index, and not from the commit's. */
  copiesUserIndex: boolean;
  /** Whether a tracked file was kept out of the copy, so that git must not take it for deleted. */
  isWithheld(path: string): boolean;
}

/** The repository's object folder, and those that it borrows from in turn. */
export async function objectFoldersOf(repository: Repository): Promise<string[]> {
  const folders = new Set([realpathSync(objectsFolderOf(repository))]);
  for (const folder of folders) {
    for (const line of (await textOrEmpty(join(folder, "info/alternates"))).split("\n")) {
      const path = resolve(folder, line);
      if (existsSync(join(path, "pack"))) folders.add(realpathSync(path));
    }
  }
  return [...folders];
}

function configOf(repository: Repository): string {
  // Maintenance in the background would outlive the command that started it.
  const settings = { "gc.auto": "0", "maintenance.auto": "false", ...settingsAmong(repository, copiedSettings) };
  const sections = Object.entries(settings).map(([key, value]) => {
    const [section, name] = key.split(".");
    return `[${section}]\n\t${name} = ${quoted(value)}\n`;
  });
  return `[core]\n\trepositoryformatversion = 0\n\tbare = false\n${sections.join("")}`;
}

/** The user's branch, if it is at the commit. */
async function headOf(repository: Repository, commit: string | undefined): Promise<string> {
  const [ref, current] = await Promise.all([currentRef(repository), findCommit(repository, "HEAD")]);
  if (ref !== undefined && current === commit) return `ref: ${ref}\n`;
  return commit ? `${commit}\n` : "ref: refs/heads/unborn\n";
}

async function copyIndexFiles({ gitFolder }: Repository, target: string): Promise<void> {
  const names = (await readdir(gitFolder)).filter((name) => name === "index" || name.startsWith("sharedindex."));
  for (const name of names) {
    await cp(join(gitFolder, name), join(target, name), { preserveTimestamps: true, dereference: true });
  }
}

export async function copyRepository(repository: Repository, copy: RepositoryCopy): Promise<void> {
  const { root, commit } = copy;
  const gitFolder = join(root, ".git");
  const listRefs = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"];
  const [HEAD, refs] = await Promise.all([headOf(repository, commit), git(repository.context, listRefs)]);
  await makeGitFolder(gitFolder, {
    HEAD,
    config: configOf(repository),
    "objects/info/alternates": `${realpathSync(objectsFolderOf(repository))}\n`,
    "info/exclude": await ignorePatterns(repository),
    "info/attributes": await textOrEmpty(join(repository.commonFolder, "info/attributes")),
  });
  mkdirSync(join(gitFolder, "hooks"));
  await writeFile(join(gitFolder, "packed-refs"), refs);
  const shallow = await textOrEmpty(join(repository.commonFolder, "shallow"));
  if (shallow) await writeFile(join(gitFolder, "shallow"), shallow);

  // No agent has had this repository yet, so this is the one time that git may use it on the host.
  const context = { cwd: root, env: { GIT_DIR: gitFolder } };
  if (copy.copiesUserIndex) await copyIndexFiles(repository, gitFolder);
  else if (commit) await git(context, ["read-tree", commit]);

  const withheld: string[] = [];
  for (const record of await gitRecords(context, ["ls-files", "-z", "--stage"])) {
    const tab = record.indexOf("\t");
    const path = record.slice(tab + 1);
    const isMerged = record[tab - 1] === "0";
    if (record.startsWith(submoduleMode)) makeSubmoduleFolder(root, path);
    else if (isMerged && copy.isWithheld(path)) withheld.push(path);
  }
  if (withheld.length > 0) {
    await git(context, ["update-index", "--skip-worktree", "-z", "--stdin"], joinRecords(withheld));
  }
}

/** A submodule with no folder shows as deleted. */
function makeSubmoduleFolder(root: string, path: string): void {
  if (problemWithPath(path)) return;
  const obstacle = obstacleFinder(root)(`${path}/`);
  if (obstacle !== undefined && !statOf(join(root, obstacle))) mkdirSync(join(root, path), { recursive: true });
}
