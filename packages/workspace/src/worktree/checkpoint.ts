// Lets a command that was cut short be run again: a snapshot restores the files, and a checkpoint covers the rest.
import { mkdirSync, readdirSync, rmdirSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { hasCode, messageOf } from "@reins/core";
import { readJson, replaceFile, stampOf, statOf, walk } from "../disk.ts";
import { listFirstFew } from "../errors.ts";
import { folderOf, type Location, refuseDisplaced } from "../folder/location.ts";
import { snapshot } from "../folder/snapshot.ts";
import { write } from "../folder/write.ts";
import { gitRecords } from "../git.ts";
import { toBytes } from "../paths.ts";
import { inStore } from "../store/objects.ts";
import { readState } from "../store/scan-state.ts";
import { changesBetween } from "../store/trees.ts";
import type { FolderRules, RollBack, Worktree } from "../types.ts";
import { type GitState, hasLostObjects, isPlaceholder, restoreGitState, saveGitState } from "./git-state.ts";
import { pathsOf, type Stamps } from "./home.ts";

interface Checkpoint {
  git: GitState;
  /** The workspace's folders, parents first. Snapshots lack the empty ones. */
  folders: string[];
  /** The workspace's files that the snapshot does not hold. */
  unstored: Stamps;
  layers: Stamps;
}

const checkpointFile = "checkpoint.json";

function canEnter(folder: Stats | undefined): boolean {
  return ((folder?.mode ?? 0) & 0o500) === 0o500;
}

function surveyWorkspace(workspace: string, stored: Set<string>): Pick<Checkpoint, "folders" | "unstored"> {
  const folders: string[] = [];
  const unstored: Stamps = [];
  walk(workspace, (path, isFolder) => {
    if (path === ".git" || (!isFolder && stored.has(path))) return false;
    const stats = statOf(join(workspace, path));
    if (!stats || (isPlaceholder(stats) && !isFolder && stats.size === 0)) return false;
    if (isFolder && canEnter(stats)) {
      if (!isPlaceholder(stats)) folders.push(path);
      return true;
    }
    unstored.push([path, stampOf(stats)]);
    return false;
  });
  return { folders, unstored };
}

/** Files alone count, since every mount makes folders. An overlay's work folder cannot be entered. */
function surveyLayers(layers: string): Stamps {
  const stamps: Stamps = [];
  walk(layers, (path, isFolder) => {
    if (isFolder) return canEnter(statOf(join(layers, path)));
    stamps.push([path, stampOf(statOf(join(layers, path)))]);
    return false;
  });
  return stamps;
}

function changedPaths(before: Stamps, after: Stamps): string[] {
  const old = new Map(before);
  const now = new Map(after);
  const paths = new Set([...old.keys(), ...now.keys()]);
  return [...paths].filter((path) => old.get(path) !== now.get(path)).map((path) => path.toWellFormed());
}

function restoreFolders(workspace: string, wanted: string[], present: string[]): void {
  const kept = new Set(wanted);
  const existing = new Set(present);
  for (const folder of present.toReversed()) {
    const path = toBytes(join(workspace, folder));
    if (!kept.has(folder) && readdirSync(path).length === 0) rmdirSync(path);
  }
  for (const folder of wanted) {
    if (!existing.has(folder)) mkdirSync(toBytes(join(workspace, folder)), { recursive: true });
  }
}

export function checkpointsOf(
  home: string,
  location: Location,
  rules: FolderRules,
): Pick<Worktree, "checkpoint" | "rollBack"> {
  const { store } = location;
  const { root, layers, staging, checkpoint: saved } = pathsOf(home);
  const workspace = folderOf(location);
  let listing: { tree: string; paths: Set<string> } | undefined;

  async function pathsIn(tree: string): Promise<Set<string>> {
    if (listing?.tree !== tree) {
      const paths = await gitRecords(inStore(store), ["ls-tree", "-r", "-z", "--name-only", tree]);
      listing = { tree, paths: new Set(paths) };
    }
    return listing.paths;
  }

  async function checkpoint(): Promise<void> {
    refuseDisplaced(location);
    const { tree } = (await readState(location.stateFolder)) ?? (await snapshot(location, rules));
    const stored = await pathsIn(tree);
    mkdirSync(saved, { recursive: true });
    const git = saveGitState(root, saved);
    const state: Checkpoint = { git, ...surveyWorkspace(workspace, stored), layers: surveyLayers(layers) };
    await replaceFile(join(saved, checkpointFile), JSON.stringify(state));

    const needed = new Set([checkpointFile, ...git.files.map(({ copy }) => copy)]);
    for (const name of readdirSync(saved)) if (!needed.has(name)) rmSync(join(saved, name), { force: true });
  }

  async function rollBack(tree: string): Promise<RollBack> {
    refuseDisplaced(location);
    const state = await readJson<Checkpoint>(join(saved, checkpointFile));
    if (!state) return { done: false, reason: "the worktree has no checkpoint" };
    const now = await snapshot(location, rules);
    const stored = await pathsIn(now.tree);

    const outgrown = now.leftOut.map(({ path }) => path).filter((path) => stored.has(path));
    const changed = [...outgrown, ...changedPaths(state.unstored, surveyWorkspace(workspace, stored).unstored)];
    if (changed.length > 0) {
      return { done: false, reason: `${listFirstFew(changed)} changed, which snapshots leave out` };
    }
    const layered = changedPaths(state.layers, surveyLayers(layers));
    if (layered.length > 0) return { done: false, reason: `an ignored folder changed (${listFirstFew(layered)})` };
    if (hasLostObjects(root, state.git)) return { done: false, reason: "git's objects were repacked or removed" };

    try {
      await write({ store, root: workspace, staging }, rules, await changesBetween(inStore(store), now.tree, tree));
    } catch (error) {
      if (hasCode(error, "CONFLICT", "CONTENT_MISSING")) return { done: false, reason: messageOf(error) };
      throw error;
    }
    restoreFolders(workspace, state.folders, surveyWorkspace(workspace, await pathsIn(tree)).folders);
    restoreGitState(root, saved, state.git);
    // The next checkpoint starts from the latest snapshot.
    await snapshot(location, rules);
    return { done: true };
  }

  return { checkpoint, rollBack };
}
