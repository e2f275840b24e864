// Reads the user's repository, with commands that run nothing and write nothing.
import { realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { ReinsError } from "@reins/core";
import { isOid } from "./changes.ts";
import { textOrEmpty } from "./disk.ts";
import { failureOf, type GitContext, gitLine, gitRecords, tryGit } from "./git.ts";

export interface Repository {
  top: string;
  /** The place of the folder that was asked about. */
  prefix: string;
  /** Holds HEAD and the index. */
  gitFolder: string;
  /** Holds objects and refs. It differs from `gitFolder` in a linked worktree. */
  commonFolder: string;
  /** The user's configuration, by key in lower case. */
  settings: Map<string, string>;
  context: GitContext;
}

/** Lets git read the user's own configuration. */
function asUser(cwd: string, timeLimitMs?: number): GitContext {
  const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM } = process.env;
  const env = { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM };
  return { cwd, timeLimitMs, env: { ...env, GIT_TRACE2: "0", GIT_TRACE2_EVENT: "0", GIT_TRACE2_PERF: "0" } };
}

async function readSettings(context: GitContext): Promise<Map<string, string>> {
  const settings = new Map<string, string>();
  for (const record of await gitRecords(context, ["config", "--list", "-z"])) {
    const end = record.indexOf("\n");
    if (end < 0) settings.set(record, "true");
    else settings.set(record.slice(0, end), record.slice(end + 1));
  }
  return settings;
}

async function topOf(folder: string, timeLimitMs?: number): Promise<string | undefined> {
  const args = ["rev-parse", "--show-toplevel"];
  const result = await tryGit(asUser(folder, timeLimitMs), args);
  if (result.exitCode === 0) return result.stdout.toString().slice(0, -1);
  if (/not a git repository|must be run in a work tree|invalid gitfile/.test(result.stderr)) return undefined;
  if (!result.stderr.includes("safe.directory")) throw failureOf(args, result);
  throw new ReinsError("GIT_FAILED", `The git repository of ${folder} belongs to another user.`, {
    hint: "If you trust it, run `git status` there, and add the safe.directory setting that it prints.",
  });
}

/** A project inside an ignored folder, as under a home folder that is kept in git, is no part of that repository. */
async function isDisowned(context: GitContext, prefix: string): Promise<boolean> {
  if (prefix === "") return false;
  const { exitCode } = await tryGit(context, ["check-ignore", "-q", "--no-index", `./${prefix}`]);
  if (exitCode !== 0) return false;
  return (await gitRecords(context, ["ls-files", "-z", "--", `:(literal)${prefix}`])).length === 0;
}

/** `folder` is a real path, and is not in a worktree's copy. */
export async function findRepository(folder: string, timeLimitMs?: number): Promise<Repository | undefined> {
  const top = await topOf(folder, timeLimitMs);
  if (top === undefined) return undefined;
  const prefix = relative(top, folder);
  if (prefix.split("/")[0] === "..") return undefined;

  const context = asUser(top, timeLimitMs);
  const [gitFolder, commonFolder, settings, disowned] = await Promise.all([
    gitLine(context, ["rev-parse", "--absolute-git-dir"]),
    gitLine(context, ["rev-parse", "--git-common-dir"]),
    readSettings(context),
    isDisowned(context, prefix),
  ]);
  if (disowned) return undefined;
  return { top, prefix, gitFolder, commonFolder: realpathSync(resolve(top, commonFolder)), settings, context };
}

/** The user's own ignore or attributes file, which holds for all their repositories. */
export function personalFile({ top, settings }: Repository, kind: "ignore" | "attributes"): string {
  const home = process.env.HOME ?? "/dev/null";
  const configured = settings.get(kind === "ignore" ? "core.excludesfile" : "core.attributesfile");
  if (configured === undefined) return join(process.env.XDG_CONFIG_HOME || join(home, ".config"), "git", kind);
  return configured.startsWith("~/") ? join(home, configured.slice(2)) : resolve(top, configured);
}

/** The ignore patterns that are in no .gitignore file, weakest first. */
export async function ignorePatterns(repository: Repository): Promise<string> {
  const personal = await textOrEmpty(personalFile(repository, "ignore"));
  const local = await textOrEmpty(join(repository.commonFolder, "info/exclude"));
  return `${personal}\n${local}\n`;
}

/** Files that are tracked although a pattern ignores them. Their paths start at the top. */
export function trackedIgnored(context: GitContext): Promise<string[]> {
  return gitRecords(context, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
}

export async function findCommit({ context }: Repository, name: string): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(context, ["rev-parse", "-q", "--verify", `${name}^{commit}`]);
  return exitCode === 0 ? stdout.toString().trim() : undefined;
}

/** The branch that is checked out, as `refs/heads/NAME`. Nothing if HEAD is detached. */
export async function currentRef({ context }: Repository): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(context, ["symbolic-ref", "-q", "HEAD"]);
  return exitCode === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
}

export function objectsFolderOf({ commonFolder }: Repository): string {
  return join(commonFolder, "objects");
}

export async function requireCommit(repository: Repository | undefined, commit: string): Promise<Repository> {
  if (repository && isOid(commit) && (await findCommit(repository, commit))) return repository;
  throw new ReinsError("COMMIT_MISSING", `The run began at commit ${commit}, which is not here.`, {
    hint: repository
      ? `Fetch it, for example with \`git fetch origin ${commit}\`, and try again.`
      : "Go to a clone of the repository in which the run began, and try again.",
  });
}

/** Those of these settings that the user has. */
export function settingsAmong({ settings }: Repository, keys: string[]): Record<string, string> {
  return Object.fromEntries([...settings].filter(([key]) => keys.includes(key)));
}
