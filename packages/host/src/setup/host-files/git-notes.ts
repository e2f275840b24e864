import { dirname, join, relative } from "node:path";
import { contains, readPlainly } from "@reins/sandbox-kit";
import { gitFolderOf } from "../git-folder.ts";
import { look } from "../look.ts";
import { configNames, otherConfigNames } from "../project-names.ts";

/** Enough for a command that commits in a loop, without a command line too long to start. */
const mostCommits = 100;

/** A repository before a command. */
export interface GitState {
  top: string;
  gitFolder: string;
  index: string;
  reflogBytes: number;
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
  const index = look(join(gitFolder, "index"));
  return {
    top: dirname(dotGit),
    gitFolder,
    index: `${index?.ino}:${index?.ctimeMs}`,
    reflogBytes: look(join(gitFolder, "logs/HEAD"))?.size ?? 0,
  };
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
): Promise<string[]> {
  const { top, gitFolder } = before;
  const after = gitStateOf(join(top, ".git"));
  if (after.index === before.index && after.reflogBytes === before.reflogBytes) return [];
  const paths = hostFiles
    .filter((path) => path !== top && contains(top, path))
    .map((path) => relative(top, path))
    .filter((path) => !/(^|\/)(\.git|node_modules)(\/|$)/.test(path))
    .map((path) => `:(literal)${path}`);
  // A configuration that a checkout brought has been renamed, and git takes it for deleted.
  paths.push(...[...configNames, ...otherConfigNames].map((name) => `:(glob)**/${name}`));

  const reflog = readPlainly(join(gitFolder, "logs/HEAD")).subarray(before.reflogBytes).toString();
  const moves = movesIn(reflog);
  const commits = moves
    .filter(({ action }) => action.startsWith("commit"))
    // An amended commit replaces the one before it, so it is compared with its parent.
    .map(({ from, to, action }) => `${action === "commit (amend)" ? `${to}~` : from}-${to}`);
  const range = [moves[0]?.from ?? "", moves.at(-1)?.to ?? "", commits.slice(-mostCommits).join(" ")];
  const lines = (await run(["/bin/sh", "-c", comparison, "sh", top, ...range, ...new Set(paths)])).split("\n");

  const listOf = (names: string[]): string =>
    [...new Set(names.filter(Boolean))].map((name) => relative(workspace, join(top, name))).join(", ");
  const differing = listOf(lines.slice(0, lines.indexOf("")));
  const committed = listOf(lines.slice(lines.indexOf("")));
  return [
    differing &&
      `These host files differ from what git has checked out, and no command can change them: ${differing}. ` +
        "Keep them out of your commits: name the files that you mean, and use neither `git commit -a` nor " +
        "`git add -A`. Tell the person, who can update them with `git restore`.",
    committed &&
      `This command committed a change to host files that you cannot have edited: ${committed}. It may undo what ` +
        "the branch had. Unless that was meant, take it back with `git reset HEAD~ -- FILE` and " +
        "`git commit --amend`. Tell the person either way.",
  ].filter(Boolean);
}

/** Each line of the reflog is one move of HEAD. */
function movesIn(reflog: string): { from: string; to: string; action: string }[] {
  const lines = reflog.matchAll(/^([\da-f]{40,64}) ([\da-f]{40,64}) [^\t\n]*\t?([^:\n]*)/gm);
  return Array.from(lines, ([, from = "", to = "", action = ""]) => ({ from, to, action }));
}
