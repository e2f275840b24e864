import { basename, dirname, join } from "node:path";
import type { Confinement, Store } from "@reins/core";
import { ancestors, contains, isText, resolveLinks } from "@reins/sandbox-kit";
import type { Baseline } from "../command-records.ts";
import { gitFolderOf, hasAgentMark, isRepositoryRoot } from "../git-folder.ts";
import { hasPlaceholderBit } from "../placeholder.ts";
import { storeFolder } from "../project-names.ts";
import type { Settings } from "../settings.ts";
import { configuredFiles } from "./configured-files.ts";
import { gitFiles, settingPathsOf } from "./git-files.ts";
import { dangerousSettings, hasNoEffect } from "./harmless.ts";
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

export function createHostFileLister(
  settings: Settings,
  store: Store,
  { workspace, home, readOnlyPaths, hiddenPaths }: Confinement,
  scan: Scanner,
): () => Promise<HostFiles> {
  const listRunPolicies = createRunPolicyLister(store, workspace);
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

  return async () => {
    const startedAt = Date.now();
    const found = await scan("without packages");
    const dotGits = found.dotGits.filter((path) => !isPlaceholder(path) && belongsToOperator(gitFolderOf(path)));
    const gitFolders = found.gitFolders.filter((path) => !isPlaceholder(path) && belongsToOperator(path));
    const enclosing = ancestors(workspace, "/").filter(isRepositoryRoot);
    const code = await configuredFiles(settings, workspace, found.configs);
    const derived = [
      ...code.paths,
      ...(await listRunPolicies()),
      ...gitFiles([...dotGits, ...enclosing.map((root) => join(root, ".git"))], home),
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
    for (const path of [...code.absentModules].filter(isText)) {
      for (const spelling of spellingsOf(path)) absentModules.add(spelling);
    }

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
      known: [...locked, ...found.configs, ...stores, ...dotGits, ...gitFolders, ...found.unreadable],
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
