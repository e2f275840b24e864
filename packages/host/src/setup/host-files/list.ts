import { basename, dirname, join } from "node:path";
import type { Confinement, OuterRepository, Store } from "@reins/core";
import { ancestors, contains, isText, relocate, resolveLinks } from "@reins/sandbox-kit";
import type { Baseline } from "../command-records.ts";
import { gitFolderOf, hasAgentMark, isRepositoryRoot } from "../git-folder.ts";
import { hasPlaceholderBit } from "../placeholder.ts";
import { storeFolder } from "../project-names.ts";
import type { Settings } from "../settings.ts";
import { configuredFiles } from "./configured-files.ts";
import { gitFiles, settingNames, settingPathsOf } from "./git-files.ts";
import { linksInGitData } from "./git-state-traps.ts";
import { dangerousSettings, hasNoEffect } from "./harmless.ts";
import { placesInCopy } from "./host-files-in-copy.ts";
import { tryLstat } from "./read.ts";
import { createRunPolicyLister } from "./run-policies.ts";
import type { Scanner } from "./scan.ts";

/**
 * The host files of a workspace at one moment: all that the host or git would later run or obey. The file tools and
 * every sandbox use this one list.
 */
export interface HostFiles extends Baseline {
  /** Those that exist, which are made read-only. The `absent` ones are renamed if a command creates them. */
  present: string[];
  /** The stores of the projects in the workspace. */
  stores: string[];
  /** The `.git` files and folders, whoever made them. */
  allDotGits: string[];
}

const policyListers = new WeakMap<Store, { workspace: string; list: () => Promise<string[]> }>();

/** A host's worktrees share one lister, or each would read every stored run again. */
function sharedPolicyLister(store: Store, workspace: string): () => Promise<string[]> {
  const known = policyListers.get(store);
  if (known?.workspace === workspace) return known.list;
  const list = createRunPolicyLister(store, workspace);
  policyListers.set(store, { workspace, list });
  return list;
}

export function createHostFileLister(
  settings: Settings,
  store: Store,
  { workspace, home, readOnlyPaths, hiddenPaths, worktree }: Confinement,
  scan: Scanner,
): (repository?: OuterRepository) => Promise<HostFiles> {
  // What the host loads is worked out in the user's tree, where the configuration and the installed packages are.
  const original = (path: string): string => (worktree ? relocate(path, worktree.root, worktree.sourceRoot) : path);
  const inWorkspace = (paths: string[]): string[] => (worktree ? placesInCopy(worktree, paths) : paths);
  const userWorkspace = original(workspace);
  const listRunPolicies = sharedPolicyLister(store, userWorkspace);
  const isInside = (path: string): boolean => contains(workspace, path);

  /**
   * A repository that an agent made stays the agent's to change or remove, until a person adds hooks or the like to it.
   */
  const belongsToOperator = (gitFolder: string | undefined): boolean =>
    gitFolder === undefined ||
    gitFolder === join(workspace, ".git") ||
    !isInside(gitFolder) ||
    !hasAgentMark(gitFolder) ||
    dangerousSettings(gitFolder, workspace).length > 0;

  const isPlaceholder = (path: string): boolean => hasPlaceholderBit(tryLstat(path)) && hasNoEffect(path, workspace);

  return async (repository) => {
    const startedAt = Date.now();
    const found = await scan("without packages");
    const dotGits = found.dotGits.filter((path) => !isPlaceholder(path) && belongsToOperator(gitFolderOf(path)));
    const gitFolders = found.gitFolders.filter((path) => !isPlaceholder(path) && belongsToOperator(path));
    const enclosing = [...ancestors(userWorkspace, "/"), userWorkspace].filter(isRepositoryRoot);
    const userDotGits = new Set([...dotGits.map(original), ...enclosing.map((root) => join(root, ".git"))]);
    const userGitFiles = gitFiles([...userDotGits], home);
    const code = await configuredFiles(settings, userWorkspace, found.configs.map(original));
    const derived = [
      ...inWorkspace([...code.paths, ...(await listRunPolicies()), ...userGitFiles]),
      ...gitFolders.flatMap(settingPathsOf),
      ...found.unreadable,
    ];

    const present = new Set<string>();
    const absent = new Set<string>();
    const absentModules = new Set<string>();
    const realPathOf = createLinkResolver();

    /** The ways to name a path that lie inside the workspace. */
    function spellingsOf(path: string): string[] {
      const real = realPathOf(path);
      // A folder above the workspace cannot be made read-only without making the workspace so.
      if (real !== workspace && contains(real, workspace)) return [];
      // A link's own location is protected as well as its target, since replacing the link would replace the file.
      const ownPlace = join(realPathOf(dirname(path)), basename(path));
      return [real, ownPlace, path].filter(isInside);
    }

    for (const path of withoutCoveredPaths(derived.filter(isText))) {
      const spellings = spellingsOf(path);
      if (spellings.length === 0) continue;
      const exists = tryLstat(path) !== undefined && !isPlaceholder(path);
      const group = exists ? present : absent;
      for (const spelling of spellings) group.add(spelling);
    }
    // These never count as present: a folder in the place of a module stays writable.
    for (const path of inWorkspace([...code.absentModules]).filter(isText)) {
      for (const spelling of spellingsOf(path)) absentModules.add(spelling);
    }

    const ownGitFolders = repository
      ? [...new Set([repository.commonFolder, repository.gitFolder])]
      : gitFolders.filter((folder) => folder === join(workspace, ".git"));
    if (repository) {
      // The sandbox itself closes an outer repository's usual settings. These are the files that they name.
      const usual = ownGitFolders.flatMap((folder) => settingNames.map((name) => join(folder, name)));
      for (const path of userGitFiles.flatMap((named) => [named, realPathOf(named)])) {
        if (!contains(repository.commonFolder, path) || isInside(path) || usual.includes(path)) continue;
        const group = tryLstat(path) ? present : absent;
        group.add(path);
      }
    }
    const gitLinks = ownGitFolders.flatMap((folder) => linksInGitData(folder));

    // A person may start a run in another project while the command runs, and so create its store.
    const futureStores = found.configs.map((config) => join(dirname(config), storeFolder));
    const stores = [...new Set([...found.stores, ...futureStores, join(workspace, storeFolder)])];
    const locked = [...readOnlyPaths, ...hiddenPaths];
    const isUnlocked = (path: string): boolean => !locked.some((folder) => contains(folder, path));
    return {
      startedAt,
      present: [...present],
      absent: [...absent].filter(isUnlocked),
      absentModules: [...absentModules].filter(isUnlocked),
      known: [...locked, ...found.configs, ...stores, ...dotGits, ...gitFolders, ...found.unreadable, ...gitLinks],
      gitFolders: ownGitFolders,
      stores: stores.filter(isText),
      allDotGits: found.dotGits.filter((path) => isText(path) && !isPlaceholder(path)),
    };
  };
}

/** A `resolveLinks` that caches each folder, for one listing. The paths are many, and most share their folders. */
function createLinkResolver(): (path: string) => string {
  const known = new Map([["/", "/"]]);
  return function realPathOf(path): string {
    let real = known.get(path);
    if (real === undefined) {
      const place = join(realPathOf(dirname(path)), basename(path));
      real = tryLstat(place)?.isSymbolicLink() ? resolveLinks(place) : place;
      known.set(path, real);
    }
    return real;
  };
}

/**
 * Drops each missing path whose folder is in the list too. An existing path stays, as it may be a link that leads out.
 */
function withoutCoveredPaths(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !ancestors(path, "/").some((folder) => all.has(folder)) || tryLstat(path));
}
