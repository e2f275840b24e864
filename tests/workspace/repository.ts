import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { project } from "../support/cli.ts";
import { needs } from "../support/services.ts";

export const hasSandbox = needs("bubblewrap", spawnSync("bwrap", ["--ro-bind", "/", "/", "true"]).status === 0);

export const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" });
export const read = (folder, path) => readFileSync(join(folder, path), "utf8");

export const tool = (id, name, input, rest = {}) => ({ id, type: "tool", tool: name, input, ...rest });
export const shell = (id, command, rest) => tool(id, "shell", { command }, rest);
export const write = (id, path, content, rest) => tool(id, "write", { path, content }, rest);
export const gate = { id: "gate", type: "approval", prompt: "Go on?" };

function identify(folder) {
  git(folder, "config", "user.name", "Test");
  git(folder, "config", "user.email", "test@example.com");
  return folder;
}

/** A temporary repository with these files committed. */
export function repositoryWith(files) {
  const folder = project(files);
  git(folder, "init", "-q", "-b", "main");
  git(identify(folder), "add", "-A");
  git(folder, "commit", "-qm", "Begin");
  return folder;
}

export function cloneOf(source) {
  const folder = project();
  git(folder, "clone", "-q", source, ".");
  return identify(folder);
}

/** Keeps the test's worktrees out of the user's home folder. Gives the folder that holds them instead. */
export function temporaryStateFolder() {
  const folder = project();
  vi.stubEnv("XDG_STATE_HOME", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

/** Every file of a folder, but git's and the host's, as text. A link shows its target. */
export function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => !/^\.(git|reins)(\/|$)/.test(path));
  const files = paths.sort().flatMap((path) => {
    const stats = lstatSync(join(folder, path));
    if (stats.isDirectory()) return [];
    return [[path, stats.isSymbolicLink() ? `-> ${readlinkSync(join(folder, path))}` : read(folder, path)]];
  });
  return Object.fromEntries(files);
}
