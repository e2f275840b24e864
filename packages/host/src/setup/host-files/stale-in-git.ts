// Git reports success when it switches branch and cannot write a read-only host file. The stale file then looks
// modified, and the next `git commit -a` would put the other branch's content on this branch. This detects both cases.

import { dirname, join, relative } from "node:path";
import { contains, isText, printable, readRegularFile } from "@reins/sandbox-kit";
import { gitFolderOf } from "../git-folder.ts";
import { configNames, otherConfigNames } from "../project-names.ts";
import { tryStat } from "../try-read.ts";
import type { QuarantineResult } from "./quarantine.ts";
import { commonFolderOf, readText } from "./read.ts";

/** Enough for a command that commits in a loop, without a command line too long to start. */
const maxCommitsChecked = 100;

/** Enough of a repository's state to tell later whether a command has used git in it. */
export interface GitState {
  worktree: string;
  gitFolder: string;
  /** Stays the same when the repository is moved. */
  identity: string;
  /** Changes whenever git writes its index. */
  index: string;
  reflogBytes: number;
  /** For a linked worktree, the log of its branch, which outlives the worktree. */
  branch?: { common: string; reflog: string; reflogBytes: number };
}

export interface StaleFileReport {
  /** For the model. */
  notes: string[];
  /** For the operator. */
  warnings: string[];
}

/**
 * Runs a program in the command's sandbox and gives its output. Git must not run outside, as the agent can configure
 * it.
 */
type RunConfined = (argv: string[]) => Promise<string>;

/** Prints the host files that differ from git's, an empty line, and then those that the given commits changed. */
const comparisonScript = `cd "$1" || exit; first=$2; last=$3; commits=$4; shift 4
ask() { git --no-optional-locks -c core.quotePath=false "$@" 2>/dev/null; }
ask diff --name-only --no-renames -- "$@"
if [ -n "$first" ]; then
  ask diff-tree -r --name-only --diff-filter=D "$first" "$last" -- "$@" | while IFS= read -r file; do
    [ ! -e "$file" ] || printf '%s\\n' "$file"
  done
fi
echo
for commit in $commits; do ask diff-tree -r --name-only "\${commit%-*}" "\${commit#*-}" -- "$@"; done`;

export function gitStateOf(dotGit: string): GitState {
  const gitFolder = gitFolderOf(dotGit) ?? dotGit;
  const index = tryStat(join(gitFolder, "index"));
  const folder = tryStat(gitFolder);
  return {
    worktree: dirname(dotGit),
    gitFolder,
    identity: `${folder?.ino}:${folder?.birthtimeMs}`,
    index: `${index?.ino}:${index?.ctimeMs}`,
    reflogBytes: tryStat(join(gitFolder, "logs/HEAD"))?.size ?? 0,
    branch: branchOf(gitFolder),
  };
}

function branchOf(gitFolder: string): GitState["branch"] {
  const common = commonFolderOf(gitFolder);
  if (common === gitFolder) return undefined;
  const name = /^ref: (.+)/.exec(readText(join(gitFolder, "HEAD")))?.[1];
  if (name === undefined) return undefined;
  const reflog = join(common, "logs", name);
  return { common, reflog, reflogBytes: tryStat(reflog)?.size ?? 0 };
}

/**
 * The repositories to check after a command: those from before it, at their new location if they were moved, and each
 * new repository in which a file was quarantined.
 */
export function statesToCheck(earlier: GitState[], { dotGits, renamed }: QuarantineResult): GitState[] {
  const states = new Map(earlier.map((state) => [state.worktree, state]));
  for (const dotGit of dotGits.filter(isText)) {
    if (states.has(dirname(dotGit))) continue;
    const now = gitStateOf(dotGit);
    const moved = earlier.find(
      ({ identity, worktree }) => identity === now.identity && !tryStat(join(worktree, ".git")),
    );
    if (moved) {
      states.delete(moved.worktree);
      states.set(now.worktree, { ...moved, worktree: now.worktree, gitFolder: now.gitFolder });
    } else if (renamed.some(({ path }) => contains(now.worktree, path))) {
      states.set(now.worktree, { ...now, index: "unchecked" });
    }
  }
  return [...states.values()];
}

/** Reports the host files that a command left different from what git has checked out, and those that it committed. */
export async function checkStaleHostFiles(
  before: GitState,
  hostFiles: string[],
  workspace: string,
  run: RunConfined,
): Promise<StaleFileReport> {
  const { worktree } = before;
  const report: StaleFileReport = { notes: [], warnings: [] };
  const after = gitStateOf(join(worktree, ".git"));
  if (after.index === before.index && after.reflogBytes === before.reflogBytes) return report;

  // If the command removed a linked worktree, its commits can still be found in the log of its branch.
  const isRemoved = !tryStat(after.gitFolder);
  const branch = isRemoved ? before.branch : undefined;
  if (isRemoved && !branch) return report;

  const pathspecs = hostFiles
    .filter((path) => path !== worktree && contains(worktree, path))
    .map((path) => relative(worktree, path))
    .filter((path) => !/(^|\/)(\.git|node_modules)(\/|$)/.test(path))
    .map((path) => `:(literal)${path}`);
  // A configuration that a checkout brought has been renamed, and git takes it for deleted.
  for (const name of [...configNames, ...otherConfigNames]) pathspecs.push(`:(glob)**/${name}`);

  const reflog = readRegularFile(branch?.reflog ?? join(after.gitFolder, "logs/HEAD"));
  const moves = movesIn(reflog.subarray((branch ?? before).reflogBytes).toString());
  const commits = moves
    .filter(({ action }) => action.startsWith("commit"))
    // An amended commit replaces the one before it, so it is compared with its parent.
    .map(({ from, to, action }) => `${action === "commit (amend)" ? `${to}~` : from}-${to}`);

  const folder = branch?.common ?? worktree;
  const firstHead = moves[0]?.from ?? "";
  const lastHead = moves.at(-1)?.to ?? "";
  const args = [folder, firstHead, lastHead, commits.slice(-maxCommitsChecked).join(" "), ...new Set(pathspecs)];
  const output = await run(["/bin/sh", "-c", comparisonScript, "sh", ...args]);
  const lines = output.split("\n");
  const separator = lines.indexOf("");

  const formatNames = (names: string[]): string =>
    [...new Set(names.filter(Boolean))].map((name) => relative(workspace, join(worktree, name))).join(", ");
  const differing = isRemoved ? "" : formatNames(lines.slice(0, separator));
  const committed = formatNames(lines.slice(separator));
  if (differing) {
    report.notes.push(
      `These host files differ from what git has checked out, and no command can change them: ${differing}. ` +
        "Keep them out of your commits: name the files that you mean, and use neither `git commit -a` nor " +
        "`git add -A`. Tell the person, who can update them with `git restore`.",
    );
  }
  if (committed) {
    report.notes.push(
      `This command committed a change to host files that you cannot have edited: ${committed}. It may undo what ` +
        "the branch had. Unless that was meant, take it back with `git reset HEAD~ -- FILE` and " +
        "`git commit --amend`. Tell the person either way.",
    );
    report.warnings.push(
      `An agent's commit took in a host file that was stale or renamed: ${printable(committed)}. ` +
        "It may undo what the branch had, so look at that commit before you push or merge it.",
    );
  }
  return report;
}

/** The commit at which a command began, if the command has changed the index or moved HEAD. */
export function startOfChanges(before: GitState): string | undefined {
  const after = gitStateOf(join(before.worktree, ".git"));
  if (after.index === before.index && after.reflogBytes === before.reflogBytes) return undefined;
  const reflog = readRegularFile(join(after.gitFolder, "logs/HEAD"));
  return movesIn(reflog.subarray(before.reflogBytes).toString())[0]?.from ?? "HEAD";
}

/** Each line of the reflog is one move of HEAD. */
function movesIn(reflog: string): { from: string; to: string; action: string }[] {
  const lines = reflog.matchAll(/^([\da-f]{40,64}) ([\da-f]{40,64}) [^\t\n]*\t?([^:\n]*)/gm);
  return Array.from(lines, ([, from = "", to = "", action = ""]) => ({ from, to, action }));
}
