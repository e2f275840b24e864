// Finds the project folder and its configuration. A configuration can be code and sets the policy, so one that an agent
// or another user may have put there is refused.
import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, sep } from "node:path";
import { type Problem, ReinsError } from "@reins/core";
import { type CommandRecord, commandRecordsIn } from "./command-records.ts";
import { gitFolderOf, hasAgentMark, isRepositoryRoot } from "./git-folder.ts";
import { configNames, defaultStore, otherConfigNames, storeFolder } from "./project-names.ts";
import { tryStat } from "./try-read.ts";

export interface Project {
  /** Where the default store and workspace are, and where the configuration's relative paths start. */
  folder: string;
  config?: string;
  warnings: Problem[];
}

/**
 * The project of a command that is started in this folder with no `--config`. If there is no configuration and no
 * store, that is the folder itself or, with `wholeRepository`, the root of its repository.
 */
export function findProject(workingFolder: string, options: { wholeRepository?: boolean } = {}): Project {
  const cwd = realFolder(workingFolder);
  const { folders, repository } = searchRange(cwd);
  const configFolder = folders.find((folder) => configsIn(folder).length > 0);
  const warnings = configFolder === undefined && repository !== undefined ? checkAboveRepository(repository, cwd) : [];

  // A store in the working folder wins over a configuration further up, so that its runs stay reachable.
  if (configFolder !== cwd && holdsStore(cwd)) {
    refuseIfMaybePlanted(join(cwd, storeFolder));
    return {
      folder: workingFolder,
      warnings: configFolder === undefined ? warnings : [ignoredConfigWarning(configFolder, cwd)],
    };
  }
  if (configFolder !== undefined) {
    const name = chooseConfigIn(configFolder, cwd);
    // The working folder keeps its spelling, since messages and stored runs show it.
    const folder = configFolder === cwd ? workingFolder : configFolder;
    return { folder, config: join(folder, name), warnings: [] };
  }
  if (repository !== undefined && holdsStore(repository)) {
    refuseIfMaybePlanted(join(repository, storeFolder));
    refuseIfForeign(join(repository, defaultStore), cwd, "Run the command in that folder, if you trust it.");
    return { folder: repository, warnings };
  }
  if (repository !== undefined && options.wholeRepository) {
    refuseIfForeign(join(repository, ".git"), cwd, `Run the command in ${repository}, if you trust it.`);
    return { folder: repository, warnings };
  }
  return { folder: workingFolder, warnings };
}

function realFolder(folder: string): string {
  return existsSync(folder) ? realpathSync.native(folder) : folder;
}

function folderAndAncestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...folderAndAncestors(dirname(folder))];
}

/** The folders to search, nearest first, and the root of the repository if there is one. */
function searchRange(cwd: string): { folders: string[]; repository?: string } {
  // Commands write freely inside git's own folder, so nothing there is the operator's.
  const all = folderAndAncestors(cwd).filter((folder) => !folder.toLowerCase().split(sep).includes(".git"));
  const roots = all.filter(isRepositoryRoot);
  const repository = roots.find((root) => !isAgentsRepository(root));

  // Outside a repository of the operator's, the search goes up to the home folder or an agent's outermost repository.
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
  return tryStat(join(folder, defaultStore)) !== undefined;
}

/** Only files count: while a command runs, the sandbox keeps a placeholder folder under each unused name. */
function configsIn(folder: string): string[] {
  const isFile = (name: string): boolean => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile() === true;
  return [...configNames, ...otherConfigNames].filter(isFile);
}

function chooseConfigIn(folder: string, cwd: string): string {
  const names = configsIn(folder);
  const shown = (name: string): string => (folder === cwd ? name : join(folder, name));
  for (const name of names) {
    refuseIfMaybePlanted(join(folder, name));
    if (folder !== cwd) refuseIfForeign(join(folder, name), cwd, `If you trust it, pass --config ${shown(name)}.`);
  }

  const [first = "", ...others] = names;
  if (!configNames.includes(first)) {
    throw new ReinsError("INVALID_INPUT", `${shown(first)} is read only when it is named.`, {
      hint: `Pass --config ${shown(first)}, or use one of ${configNames.join(", ")}.`,
    });
  }

  const conflicting = others.filter((name) => configNames.includes(name));
  if (conflicting.length === 0) return first;
  const place = folder === cwd ? "This folder" : folder;
  throw new ReinsError("INVALID_INPUT", `${place} has both ${[first, ...conflicting].join(" and ")}.`, {
    hint: "Remove one, or choose with --config.",
  });
}

function ignoredConfigWarning(configFolder: string, cwd: string): Problem {
  const config = join(configFolder, configsIn(configFolder)[0] ?? "");
  return {
    severity: "warning",
    message: `This folder has a store of its own, so it is the project, and ${config} and its policy do not apply.`,
    hint: `To use them, pass --config ${config}, or move ${join(cwd, storeFolder)} away.`,
  };
}

/** Warns of a configuration above the repository. In a submodule, a person may well expect that its policy applies. */
function checkAboveRepository(repository: string, cwd: string): Problem[] {
  const config = folderAndAncestors(repository)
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

/** The id of the user who owns a path, if that user is not trusted. */
function foreignOwner(path: string, cwd: string): number | undefined {
  const user = process.getuid?.();
  if (user === undefined) return undefined;
  // Whoever owns the working folder could as well have put the file there.
  const trusted = [user, 0, tryStat(cwd)?.uid];
  return [lstatSync(path).uid, statSync(path).uid].find((owner) => !trusted.includes(owner));
}

/** A configuration can be code, and a shared folder above the working one may hold anybody's. */
function refuseIfForeign(path: string, cwd: string, hint: string): void {
  const owner = foreignOwner(path, cwd);
  if (owner === undefined) return;
  throw new ReinsError("INVALID_INPUT", `${path} belongs to another user (id ${owner}), so it is not used.`, {
    hint,
  });
}

function commandThatMayHaveMade(path: string): CommandRecord | undefined {
  const commands = folderAndAncestors(dirname(path)).flatMap(commandRecordsIn);
  return commands.find(({ known }) => !known.some((each) => each.toLowerCase() === path.toLowerCase()));
}

function refuseIfMaybePlanted(path: string): void {
  const command = commandThatMayHaveMade(path);
  if (!command) return;
  throw new ReinsError("INVALID_INPUT", `${path} appeared after an agent's command started, so it is not used.`, {
    hint: `If the agent made it, remove it. If you did, remove ${command.file}, the record of that command.`,
  });
}
