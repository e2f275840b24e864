import type { Confinement, Sandbox } from "@reins/core";
import type { Workspace } from "@reins/engine";
import type { Guard } from "../setup/host-files/guard.ts";
import type { Settings } from "../setup/settings.ts";
import type { OpenedStore } from "../setup/store.ts";
import type { Snapshots } from "./snapshots.ts";

/** What keeps an agent within one folder: the user's workspace, or a worktree. */
export interface Bounds {
  confinement(): Promise<Confinement>;
  guard(): Promise<Guard>;
}

export type FolderServices = Pick<
  Workspace,
  "tools" | "authorize" | "instructions" | "folderInstructions" | "describe" | "labels"
>;

/** What the host's set-up gives to the code that records and copies the workspace. The bounds are the user's. */
export interface WorkspaceParts extends Bounds {
  settings: Settings;
  storage: OpenedStore;
  /** Whether calls in the user's own workspace are recorded. Those in a worktree always are. */
  recordsChanges: boolean;
  sandbox(): Promise<Sandbox>;
  snapshots(): Promise<Snapshots>;
  servicesIn(settings: Settings, bounds: Bounds): FolderServices;
}
