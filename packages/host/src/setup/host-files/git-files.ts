import { basename, dirname, join, resolve } from "node:path";
import { resolveLinks } from "@reins/sandbox-kit";
import { agentMark, gitFolderOf } from "../git-folder.ts";
import { tryStat } from "../try-read.ts";
import { cachedByFile } from "./file-cache.ts";
import { type GitSetting, parseGitConfig } from "./git-config.ts";
import { commonFolderOf, readBytes, tryReadFolder } from "./read.ts";

/** The entries of a git folder that can make git run a program, or read settings from elsewhere. */
export const settingNames = ["config", "config.worktree", "commondir", "hooks"];

const includeKey = /^include(if\..*)?\.path$/s;
const programKey =
  /^(alias\.|filter\.|pager\.)|\.(fsmonitor|editor|pager|askpass|sshcommand|external|command|cmd|textconv|driver|helper|program)$/;

const settingsIn = cachedByFile((file) => parseGitConfig(readBytes(file)).settings);

/** The files that git runs or reads as settings, in the repositories of these `.git` files and folders. */
export function gitFiles(dotGits: string[], home: string): string[] {
  const files: string[] = [];

  function expand(path: string, from: string): string {
    const withHome = path.replace(/^~(?=\/|$)/, () => home);
    return resolve(from, withHome);
  }

  /**
   * Adds a configuration file and those that it includes to `files`, and gives their settings. A conditional include
   * always counts, since the branch or remote that it depends on can change.
   */
  function read(file: string, seen = new Set<string>()): GitSetting[] {
    files.push(file);
    const settings = settingsIn(file);
    if (!settings || seen.has(resolveLinks(file))) return [];
    seen.add(resolveLinks(file));
    return settings.flatMap((setting) =>
      includeKey.test(setting.key) && setting.value ? read(expand(setting.value, dirname(file)), seen) : [setting],
    );
  }

  const userSettings = userConfigs(home).flatMap((file) => read(file));
  for (const dotGit of dotGits) {
    const gitFolder = gitFolderOf(dotGit);
    if (!tryStat(dotGit)?.isDirectory()) files.push(dotGit);
    if (gitFolder === undefined) continue;

    const common = commonFolderOf(gitFolder);
    const repositorySettings = [...read(join(common, "config")), ...read(join(gitFolder, "config.worktree"))];
    files.push(...settingPathsOf(gitFolder), ...hooksIn(join(common, "hooks")));

    const worktree = dirname(dotGit);
    for (const { key, value } of [...userSettings, ...repositorySettings]) {
      if (key === "core.hookspath" && value) files.push(...hooksIn(expand(value, worktree)));
      if (!programKey.test(key)) continue;
      // The value is a command line. Each word that looks like a path or a script may be the program.
      const words = value.split(/[\s!"';|&]+/).filter((word) => /\/|\.([cm]?[jt]s|py|sh|rb|pl)$/.test(word));
      files.push(...words.map((word) => expand(word, worktree)).filter((path) => tryStat(path)?.isFile()));
    }
  }
  return files;
}

export function settingPathsOf(gitFolder: string): string[] {
  return [...settingNames, agentMark].map((name) => join(gitFolder, name));
}

function userConfigs(home: string): string[] {
  const { GIT_CONFIG_SYSTEM, GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env;
  return [
    GIT_CONFIG_SYSTEM || "/etc/gitconfig",
    GIT_CONFIG_GLOBAL || join(home, ".gitconfig"),
    join(XDG_CONFIG_HOME || join(home, ".config"), "git/config"),
  ].map((file) => resolve(file));
}

/** The hooks folder, and each link in it, since a link leads to a file outside the folder. */
function hooksIn(folder: string): string[] {
  const links = tryReadFolder(folder).filter(({ isLink }) => isLink);
  // Husky's hooks are in `.husky/_`, and each runs the script of its name in the folder above.
  const whole = basename(folder) === "_" ? dirname(folder) : folder;
  return [whole, ...links.map(({ name }) => join(folder, name))];
}
