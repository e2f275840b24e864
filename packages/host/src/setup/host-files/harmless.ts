// Tells whether what is at the path of a host file could make the host or git run or obey anything.
import { basename, dirname, join, resolve } from "node:path";
import { contains, readRegularFile } from "@reins/sandbox-kit";
import { type GitSetting, parseGitConfig } from "./git-config.ts";
import { settingNames } from "./git-files.ts";
import { tryLstat, tryReadFolder } from "./read.ts";

const maxSettingBytes = 1024 * 1024;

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

/** The paths of those settings of a repository that could make git run a program. */
export function dangerousSettings(gitFolder: string, workspace: string): string[] {
  return settingNames.map((name) => join(gitFolder, name)).filter((path) => !hasNoEffect(path, workspace));
}

/** True if the path is missing, an empty folder, git's sample hooks, or a git setting that names no program. */
export function hasNoEffect(path: string, workspace: string): boolean {
  const stats = tryLstat(path);
  if (!stats) return true;

  const name = basename(path);
  if (stats.isDirectory()) {
    const isReadable = (stats.mode & 0o500) === 0o500;
    return isReadable && tryReadFolder(path).every((entry) => name === "hooks" && entry.name.endsWith(".sample"));
  }

  const isGitSetting = settingNames.includes(name) && /\/\.git\//i.test(path);
  if (!isGitSetting || !stats.isFile() || stats.size > maxSettingBytes) return false;
  const content = readRegularFile(path);
  // A file that could not be read whole is not trusted.
  return content.length === stats.size && isHarmlessSetting(path, content, workspace);
}

function isHarmlessSetting(path: string, content: Buffer, workspace: string): boolean {
  const gitFolder = dirname(path);
  if (basename(path) === "commondir") {
    // Harmless only if it names this repository, or the one that this linked worktree belongs to.
    const text = content.toString();
    return text === ".\n" || (text === "../..\n" && basename(dirname(gitFolder)) === "worktrees");
  }

  function isHarmless({ key, value }: GitSetting): boolean {
    if (key === "core.worktree") return contains(workspace, resolve(gitFolder, value));
    return harmlessKeys.some((pattern) => pattern.test(key));
  }
  const { settings, complete } = parseGitConfig(content);
  return complete && settings.every(isHarmless);
}
