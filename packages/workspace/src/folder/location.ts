import { mkdir, realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { ReinsError } from "@reins/core";
import { obstacleFinder, replaceFile, stampOf, statOf, textOrEmpty } from "../disk.ts";
import type { GitContext } from "../git.ts";
import { findRepository, ignorePatterns, type Repository, trackedIgnored } from "../repository.ts";
import { inStore } from "../store/objects.ts";
import { stateFolderOf } from "../store/scan-state.ts";
import { type Manifest, pathsOf, worktreeAround } from "../worktree/home.ts";

/** A folder, and what its repository says about which files count. */
export interface Location {
  store: string;
  /** The repository's top, or the folder itself. Git scans from here, so that the .gitignore files above count. */
  top: string;
  prefix: string;
  stateFolder: string;
  /** Where files wait to be moved into place, if not in the folder itself. */
  staging?: string;
  ignorePatterns(): Promise<string>;
  /** Changes when the list of `trackedIgnored` may have. */
  trackedStamp(): string;
  /** Their paths start at `top`. */
  trackedIgnored(): Promise<string[]>;
}

export function folderOf({ top, prefix }: Location): string {
  return join(top, prefix);
}

/** A link in the place of the folder, or of one above it, would lead out of the repository or the copy. */
export function refuseDisplaced({ top, prefix }: Location): void {
  const obstacle = obstacleFinder(top)(`${prefix}/`);
  if (obstacle === undefined || !statOf(join(top, obstacle))) return;
  throw new ReinsError("INVALID_INPUT", `${join(top, obstacle)} should hold the workspace, but is not a folder.`, {
    hint: "A link or a file has taken its place. Put the folder back, or start a new run.",
  });
}

export function locationInRepository(store: string, repository: Repository): Location {
  const { top, prefix, gitFolder } = repository;
  return {
    store,
    top,
    prefix,
    stateFolder: stateFolderOf(store, `${top}\0${prefix}`),
    ignorePatterns: () => ignorePatterns(repository),
    trackedStamp: () => stampOf(statOf(join(gitFolder, "index"))),
    trackedIgnored: () => trackedIgnored(repository.context),
  };
}

export function plainLocation(store: string, folder: string): Location {
  return {
    store,
    top: folder,
    prefix: "",
    stateFolder: stateFolderOf(store, `${folder}\0`),
    ignorePatterns: async () => "",
    trackedStamp: () => "",
    trackedIgnored: async () => [],
  };
}

/** Uses the manifest alone. The copy's own repository belongs to the agent. */
export function locationInWorktree(store: string, home: string, manifest: Manifest): Location {
  const { root, staging } = pathsOf(home);
  return {
    store,
    top: root,
    prefix: manifest.prefix,
    stateFolder: stateFolderOf(store, `${root}\0${manifest.prefix}`),
    staging,
    ignorePatterns: async () => manifest.ignorePatterns,
    trackedStamp: () => manifest.id,
    trackedIgnored: async () => manifest.trackedIgnored,
  };
}

export async function locate(store: string, path: string): Promise<Location> {
  const folder = await realpath(path);
  const worktree = await worktreeAround(folder);
  if (worktree) {
    const prefix = relative(pathsOf(worktree.home).root, folder);
    return locationInWorktree(store, worktree.home, { ...worktree.manifest, prefix });
  }
  const repository = await findRepository(folder);
  return repository ? locationInRepository(store, repository) : plainLocation(store, folder);
}

/** Runs git on the location's files, with the store as its repository and `index` as its index. */
export async function onFiles(location: Location, index: string): Promise<GitContext> {
  const ignoreFile = join(location.stateFolder, "ignore");
  const patterns = await location.ignorePatterns();
  await mkdir(location.stateFolder, { recursive: true });
  if (patterns !== (await textOrEmpty(ignoreFile))) await replaceFile(ignoreFile, patterns);

  const { env, config } = inStore(location.store);
  return {
    cwd: location.top,
    env: { ...env, GIT_WORK_TREE: location.top, GIT_INDEX_FILE: index },
    config: { ...config, "core.excludesFile": ignoreFile },
  };
}
