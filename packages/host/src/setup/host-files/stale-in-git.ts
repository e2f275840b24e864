import { dirname, join, relative, resolve } from "node:path";
import { contains, isText, printable, readPlainly } from "@reins/sandbox-kit";
import { gitFolderOf } from "../git-folder.ts";
import { configNames, otherConfigNames } from "../project-names.ts";
import { tryStat } from "../try-read.ts";
import { textOf } from "./file-cache.ts";
import type { Swept } from "./quarantine.ts";

/** Enough for a command that commits in a loop, without a command line too long to start. */
const mostCommits = 100;

/** A repository before a command. */
export interface GitState {
  top: string;
  gitFolder: string;
  /** Stays the same when the repository is moved. */
  identity: string;
  index: string;
  reflogBytes: number;
  /** For a linked worktree, the log of its branch, which outlives the worktree. */
  branch?: { common: string; reflog: string; reflogBytes: number };
}

export interface GitNotes {
  /** For the model. */
  notes: string[];
  /** For the operator. */
  warnings: string[];
}

/** Runs a script in the command's sandbox, since the repository is the agent's to write. Gives its output. */
type RunConfined = (argv: string[]) => Promise<string>;

/** Prints the host files that differ from git's, an empty line, and then those that the given commits changed. */
const comparison = `cd "$1" || exit; first=$2; last=$3; commits=$4; shift 4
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
    top: dirname(dotGit),
    gitFolder,
    identity: `${folder?.ino}:${folder?.birthtimeMs}`,
    index: `${index?.ino}:${index?.ctimeMs}`,
    reflogBytes: tryStat(join(gitFolder, "logs/HEAD"))?.size ?? 0,
    branch: branchOf(gitFolder),
  };
}

function branchOf(gitFolder: string): GitState["branch"] {
  const common = resolve(gitFolder, textOf(join(gitFolder, "commondir")).trim());
  if (common === gitFolder) return undefined;
  const name = /^ref: (.+)/.exec(textOf(join(gitFolder, "HEAD")))?.[1];
  if (name === undefined) return undefined;
  const reflog = join(common, "logs", name);
  return { common, reflog, reflogBytes: tryStat(reflog)?.size ?? 0 };
}

/** The earlier states, following a repository that was moved, and one for each new repository that lost a file. */
export function statesToCheck(earlier: GitState[], { dotGits, renamed }: Swept): GitState[] {
  const states = new Map(earlier.map((state) => [state.top, state]));
  for (const dotGit of dotGits.filter(isText)) {
    if (states.has(dirname(dotGit))) continue;
    const now = gitStateOf(dotGit);
    const moved = earlier.find(({ identity, top }) => identity === now.identity && !tryStat(join(top, ".git")));
    if (moved) {
      states.delete(moved.top);
      states.set(now.top, { ...moved, top: now.top, gitFolder: now.gitFolder });
    } else if (renamed.some(({ path }) => contains(now.top, path))) {
      states.set(now.top, { ...now, index: "unchecked" });
    }
  }
  return [...states.values()];
}

/**
 * Git reports success when it switches branch and cannot write a read-only file. The file then looks modified, and
 * the next `git commit -a` would put the other branch's content on this one.
 */
export async function gitNotes(
  before: GitState,
  hostFiles: string[],
  workspace: string,
  run: RunConfined,
): Promise<GitNotes> {
  const { top } = before;
  const told: GitNotes = { notes: [], warnings: [] };
  const after = gitStateOf(join(top, ".git"));
  if (after.index === before.index && after.reflogBytes === before.reflogBytes) return told;
  const isRemoved = !tryStat(after.gitFolder);
  const branch = isRemoved ? before.branch : undefined;
  if (isRemoved && !branch) return told;
  const paths = hostFiles
    .filter((path) => path !== top && contains(top, path))
    .map((path) => relative(top, path))
    .filter((path) => !/(^|\/)(\.git|node_modules)(\/|$)/.test(path))
    .map((path) => `:(literal)${path}`);
  // A configuration that a checkout brought has been renamed, and git takes it for deleted.
  paths.push(...[...configNames, ...otherConfigNames].map((name) => `:(glob)**/${name}`));

  const reflog = readPlainly(branch?.reflog ?? join(after.gitFolder, "logs/HEAD"));
  const moves = movesIn(reflog.subarray((branch ?? before).reflogBytes).toString());
  const commits = moves
    .filter(({ action }) => action.startsWith("commit"))
    // An amended commit replaces the one before it, so it is compared with its parent.
    .map(({ from, to, action }) => `${action === "commit (amend)" ? `${to}~` : from}-${to}`);
  const range = [moves[0]?.from ?? "", moves.at(-1)?.to ?? "", commits.slice(-mostCommits).join(" ")];
  const folder = branch?.common ?? top;
  const lines = (await run(["/bin/sh", "-c", comparison, "sh", folder, ...range, ...new Set(paths)])).split("\n");

  const listOf = (names: string[]): string =>
    [...new Set(names.filter(Boolean))].map((name) => relative(workspace, join(top, name))).join(", ");
  const differing = isRemoved ? "" : listOf(lines.slice(0, lines.indexOf("")));
  const committed = listOf(lines.slice(lines.indexOf("")));
  if (differing) {
    told.notes.push(
      `These host files differ from what git has checked out, and no command can change them: ${differing}. ` +
        "Keep them out of your commits: name the files that you mean, and use neither `git commit -a` nor " +
        "`git add -A`. Tell the person, who can update them with `git restore`.",
    );
  }
  if (committed) {
    told.notes.push(
      `This command committed a change to host files that you cannot have edited: ${committed}. It may undo what ` +
        "the branch had. Unless that was meant, take it back with `git reset HEAD~ -- FILE` and " +
        "`git commit --amend`. Tell the person either way.",
    );
    told.warnings.push(
      `An agent's commit took in a host file that was stale or renamed: ${printable(committed)}. ` +
        "It may undo what the branch had, so look at that commit before you push or merge it.",
    );
  }
  return told;
}

/** Each line of the reflog is one move of HEAD. */
function movesIn(reflog: string): { from: string; to: string; action: string }[] {
  const lines = reflog.matchAll(/^([\da-f]{40,64}) ([\da-f]{40,64}) [^\t\n]*\t?([^:\n]*)/gm);
  return Array.from(lines, ([, from = "", to = "", action = ""]) => ({ from, to, action }));
}
