// Makes a branch's commits in a scratch repository that writes to the user's objects. It has the user's settings for
// line endings, and no definition of any filter, so git converts files as `git add` would and runs nothing.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ReinsError } from "@reins/core";
import { changeOf, finalVersions, refuseMalformed } from "../changes.ts";
import { textOrEmpty } from "../disk.ts";
import { listFirstFew } from "../errors.ts";
import { write } from "../folder/write.ts";
import { type GitContext, git, gitLine, gitRecords } from "../git.ts";
import { joinPath, joinRecords, parentsOf } from "../paths.ts";
import { objectsFolderOf, personalFile, type Repository, requireCommit, settingsAmong } from "../repository.ts";
import { inStore, makeGitFolder, readObjects, withAlternateObjects, withScratch } from "../store/objects.ts";
import { removeFromIndex, submoduleMode } from "../store/trees.ts";
import type { Branch, BranchRequest, FileChange, LeftOut } from "../types.ts";

const copiedSettings = [
  "user.name",
  "user.email",
  "core.autocrlf",
  "core.eol",
  "core.filemode",
  "core.sharedrepository",
];
const anyFile = { isExcluded: () => false, maxFileBytes: Number.POSITIVE_INFINITY };

interface Scratch {
  store: string;
  repository: Repository;
  /** Its `cwd` is the work tree. */
  context: GitContext;
  submodules: Set<string>;
}

async function makeScratch(store: string, repository: Repository, folder: string, commit?: string): Promise<Scratch> {
  const gitFolder = join(folder, "git");
  const files = join(folder, "files");
  await mkdir(files);
  const attributes = await textOrEmpty(join(repository.commonFolder, "info/attributes"));
  await makeGitFolder(gitFolder, { "info/attributes": attributes });
  const context = {
    cwd: files,
    env: { GIT_DIR: gitFolder, GIT_WORK_TREE: files, GIT_OBJECT_DIRECTORY: objectsFolderOf(repository) },
    config: {
      "user.name": "Reins",
      "user.email": "reins@localhost",
      "core.safecrlf": "false",
      "core.attributesFile": personalFile(repository, "attributes"),
      ...settingsAmong(repository, copiedSettings),
    },
  };
  await git(context, ["read-tree", commit ?? "--empty"]);
  const entries = await gitRecords(context, ["ls-files", "-z", "--stage"]);
  const links = entries.filter((entry) => entry.startsWith(submoduleMode));
  const submodules = new Set(links.map((entry) => entry.slice(entry.indexOf("\t") + 1)));
  return { store, repository, context, submodules };
}

async function filtersOf(context: GitContext, paths: string[]): Promise<Map<string, string>> {
  const records = await gitRecords(context, ["check-attr", "-z", "--stdin", "filter"], joinRecords(paths));
  const filters = new Map<string, string>();
  for (let at = 0; at < records.length; at += 3) {
    const [path = "", , filter = ""] = records.slice(at, at + 3);
    if (!["unspecified", "unset", "set"].includes(filter)) filters.set(path, filter);
  }
  return filters;
}

/** Adds the changes to the index, and gives those that cannot be committed. */
async function stage({ store, repository, context, submodules }: Scratch, changes: FileChange[]): Promise<LeftOut[]> {
  const isSubmodule = (folder: string) => submodules.has(folder);
  const isRepository = (folder: string) => isSubmodule(folder) || existsSync(join(repository.top, folder, ".git"));
  const leftOut: LeftOut[] = [];
  const deleted: string[] = [];
  const written: FileChange[] = [];
  for (const [path, version] of finalVersions(changes)) {
    // The commit may hold a file of a folder that has since become a repository, and can then drop it.
    const nested = parentsOf(path).find(version ? isRepository : isSubmodule);
    if (nested) leftOut.push({ path, reason: `it belongs to the repository ${nested}` });
    else if (version) written.push(changeOf(path, undefined, version));
    else deleted.push(path);
  }

  await removeFromIndex(context, deleted);
  await rm(context.cwd, { recursive: true });
  await mkdir(context.cwd);
  await write({ store, root: context.cwd }, anyFile, written);

  const regular = written.filter(({ after }) => after?.mode !== "120000").map(({ path }) => path);
  const filters = await filtersOf(context, regular);
  for (const [path, filter] of filters) leftOut.push({ path, reason: `it needs the git filter ${filter}` });
  const paths = written.map(({ path }) => path).filter((path) => !filters.has(path));
  await git(context, ["update-index", "--add", "--replace", "-z", "--stdin"], joinRecords(paths.sort()));
  return leftOut;
}

/** A file in Git LFS differs from its pointer in the commit although nobody has changed it. */
async function unchangedInLfs({ store, repository }: Scratch, changes: FileChange[]): Promise<Set<string>> {
  const context = withAlternateObjects(inStore(store), objectsFolderOf(repository));
  const candidates = changes.filter(({ before }) => before && before.size < 1024);
  const oids = candidates.flatMap(({ before, after }) => [before?.oid ?? "", after?.oid ?? ""]);
  const contents = await readObjects(context, oids);
  const unchanged = candidates.filter(({ before, after }) => {
    const pointer = contents.get(before?.oid ?? "");
    const content = contents.get(after?.oid ?? "");
    if (!pointer || !content) return false;
    return Buffer.from(pointer).includes(`oid sha256:${createHash("sha256").update(content).digest("hex")}`);
  });
  return new Set(unchanged.map(({ path }) => path));
}

/** Stages the user's uncommitted work, and gives what they should be told is not in it. */
async function stageOrigin(scratch: Scratch, changes: FileChange[]): Promise<LeftOut[]> {
  // The commit already names its submodules, whose files are in an origin only so that a copy can be rebuilt.
  const own = changes.filter(({ path }) => !parentsOf(path).some((parent) => scratch.submodules.has(parent)));
  const leftOut = await stage(scratch, own);
  const paths = new Set(leftOut.map(({ path }) => path));
  const skipped = own.filter(({ path }) => paths.has(path));
  const unchanged = await unchangedInLfs(scratch, skipped);
  return leftOut.filter(({ path }) => !unchanged.has(path));
}

function commitTree({ context }: Scratch, tree: string, parent: string | undefined, message: string): Promise<string> {
  return gitLine(context, ["commit-tree", ...(parent ? ["-p", parent] : []), tree], `${message.trimEnd()}\n`);
}

export async function makeCommits(store: string, repository: Repository, request: BranchRequest): Promise<Branch> {
  const { name, origin } = request;
  const changes = request.changes.map((change) => ({ ...change, path: joinPath(origin.prefix, change.path) }));
  refuseMalformed([...origin.changes, ...changes]);
  if (origin.commit) await requireCommit(repository, origin.commit);

  return withScratch(store, async (folder) => {
    const scratch = await makeScratch(store, repository, folder, origin.commit);
    const writeTree = () => gitLine(scratch.context, ["write-tree", "--missing-ok"]);
    const baseTree = await writeTree();
    const leftOut = await stageOrigin(scratch, origin.changes);
    const startTree = await writeTree();

    const refused = await stage(scratch, changes);
    if (refused.length > 0) {
      const named = listFirstFew(refused.map(({ path, reason }) => `${path} (${reason})`));
      throw new ReinsError("INVALID_INPUT", `The branch ${name} cannot hold ${named}.`, {
        hint: "Apply the run to your files instead of a branch, and commit them yourself.",
      });
    }

    let parent = origin.commit;
    if (startTree !== baseTree) {
      parent = await commitTree(scratch, startTree, parent, "Uncommitted work before the run");
    }
    return { name, commit: await commitTree(scratch, await writeTree(), parent, request.message), leftOut };
  });
}
