import { ReinsError } from "@reins/core";
import { withFileErrorHints } from "../errors.ts";
import { git, gitLine, tryGit } from "../git.ts";
import { currentRef, findCommit, type Repository } from "../repository.ts";
import type { Branch, BranchRequest, ObjectStore } from "../types.ts";
import { findSourceRepository } from "../worktree/source.ts";
import { makeCommits } from "./commits.ts";

async function refuseBadName({ context }: Repository, name: string): Promise<void> {
  const isReserved = name === "HEAD" || name.startsWith("-") || name.includes("\0");
  if (!isReserved && (await tryGit(context, ["check-ref-format", `refs/heads/${name}`])).exitCode === 0) return;
  throw new ReinsError("INVALID_INPUT", `${JSON.stringify(name)} is not a valid name for a branch.`, {
    hint: "Use letters, digits, dashes and slashes, as in fix/login.",
  });
}

function nameTaken(message: string): ReinsError {
  return new ReinsError("INVALID_INPUT", message, { hint: "Choose another name, or delete that branch first." });
}

/** Git keeps a branch as a file, so `fix` and `fix/login` cannot both exist. */
async function refuseOverlap({ context }: Repository, names: string[]): Promise<void> {
  const existing = (await gitLine(context, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])).split("\n");
  for (const name of names) {
    if (names.indexOf(name) !== names.lastIndexOf(name)) throw nameTaken(`The branch ${name} is asked for twice.`);
    const other = [...existing, ...names].find((each) => each.startsWith(`${name}/`) || name.startsWith(`${each}/`));
    if (other) throw nameTaken(`The branch ${name} cannot be made beside the branch ${other}.`);
  }
}

/** Before the first commit, making the current branch would show all its files as deleted by the user. */
async function refuseUnborn(repository: Repository, names: string[]): Promise<void> {
  const ref = await currentRef(repository);
  const current = names.find((name) => ref === `refs/heads/${name}`);
  if (current && !(await findCommit(repository, "HEAD"))) throw nameTaken(`The branch ${current} is checked out.`);
}

async function haveSameFiles({ context }: Repository, one: string, other: string): Promise<boolean> {
  const trees = (await gitLine(context, ["rev-parse", `${one}^{tree}`, `${other}^{tree}`])).split("\n");
  return trees[0] === trees[1];
}

/** Makes all the branches or none, and touches neither the index nor the files. A branch with the same files is kept. */
export const createBranches = withFileErrorHints(
  async (objects: ObjectStore, source: string, requests: BranchRequest[]): Promise<Branch[]> => {
    const repository = await findSourceRepository(source);
    if (!repository) {
      throw new ReinsError("INVALID_INPUT", `${source} is not in a git repository, so it can have no branch.`, {
        hint: "Apply the run to your files instead of a branch.",
      });
    }
    const names = requests.map(({ name }) => name);
    for (const name of names) await refuseBadName(repository, name);
    await refuseOverlap(repository, names);
    await refuseUnborn(repository, names);

    const branches: Branch[] = [];
    const commands: string[] = [];
    for (const request of requests) {
      const branch = await makeCommits(objects.path, repository, request);
      const ref = `refs/heads/${branch.name}`;
      const existing = await findCommit(repository, ref);
      if (!existing) commands.push(`create ${ref} ${branch.commit}\n`);
      else if (await haveSameFiles(repository, existing, branch.commit)) branch.commit = existing;
      else throw nameTaken(`The branch ${branch.name} already exists.`);
      branches.push(branch);
    }
    // One transaction, which git abandons unless it reads the last line.
    await git(
      repository.context,
      ["update-ref", "-m", "reins apply", "--stdin"],
      `start\n${commands.join("")}commit\n`,
    );
    return branches;
  },
);
