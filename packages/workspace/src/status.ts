// Says where a folder stands in its repository, and runs nothing that the repository configures.

import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type GitContext, git, gitLine } from "./git.ts";
import {
  currentRef,
  findCommit,
  findRepository,
  ignorePatterns,
  objectsFolderOf,
  type Repository,
  settingsAmong,
} from "./repository.ts";

export interface GitStatus {
  /** Absent if HEAD is detached. */
  branch?: string;
  /** Absent before the first commit. */
  commit?: string;
  /** `code` is the two letters of `git status --short`. A path starts at the folder, and a new folder's ends in `/`. */
  changes: { code: string; path: string }[];
}

/** The settings that decide whether a file counts as changed. None of them names a program. */
const comparisonSettings = [
  "core.autocrlf",
  "core.eol",
  "core.filemode",
  "core.ignorecase",
  "core.precomposeunicode",
  "core.symlinks",
];

/** Gives nothing if the folder is in no repository. Each start of git is ended after `timeLimitMs`. */
export async function gitStatus(folder: string, timeLimitMs: number): Promise<GitStatus | undefined> {
  const repository = await findRepository(folder, timeLimitMs);
  if (!repository) return undefined;

  const [ref, commit] = await Promise.all([currentRef(repository), findCommit(repository, "HEAD")]);

  const gitFolder = await mkdtemp(join(tmpdir(), "reins-status-"));
  try {
    const context = await withoutOwnSettings(repository, gitFolder, commit);
    const changes = await changesIn(context, repository.prefix);
    return { branch: ref?.replace(/^refs\/heads\//, ""), commit, changes };
  } finally {
    await rm(gitFolder, { recursive: true, force: true });
  }
}

/**
 * `git status` runs the filters that a repository's configuration names. So git is given an empty folder as the
 * repository, with only the real one's files, index and objects.
 */
async function withoutOwnSettings(
  repository: Repository,
  gitFolder: string,
  commit: string | undefined,
): Promise<GitContext> {
  const { top, context } = repository;
  const format = await gitLine(context, ["rev-parse", "--show-object-format"]);
  await mkdir(join(gitFolder, "refs"));
  await mkdir(join(gitFolder, "info"));
  await writeFile(join(gitFolder, "HEAD"), `${commit ?? "ref: refs/heads/unborn"}\n`);
  await writeFile(join(gitFolder, "info/exclude"), await ignorePatterns(repository));
  await writeFile(
    join(gitFolder, "config"),
    `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`,
  );

  const env = {
    GIT_DIR: gitFolder,
    GIT_WORK_TREE: top,
    GIT_INDEX_FILE: join(repository.gitFolder, "index"),
    GIT_OBJECT_DIRECTORY: objectsFolderOf(repository),
  };
  return { cwd: top, env, config: settingsAmong(repository, comparisonSettings), timeLimitMs: context.timeLimitMs };
}

async function changesIn(context: GitContext, prefix: string): Promise<GitStatus["changes"]> {
  // To look into a submodule, git would start again there, with that repository's own configuration.
  const options = ["--porcelain", "-z", "--no-renames", "--ignore-submodules=all"];
  const output = await git(context, ["status", ...options, "--", `:(literal)${prefix || "."}`]);
  const records = output.toString().split("\0").filter(Boolean);
  const pathStart = prefix === "" ? 3 : 3 + `${prefix}/`.length;
  return records.map((record) => ({ code: record.slice(0, 2), path: record.slice(pathStart) || "./" }));
}
