// Finds the repository of a workspace that is a sub-folder, a linked worktree or a submodule, so that commands can
// commit there, and reports what git did to the files that lie outside the workspace.

import { basename, dirname, join, relative, resolve } from "node:path";
import { pathRules } from "@reins/authority";
import type { Confinement, ExecResult, OuterRepository } from "@reins/core";
import { ancestors, contains, printable, resolveLinks } from "@reins/sandbox-kit";
import { gitFolderOf, isRepositoryRoot } from "../git-folder.ts";
import { parseGitConfig } from "./git-config.ts";
import { commonFolderOf, readBytes, readText } from "./read.ts";
import { type GitState, type StaleFileReport, startOfChanges } from "./stale-in-git.ts";

/** Runs a program in the command's sandbox, read-only. Git never runs on the host in a repository that an agent writes. */
export type RunReadOnly = (argv: string[], repository: OuterRepository) => Promise<ExecResult>;

/** Gives a function that finds the repository as it is at each command. */
export function createRepositoryFinder(base: Confinement): (run: RunReadOnly) => Promise<OuterRepository | undefined> {
  const { protectedBy } = pathRules(base);
  const isPartOf = new Map<string, boolean>();

  return async (run) => {
    const repository = findOuterRepository(base);
    if (!repository) return undefined;
    const { root, gitFolder, commonFolder } = repository;
    if ([join(root, ".git"), gitFolder, commonFolder].some((path) => protectedBy(path, true))) return undefined;
    if (base.worktree || root === base.workspace) return repository;

    // A folder that the repository ignores has nothing to commit, so that repository stays read-only.
    if (!isPartOf.has(root)) {
      const { exitCode, stopped } = await run(["git", "check-ignore", "--quiet", "."], repository);
      if (!stopped) isPartOf.set(root, exitCode === 1);
    }
    return isPartOf.get(root) ? repository : undefined;
  };
}

function findOuterRepository({ workspace, worktree }: Confinement): OuterRepository | undefined {
  const root = [...ancestors(workspace, "/"), workspace]
    .filter((folder) => !worktree || contains(worktree.root, folder))
    .findLast(isRepositoryRoot);
  if (root === undefined) return undefined;

  const dotGit = join(root, ".git");
  const named = gitFolderOf(dotGit);
  if (named === undefined) return undefined;
  const gitFolder = resolveLinks(named);
  const commonFolder = resolveLinks(commonFolderOf(gitFolder));
  const repository = { root, gitFolder, commonFolder };
  if (contains(workspace, commonFolder) || (worktree && !contains(worktree.root, commonFolder))) return undefined;
  return belongsToRoot(repository) ? repository : undefined;
}

/** A `.git` file can name any repository of the user's, so the repository must name this working tree in return. */
function belongsToRoot({ root, gitFolder, commonFolder }: OuterRepository): boolean {
  const dotGit = join(root, ".git");
  const leadsTo = (path: string, named: string): boolean => resolveLinks(resolve(gitFolder, named)) === path;
  if (gitFolder !== commonFolder) {
    const isListed = gitFolder === join(commonFolder, "worktrees", basename(gitFolder));
    return isListed && leadsTo(root, dirname(readText(join(gitFolder, "gitdir")).trim()));
  }
  if (gitFolder === dotGit) return true;
  const { settings } = parseGitConfig(readBytes(join(gitFolder, "config")));
  return settings.some(({ key, value }) => key === "core.worktree" && leadsTo(root, value));
}

/** Prints the files outside the workspace that changed in git's index since a commit, and that differ on the disk. */
const listStaleFiles = `cd "$1" || exit
ask() { git --no-optional-locks -c core.quotePath=false "$@" 2>/dev/null; }
changed=$(ask diff --cached --name-only --no-renames "$2" -- "$3")
[ -z "$changed" ] || {
  printf '%s\\n' "$changed"
  ask ls-files --modified --others --exclude-standard -- "$3" | sort -u
} | sort | uniq -d | head -n 10`;

/** A command cannot write the repository's files outside the workspace, but it can change git's record of them. */
export async function checkOutsideFiles(
  { workspace, worktree }: Confinement,
  repository: OuterRepository,
  before: GitState,
  result: ExecResult,
  run: RunReadOnly,
): Promise<StaleFileReport> {
  const { root } = repository;
  const notes: string[] = [];
  if (/^(error|warning|fatal): .*Read-only file system/m.test(result.stderr)) {
    notes.push(
      "The workspace is a sub-folder of its repository, and git cannot change the files outside it. Limit the " +
        "command to the workspace, as in `git stash -- .` or `git restore .`.",
    );
  }
  const start = startOfChanges(before);
  if (start === undefined) return { notes, warnings: [] };

  const outside = `:(exclude,literal)${relative(root, workspace)}`;
  const { stdout } = await run(["/bin/sh", "-c", listStaleFiles, "sh", root, start, outside], repository);
  const names = stdout.split("\n").filter(Boolean);
  if (names.length === 0) return { notes, warnings: [] };

  const stale = names.map((name) => relative(workspace, join(root, name))).join(", ");
  notes.push(
    `Git now records other content for these files than they have, and they are outside the workspace: ${stale}. ` +
      "Keep them out of your commits, and tell the person.",
  );
  const warning =
    `After an agent's command, git records other content for files outside the workspace: ${printable(stale)}. ` +
    "Look at `git status` before you check out, reset or push.";
  // Nothing outside a worktree's workspace is ever applied.
  return { notes, warnings: worktree ? [] : [warning] };
}
