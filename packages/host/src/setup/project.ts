import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, sep } from "node:path";
import { type Problem, ReinsError } from "@reins/core";
import { type OpenCommand, openCommandsIn } from "./command-records.ts";
import { gitFolderOf, hasAgentMark, isRepositoryRoot } from "./git-folder.ts";
import { configNames, defaultStore, otherConfigNames, storeFolder } from "./project-names.ts";
import { look } from "./try-read.ts";

export interface Project {
  /** Where the default store and workspace are, and where the configuration's relative paths start. */
  folder: string;
  config?: string;
  warnings: Problem[];
}

/** The project of a command that is started in this folder with no `--config`. */
export function findProject(workingFolder: string): Project {
  const cwd = realFolder(workingFolder);
  const { folders, repository } = searchRange(cwd);
  const home = folders.find((folder) => configsIn(folder).length > 0);
  const warnings = home === undefined && repository !== undefined ? beyondRepository(repository, cwd) : [];

  if (home !== cwd && holdsStore(cwd)) {
    refuseIfUnchecked(join(cwd, storeFolder));
    return { folder: workingFolder, warnings: home === undefined ? warnings : [passedOver(home, cwd)] };
  }
  if (home !== undefined) {
    const name = configIn(home, cwd);
    // The working folder keeps its spelling, since messages and stored runs show it.
    const folder = home === cwd ? workingFolder : home;
    return { folder, config: join(folder, name), warnings: [] };
  }
  if (repository !== undefined && holdsStore(repository)) {
    refuseIfUnchecked(join(repository, storeFolder));
    refuseIfForeign(join(repository, defaultStore), cwd, "Run the command in that folder, if you trust it.");
    return { folder: repository, warnings };
  }
  return { folder: workingFolder, warnings };
}

function realFolder(folder: string): string {
  return existsSync(folder) ? realpathSync.native(folder) : folder;
}

function upwardFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwardFrom(dirname(folder))];
}

/** The folders to search, nearest first, and the root of the repository if there is one. */
function searchRange(cwd: string): { folders: string[]; repository?: string } {
  // Commands write freely inside git's own folder, so nothing there is the operator's.
  const all = upwardFrom(cwd).filter((folder) => !folder.toLowerCase().split(sep).includes(".git"));
  const roots = all.filter(isRepositoryRoot);
  const repository = roots.find((root) => !isAgentsRepository(root));
  const tops = repository === undefined ? [cwd, realFolder(homedir()), ...roots] : [repository];
  const last = Math.max(...tops.map((top) => all.indexOf(top)));
  return { folders: all.slice(0, last + 1), repository: repository ?? roots[0] };
}

function isAgentsRepository(root: string): boolean {
  const dotGit = join(root, ".git");
  if (commandThatMayHaveMade(dotGit)) return true;
  const gitFolder = gitFolderOf(dotGit);
  return gitFolder !== undefined && hasAgentMark(gitFolder);
}

function holdsStore(folder: string): boolean {
  return look(join(folder, defaultStore)) !== undefined;
}

/** While a command runs, the sandbox keeps an empty folder under each name that is free. */
function configsIn(folder: string): string[] {
  const isFile = (name: string): boolean => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile() === true;
  return [...configNames, ...otherConfigNames].filter(isFile);
}

function configIn(folder: string, cwd: string): string {
  const names = configsIn(folder);
  const shown = (name: string): string => (folder === cwd ? name : join(folder, name));
  for (const name of names) {
    refuseIfUnchecked(join(folder, name));
    if (folder !== cwd) refuseIfForeign(join(folder, name), cwd, `If you trust it, pass --config ${shown(name)}.`);
  }
  const [first = "", ...others] = names;
  if (!configNames.includes(first)) {
    throw new ReinsError("INVALID_INPUT", `${shown(first)} is read only when it is named.`, {
      hint: `Pass --config ${shown(first)}, or use one of ${configNames.join(", ")}.`,
    });
  }
  const rivals = others.filter((name) => configNames.includes(name));
  if (rivals.length === 0) return first;
  const place = folder === cwd ? "This folder" : folder;
  throw new ReinsError("INVALID_INPUT", `${place} has both ${[first, ...rivals].join(" and ")}.`, {
    hint: "Remove one, or choose with --config.",
  });
}

function passedOver(home: string, cwd: string): Problem {
  const config = join(home, configsIn(home)[0] ?? "");
  return {
    severity: "warning",
    message: `This folder has a store of its own, so it is the project, and ${config} and its policy do not apply.`,
    hint: `To use them, pass --config ${config}, or move ${join(cwd, storeFolder)} away.`,
  };
}

/** In a submodule or a nested repository, a person may well expect the enclosing project's policy. */
function beyondRepository(repository: string, cwd: string): Problem[] {
  const config = upwardFrom(repository)
    .slice(1)
    .flatMap((folder) => configsIn(folder).map((name) => join(folder, name)))
    .find((file) => foreignOwner(file, cwd) === undefined && !commandThatMayHaveMade(file));
  if (config === undefined) return [];
  return [
    {
      severity: "warning",
      message: `The search for a configuration stops at the repository ${repository}, so ${config} and its policy do not apply.`,
      hint: `To use them, pass --config ${config}. To do without, give this repository a reins.config.yaml of its own.`,
    },
  ];
}

function foreignOwner(path: string, cwd: string): number | undefined {
  const user = process.getuid?.();
  if (user === undefined) return undefined;
  // Whoever owns the working folder could as well have put the file there.
  const trusted = [user, 0, look(cwd)?.uid];
  return [lstatSync(path).uid, statSync(path).uid].find((owner) => !trusted.includes(owner));
}

/** A configuration can be code, and a shared folder above the working one may hold anybody's. */
function refuseIfForeign(path: string, cwd: string, hint: string): void {
  const stranger = foreignOwner(path, cwd);
  if (stranger === undefined) return;
  throw new ReinsError("INVALID_INPUT", `${path} belongs to another user (id ${stranger}), so it is not used.`, {
    hint,
  });
}

function commandThatMayHaveMade(path: string): OpenCommand | undefined {
  const commands = upwardFrom(dirname(path)).flatMap(openCommandsIn);
  return commands.find(({ known }) => !known.some((each) => each.toLowerCase() === path.toLowerCase()));
}

function refuseIfUnchecked(path: string): void {
  const command = commandThatMayHaveMade(path);
  if (!command) return;
  throw new ReinsError("INVALID_INPUT", `${path} appeared after an agent's command started, so it is not used.`, {
    hint: `If the agent made it, remove it. If you did, remove ${command.file}, the record of that command.`,
  });
}
