// Gives an attempt the workspace that it starts in. The code for git loads only once a call or a worktree needs it.
import type { ChangeTracker, FileLog, Workspace } from "@reins/engine";
import { lazy } from "../setup/lazy.ts";
import { readEarlierFiles } from "./earlier-files.ts";
import { readFileHistory } from "./history.ts";
import type { WorkspaceParts } from "./parts.ts";
import type { Recording } from "./recorder.ts";

/** `own` is the user's workspace, with nothing recorded. */
export async function openWorkspace(
  parts: WorkspaceParts,
  own: Omit<Workspace, "worktree"> & { place: { workspace: string } },
  log: FileLog,
): Promise<Workspace> {
  const { definition } = log;
  const folder = own.place.workspace;
  const snapshots = lazy(async () => {
    const { noteUser } = await import("./clean-up.ts");
    const opened = await parts.snapshots();
    await noteUser(parts, log.runId);
    return opened;
  });
  const earlier = await readEarlierFiles(log.store, definition);
  const recording: Recording = { log, earlier, snapshots, storesContent: !parts.settings.options.redactResult };
  if (log.records.length === 0) {
    for (const { key, body } of definition.files?.records ?? []) log.append(key, body);
  }
  const files = await readFileHistory(log.store, log.runId, [...earlier.records, ...log.records]);

  const opener = lazy(async () => {
    const { worktreeOpener } = await import("./worktrees.ts");
    return worktreeOpener(parts, recording, files);
  });
  const worktree = async (key: string): Promise<Workspace> => (await opener())(key);
  if (definition.worktree) return worktree("");

  const recorded = files.get(undefined);
  if (recorded) {
    const { catchUpWithFolder } = await import("./folder-tracker.ts");
    await catchUpWithFolder(recording, recorded);
  }

  // Tenants share the folder, so what changes during one's command may be another's data.
  if (!parts.recordsChanges || definition.principal.tenant !== undefined) return { ...own, worktree };

  const loaded = lazy(async () => {
    const { folderTracker } = await import("./folder-tracker.ts");
    return folderTracker(recording, folder);
  });
  const tracker: ChangeTracker = {
    track: async (call, work) => (await loaded()).track(call, work),
    wasRolledBack: () => false,
  };
  return { ...own, worktree, tracker };
}
