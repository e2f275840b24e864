// The worktrees of one attempt, each as a workspace with its own tools, decisions and instruction files.
import { defaultPolicy } from "@reins/core";
import type { TrackedCall, Workspace } from "@reins/engine";
import { lazyByKey } from "../setup/lazy.ts";
import type { Settings } from "../setup/settings.ts";
import { confineWorktree } from "../setup/worktree-confinement.ts";
import { worktreeHome } from "./folders.ts";
import { emptyHistory, type FileHistory } from "./history.ts";
import type { WorkspaceParts } from "./parts.ts";
import type { Recording } from "./recorder.ts";
import { copyFor, type Origin, originAfter } from "./worktree-copy.ts";
import { worktreeTracker } from "./worktree-tracker.ts";

export function worktreeOpener(parts: WorkspaceParts, recording: Recording, files: FileHistory): Workspace["worktree"] {
  const { log } = recording;
  const opened = lazyByKey<Workspace>();

  async function open(key: string, startFrom?: () => Promise<Origin>): Promise<Workspace> {
    const history = files.get(key) ?? emptyHistory();
    const homeIn = (runId: string): string => worktreeHome(parts.settings, runId, key);
    const copy = await copyFor(recording, { key, homeIn, history, startFrom });

    const settings = log.definition.worktree ? await settingsForWorktreeRun(parts) : parts.settings;
    const { confinement, guard } = await confineWorktree(settings, log.store, await parts.confinement(), copy.worktree);

    async function isIsolated({ call, decision }: TrackedCall): Promise<boolean> {
      const isOnline = confinement.network && decision.constraints?.sandbox?.network !== false;
      return call.facts.command !== undefined && !isOnline && (await parts.sandbox()).confinesWorktrees === true;
    }
    const tracker = worktreeTracker(recording, { ...copy, key, history, isIsolated });
    await tracker.catchUp();

    const asItIsNow = async (): Promise<Origin> => originAfter(copy.origin, await tracker.changes());
    return {
      ...parts.servicesIn(settings, { confinement: async () => confinement, guard: async () => guard }),
      place: { workspace: confinement.workspace, home: confinement.home },
      isWorktree: true,
      tracker,
      worktree: (innerKey) => openOnce(innerKey, asItIsNow),
    };
  }

  /** The failure is the run's, not the step's: `onError` must not go on without the worktree, and a resume may succeed. */
  function openOnce(key: string, startFrom?: () => Promise<Origin>): Promise<Workspace> {
    return opened(key, () => open(key, startFrom)).catch(log.fatal);
  }

  return (key) => openOnce(key);
}

/** With no policy given, a run whose files and commands are all confined to its own copy need not ask before each. */
async function settingsForWorktreeRun({ settings, sandbox }: WorkspaceParts): Promise<Settings> {
  if (settings.policy !== defaultPolicy || !(await sandbox()).confinesWorktrees) return settings;
  const runtime = { ...defaultPolicy.runtime, approval: "guarded-auto" as const };
  return { ...settings, policy: { ...defaultPolicy, runtime } };
}
