// The one place that starts git. It inherits no variable, and runs no hook, monitor or transport.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, ReinsError } from "@reins/core";
import { diskFull, systemCodeOf } from "./errors.ts";
import { splitRecords } from "./paths.ts";

/** Where and how git runs. */
export interface GitContext {
  cwd: string;
  /** A variable set to `undefined` is removed. */
  env?: Record<string, string | undefined>;
  config?: Record<string, string>;
  /** How long one command may take. Ten minutes by default. */
  timeLimitMs?: number;
}

export interface GitResult {
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

type Input = string | Uint8Array | Iterable<Uint8Array>;

const oldestVersion = { major: 2, minor: 32 };
const defaultTimeLimitMs = 10 * 60_000;
const stopped = "it was stopped";

const fixedEnv = {
  LC_ALL: "C",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_FLUSH: "0",
  // A partial clone would otherwise fetch what it lacks, with a program that its configuration names.
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "none",
};

const fixedConfig = {
  "core.hooksPath": "/dev/null",
  // Empty means off in every version. An old git would run a program named "false".
  "core.fsmonitor": "",
  "core.protectNTFS": "false",
};

/** Leaves out the folders in which a workspace could supply its own `git`. */
function searchPath(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const trusted = folders.filter((folder) => isAbsolute(folder) && !folder.includes("node_modules"));
  // An empty PATH would mean the current folder.
  return trusted.join(delimiter) || "/nonexistent";
}

function unavailable(message: string): ReinsError {
  return new ReinsError("GIT_UNAVAILABLE", message, {
    hint: `Install git ${oldestVersion.major}.${oldestVersion.minor} or later, and put it on the PATH.`,
  });
}

/** Runs git, whatever its exit code. */
export function tryGit(context: GitContext, args: string[], input: Input = ""): Promise<GitResult> {
  const settings = Object.entries({ ...fixedConfig, ...context.config });
  const options = settings.flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  return new Promise((resolve, reject) => {
    const child = spawn("git", [...options, ...args], {
      cwd: context.cwd,
      env: { PATH: searchPath(), ...fixedEnv, ...context.env },
    });
    // Git waits for ever if a file that it reads, such as .gitignore, is a pipe.
    const timer = setTimeout(() => child.kill("SIGKILL"), context.timeLimitMs ?? defaultTimeLimitMs).unref();
    child.on("error", (error) => {
      clearTimeout(timer);
      if (systemCodeOf(error) !== "ENOENT") reject(error);
      else if (existsSync(context.cwd)) reject(unavailable("Snapshots and worktrees need git, which was not found."));
      else reject(Object.assign(new Error(`${context.cwd} does not exist.`), { code: "ENOENT" }));
    });
    if (child.pid === undefined) return;

    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.on("data", (chunk) => stderr.push(chunk));
    child.on("close", (exitCode) => {
      clearTimeout(timer);
      resolve({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() });
    });
    const chunks = typeof input === "string" || input instanceof Uint8Array ? [input] : input;
    // If git stops reading, its exit code says why.
    pipeline(chunks, child.stdin).catch(() => {});
  });
}

export function failureOf(args: string[], { exitCode, stderr }: GitResult): ReinsError {
  const detail = stderr.trim().slice(-1000) || (exitCode === null ? stopped : `exit code ${exitCode}`);
  if (/No space left|quota exceeded|Out of diskspace/i.test(stderr)) return diskFull(detail);
  return new ReinsError("GIT_FAILED", `git ${args[0]} failed: ${detail}`, {
    hint: "Check that the disk has room and that this user may use the files named, then try again.",
  });
}

/** Whether git passed its time limit, or was killed. */
export function wasStopped(error: unknown): boolean {
  return messageOf(error).endsWith(stopped);
}

export async function git(context: GitContext, args: string[], input?: Input): Promise<Buffer> {
  const result = await tryGit(context, args, input);
  if (result.exitCode !== 0) throw failureOf(args, result);
  return result.stdout;
}

/** For a command that prints one line. */
export async function gitLine(context: GitContext, args: string[], input?: Input): Promise<string> {
  return (await git(context, args, input)).toString().replace(/\n$/, "");
}

/** For a command with `-z`. */
export async function gitRecords(context: GitContext, args: string[], input?: Input): Promise<string[]> {
  return splitRecords(await git(context, args, input));
}

export function withEnv(context: GitContext, env: GitContext["env"]): GitContext {
  return { ...context, env: { ...context.env, ...env } };
}

export async function requireGit(): Promise<void> {
  const { stdout } = await tryGit({ cwd: "/" }, ["version"]);
  const found = /(\d+)\.(\d+)/.exec(stdout.toString());
  if (!found) throw unavailable("Snapshots and worktrees need git, which does not start.");
  const major = Number(found[1]);
  const minor = Number(found[2]);
  if (major > oldestVersion.major || (major === oldestVersion.major && minor >= oldestVersion.minor)) return;
  throw unavailable(`git ${found[0]} is too old for snapshots and worktrees.`);
}
