import { basename, dirname, join, resolve } from "node:path";
import { contains, resolveLinks } from "@reins/sandbox-kit";
import { agentMark, gitFolderOf } from "../git-folder.ts";
import { tryStat } from "../try-read.ts";
import { cachedByFile, textOf } from "./file-cache.ts";
import { type GitSetting, parseGitConfig } from "./git-config.ts";
import { entriesOf } from "./scan.ts";

/** In a repository's own folder, what makes git run a program or read settings from elsewhere. */
export const settingNames = ["config", "config.worktree", "commondir", "hooks"];

const includeKey = /^include(if\..*)?\.path$/s;
const programKey =
  /^(alias\.|filter\.|pager\.)|\.(fsmonitor|editor|pager|askpass|sshcommand|external|command|cmd|textconv|driver|helper|program)$/;

const configIn = cachedByFile((file) => parseGitConfig(textOf(file)).settings);

/** What git runs or reads as settings, for the repository of each of these `.git` files and folders. */
export function gitFiles(dotGits: string[], home: string): string[] {
  const files: string[] = [];
  const expand = (path: string, from: string): string =>
    resolve(
      from,
      path.replace(/^~(?=\/|$)/, () => home),
    );

  /** An include counts whatever its condition, since a branch or a remote can change. */
  function read(file: string, seen = new Set<string>()): GitSetting[] {
    files.push(file);
    const settings = configIn(file);
    if (!settings || seen.has(resolveLinks(file))) return [];
    seen.add(resolveLinks(file));
    return settings.flatMap((setting) =>
      includeKey.test(setting.key) && setting.value ? read(expand(setting.value, dirname(file)), seen) : [setting],
    );
  }

  const shared = userConfigs(home).flatMap((file) => read(file));
  for (const dotGit of dotGits) {
    const gitFolder = gitFolderOf(dotGit);
    if (!tryStat(dotGit)?.isDirectory()) files.push(dotGit);
    if (gitFolder === undefined) continue;
    const common = resolve(gitFolder, textOf(join(gitFolder, "commondir")).trim());
    const own = [...read(join(common, "config")), ...read(join(gitFolder, "config.worktree"))];
    files.push(...ownSettings(gitFolder), ...hooksIn(join(common, "hooks")));
    const top = dirname(dotGit);
    for (const { key, value } of [...shared, ...own]) {
      if (key === "core.hookspath" && value) files.push(...hooksIn(expand(value, top)));
      if (!programKey.test(key)) continue;
      const words = value.split(/[\s!"';|&]+/).filter((word) => /\/|\.([cm]?[jt]s|py|sh|rb|pl)$/.test(word));
      files.push(...words.map((word) => expand(word, top)).filter((path) => tryStat(path)?.isFile()));
    }
  }
  return files;
}

export function ownSettings(gitFolder: string): string[] {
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

function hooksIn(folder: string): string[] {
  const links = entriesOf(folder).filter(({ isLink }) => isLink);
  // Husky's hooks are in `.husky/_`, and each runs the script of its name in the folder above.
  const whole = basename(folder) === "_" ? dirname(folder) : folder;
  return [whole, ...links.map(({ name }) => join(folder, name))];
}

/** What `git init`, `clone`, `remote add` and the like write. None of these names a program or another file. */
const harmlessKeys = [
  /^core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)$/,
  /^core\.sparsecheckout(cone)?$/,
  /^extensions\.(objectformat|refstorage|worktreeconfig)$/,
  /^remote\..+\.(url|fetch|tagopt|promisor|partialclonefilter)$/,
  /^branch\..+\.(remote|merge)$/,
  /^submodule\.(active|.+\.(url|active))$/,
  /^(user\.(name|email)|commit\.gpgsign|pull\.(rebase|ff)|push\.default)$/,
];

/** Whether one of a repository's `settingNames` holds nothing that could make git run a program. */
export function isHarmlessSetting(path: string, text: string, workspace: string): boolean {
  const gitFolder = dirname(path);
  if (basename(path) === "commondir") {
    return text === ".\n" || (text === "../..\n" && basename(dirname(gitFolder)) === "worktrees");
  }
  const { settings, complete } = parseGitConfig(text);
  const isHarmless = ({ key, value }: GitSetting): boolean =>
    key === "core.worktree"
      ? contains(workspace, resolve(gitFolder, value))
      : harmlessKeys.some((pattern) => pattern.test(key));
  return complete && settings.every(isHarmless);
}
