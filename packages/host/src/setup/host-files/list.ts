import { basename, dirname, join } from "node:path";
import type { Confinement, Store } from "@reins/core";
import { ancestors, contains, isText, resolveLinks } from "@reins/sandbox-kit";
import type { Baseline } from "../command-records.ts";
import { gitFolderOf, hasAgentMark, isRepositoryRoot } from "../git-folder.ts";
import { storeFolder } from "../project-names.ts";
import type { Settings } from "../settings.ts";
import { configuredFiles } from "./configured-files.ts";
import { gitFiles, ownSettings } from "./git-files.ts";
import { activeSettings, entryAt, isInert } from "./quarantine.ts";
import { runPolicies } from "./run-policies.ts";
import type { Surveyor } from "./scan.ts";

/** The host files of a workspace at one moment. The file tools and every sandbox go by this one list. */
export interface HostFiles extends Baseline {
  /** Those that exist, to be made read-only. The `absent` ones are set aside if they appear. */
  present: string[];
  /** The stores of the projects in the workspace. */
  stores: string[];
  /** The `.git` files and folders, whoever made them. */
  allDotGits: string[];
}

export function hostFileLister(
  settings: Settings,
  store: Store,
  { workspace, home, readOnlyPaths, hiddenPaths }: Confinement,
  survey: Surveyor,
): () => Promise<HostFiles> {
  const policies = runPolicies(store, workspace);
  const isInside = (path: string): boolean => contains(workspace, path);

  /** An agent may go on changing or removing a repository that it made, until a person gives that hooks or the like. */
  const isOperators = (gitFolder: string | undefined): boolean =>
    gitFolder === undefined ||
    gitFolder === join(workspace, ".git") ||
    !isInside(gitFolder) ||
    !hasAgentMark(gitFolder) ||
    activeSettings(gitFolder, workspace).length > 0;

  const isPlaceholder = (path: string): boolean =>
    ((entryAt(path)?.mode ?? 0) & 0o1000) !== 0 && isInert(path, workspace);

  return async () => {
    const startedAt = Date.now();
    const found = await survey("without packages");
    const dotGits = found.dotGits.filter((path) => !isPlaceholder(path) && isOperators(gitFolderOf(path)));
    const gitFolders = found.gitFolders.filter((path) => !isPlaceholder(path) && isOperators(path));
    const enclosing = ancestors(workspace, "/").filter(isRepositoryRoot);
    const code = await configuredFiles(settings, workspace, found.configs);
    const derived = [
      ...code.paths,
      ...(await policies()),
      ...gitFiles([...dotGits, ...enclosing.map((root) => join(root, ".git"))], home),
      ...gitFolders.flatMap(ownSettings),
      ...found.unreadable,
    ];

    const present = new Set<string>();
    const absent = new Set<string>();
    const realPathOf = linkResolver();
    const absentModules = new Set<string>();
    function add(path: string, missing: Set<string>): void {
      const real = realPathOf(path);
      if (real !== workspace && contains(real, workspace)) return;
      // A link's own place counts as well as its target, or replacing the link would replace the file.
      const ownPlace = join(realPathOf(dirname(path)), basename(path));
      const spellings = [real, ownPlace, path].filter(isInside);
      if (spellings.length === 0) return;
      // A folder in the place of a module stays writable.
      const exists = missing === absent && entryAt(path) !== undefined && !isPlaceholder(path);
      for (const spelling of spellings) (exists ? present : missing).add(spelling);
    }
    for (const path of withoutInner(derived.filter(isText))) add(path, absent);
    for (const path of code.freeModules) if (isText(path)) add(path, absentModules);

    // A person may start a run in another project while the command runs, and so create its store.
    const future = found.configs.map((config) => join(dirname(config), storeFolder));
    const stores = [...new Set([...found.stores, ...future, join(workspace, storeFolder)])];
    const locked = [...readOnlyPaths, ...hiddenPaths];
    const isOpen = (path: string): boolean => !locked.some((folder) => contains(folder, path));
    return {
      startedAt,
      present: [...present],
      absent: [...absent].filter(isOpen),
      absentModules: [...absentModules].filter(isOpen),
      known: [...locked, ...found.configs, ...stores, ...dotGits, ...gitFolders, ...found.unreadable],
      stores: stores.filter(isText),
      allDotGits: found.dotGits.filter((path) => isText(path) && !isPlaceholder(path)),
    };
  };
}

/** `resolveLinks` for many paths at one moment. Most of them do not exist, and they share their folders. */
function linkResolver(): (path: string) => string {
  const known = new Map([["/", "/"]]);
  return function realPathOf(path): string {
    let real = known.get(path);
    if (real === undefined) {
      const place = join(realPathOf(dirname(path)), basename(path));
      real = entryAt(place)?.isSymbolicLink() ? resolveLinks(place) : place;
      known.set(path, real);
    }
    return real;
  };
}

/** Leaves out the missing paths in a folder that is listed whole. One that exists may be a link that leads out of it. */
function withoutInner(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !ancestors(path, "/").some((folder) => all.has(folder)) || entryAt(path));
}
