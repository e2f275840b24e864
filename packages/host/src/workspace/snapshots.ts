// Opens the project's object store, and the user's workspace as a folder of which it takes snapshots.
import { basename, dirname, join } from "node:path";
import { pathRules } from "@reins/authority";
import type { Confinement } from "@reins/core";
import { type Folder, type FolderRules, type ObjectStore, openObjects } from "@reins/workspace";
import type { Settings } from "../setup/settings.ts";
import { snapshotsFolder } from "./folders.ts";

const defaultMaxFileBytes = 32 * 1024 * 1024;

export interface Snapshots {
  objects: ObjectStore;
  /** They hold for the user's workspace and for every copy of it. */
  rules: FolderRules;
  /** The path of the user's workspace. */
  workspace: string;
  folder: Folder;
}

export async function openSnapshots(settings: Settings, confinement: Confinement): Promise<Snapshots> {
  const { workspace } = confinement;
  const configured = settings.config.snapshots;
  const rules: FolderRules = {
    isExcluded: protectionTest(confinement),
    maxFileBytes: (typeof configured === "object" && configured.maxFileBytes) || defaultMaxFileBytes,
  };
  const objects = await openObjects(snapshotsFolder(settings));
  return { objects, rules, workspace, folder: objects.folder(workspace, rules) };
}

/** Git lists a folder's files together, so the quick test for one folder is kept until the next. */
function protectionTest(confinement: Confinement): FolderRules["isExcluded"] {
  const { protectedBy, protectsFileIn } = pathRules(confinement);
  let latest: { folder: string; protects(name: string): boolean } | undefined;
  return (path, isFolder) => {
    if (isFolder) return protectedBy(join(confinement.workspace, path), true) !== undefined;

    const folder = dirname(path);
    if (latest?.folder !== folder) latest = { folder, protects: protectsFileIn(join(confinement.workspace, folder)) };
    return latest.protects(basename(path));
  };
}
