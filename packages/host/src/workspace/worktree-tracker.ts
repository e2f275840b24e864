// Records what a run's calls change in a worktree. They take turns, so each snapshot follows exactly one of them.
import {
  type ChangeTracker,
  createLimiter,
  type FileCall,
  pathOf,
  type RecordedChange,
  type TrackedCall,
} from "@reins/engine";
import type { LeftOut, Snapshot, Worktree } from "@reins/workspace";
import { listPaths } from "./content.ts";
import { changesOf, type FolderHistory } from "./history.ts";
import { compareSnapshots, namedFiles, type Recording, recordAfter, recordBefore } from "./recorder.ts";

export interface WorktreeTracker extends ChangeTracker {
  /** Once, before any call: brings the copy and the journal into agreement. */
  catchUp(): Promise<void>;
  /** All that has changed here, once no call is under way. */
  changes(): Promise<RecordedChange[]>;
}

export interface TrackedWorktree {
  key: string;
  worktree: Worktree;
  history: FolderHistory;
  /** The snapshot that the journal's changes lead to. */
  snapshot: Snapshot;
  /** True if this attempt made the copy, which then holds nothing of a call that was cut short. */
  isNew: boolean;
  /** Whether the call is a command that can reach nothing but this worktree. */
  isIsolated(call: TrackedCall): Promise<boolean>;
}

/** A change that cannot be recorded stops the run, since `apply` would leave it out. */
export function worktreeTracker(recording: Recording, tracked: TrackedWorktree): WorktreeTracker {
  const { log } = recording;
  const { worktree, history } = tracked;
  const exclusively = createLimiter(1);
  const changes = changesOf(history);
  let { snapshot } = tracked;
  /** Once set, the copy may hold changes that the journal lacks, and no further call may build on them. */
  let broken: { error: unknown } | undefined;

  const rolledBack = new Set<string>();
  for (const { key, body } of history.finished) {
    if (body.rolledBack) rolledBack.add(key);
    else rolledBack.delete(key);
  }

  async function orStop<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      if (broken) throw broken.error;
      return await work();
    } catch (error) {
      broken = { error };
      return log.fatal(error);
    }
  }

  async function recordChanges(key: string, call?: FileCall, named: string[] = []): Promise<RecordedChange[]> {
    const now = await worktree.files.snapshot();
    const found = await compareSnapshots(recording, snapshot, now);
    if (!call && found.changes.length === 0) {
      snapshot = now;
      return [];
    }

    const leftOut = [...(found.leftOut ?? []), ...(await leftOutAmong(named, found.changes))];
    const recorded = await recordAfter(recording, key, {
      worktree: tracked.key,
      call,
      changes: found.changes,
      tree: now.tree,
      certain: true,
      leftOut: leftOut.length > 0 ? leftOut : undefined,
    });
    snapshot = now;
    for (const change of recorded) changes.push(change);
    return recorded;
  }

  /** A file that a tool wrote, and that no snapshot shows, may be an ignored one. */
  async function leftOutAmong(named: string[], found: RecordedChange[]): Promise<LeftOut[]> {
    const unseen = named.filter((path) => !found.some((change) => change.path === path));
    const files = unseen.length > 0 ? await worktree.files.versions(unseen) : [];
    return files.flatMap(({ path, leftOut }) => (leftOut === undefined ? [] : { path, reason: leftOut }));
  }

  async function recordRollback(key: string, call: FileCall): Promise<void> {
    await recordAfter(recording, key, { worktree: tracked.key, call, changes: [], certain: true, rolledBack: true });
    rolledBack.add(key);
    const what = `The command at ${pathOf(key)} was cut short.`;
    log.notice("info", `${what} Its worktree was put back as it was before, so that it can run again.`);
  }

  /** Takes back an isolated command if it can, and otherwise records what the call got done. */
  async function settleCutShort(key: string, call: FileCall, isolated: boolean | undefined): Promise<void> {
    if (isolated) {
      const outcome = await worktree.rollBack(snapshot.tree);
      if (outcome.done) return recordRollback(key, call);
      log.notice("warning", `The command at ${pathOf(key)} was cut short, and cannot be taken back: ${outcome.reason}`);
    }
    await recordChanges(key, call);
  }

  async function trackInTurn<Value>(call: TrackedCall, work: () => Promise<Value>): Promise<Value> {
    const { key, ids } = call;
    call.signal.throwIfAborted();
    const isolated = await orStop(async () => {
      const isIsolated = await tracked.isIsolated(call);
      if (isIsolated) await worktree.checkpoint();
      return isIsolated;
    });
    rolledBack.delete(key);
    recordBefore(recording, key, { worktree: tracked.key, call: ids, tree: snapshot.tree, isolated });

    const named = namedFiles(call, worktree.workspace);
    let value: Value;
    try {
      value = await work();
    } catch (error) {
      if (call.isInterrupted()) await orStop(() => settleCutShort(key, ids, isolated));
      else await orStop(() => recordChanges(key, ids, named));
      throw error;
    }
    await orStop(() => recordChanges(key, ids, named));
    return value;
  }

  return {
    track(call, work) {
      if (call.call.tool.source === "builtin") return exclusively(() => trackInTurn(call, work));
      log.notice("warning", `${call.ids.tool} is a server's tool. What it changes is not in the worktree.`);
      return work();
    },

    wasRolledBack: (key) => rolledBack.has(key),
    changes: () => exclusively(async () => [...changes]),

    async catchUp() {
      for (const { key, body } of history.unfinished.values()) {
        rolledBack.delete(key);
        if (tracked.isNew && body.isolated) await recordRollback(key, body.call);
        else await settleCutShort(key, body.call, body.isolated);
      }
      if (tracked.isNew) return;

      const byHand = await recordChanges(tracked.key);
      if (byHand.length === 0) return;
      log.notice(
        "warning",
        `These files in ${worktree.workspace} are not as the run left them: ` +
          `${listPaths(byHand.map(({ path }) => path))}. It goes on with them, and they count among its changes.`,
      );
    },
  };
}
