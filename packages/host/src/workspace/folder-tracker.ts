// Records what a run's calls change in the user's own workspace, where people and other runs work too.
import { hasCode, messageOf } from "@reins/core";
import { type BeforeCall, type ChangeTracker, createLimiter, type TrackedCall } from "@reins/engine";
import type { FileChange, LeftOut, Snapshot } from "@reins/workspace";
import { listPaths } from "./content.ts";
import { changesOfCutShortCall } from "./cut-short.ts";
import { changesOf, type FolderHistory, firstToLast } from "./history.ts";
import { changesToNamed, type NamedFiles, readNamed } from "./named-files.ts";
import { compareWorkspaceSnapshots, namedFiles, type Recording, recordAfter, recordBefore } from "./recorder.ts";

/** A call goes on whether or not its changes can be recorded. */
export function folderTracker(recording: Recording, workspace: string): ChangeTracker {
  const { snapshots } = recording;
  const exclusively = createLimiter(1);
  /** The calls under way whose changes are found by snapshots. */
  let scanning = 0;
  /** While there are any: the latest snapshot. A change since then goes to the next call that ends, and so counts once. */
  let baseline: Snapshot | undefined;

  /** Reads only the files that the call names, which spares a scan of the workspace. */
  async function trackNamed<Value>(tracked: TrackedCall, paths: string[], work: () => Promise<Value>): Promise<Value> {
    const { key, ids: call, until } = tracked;
    let named: NamedFiles;
    let leftOut: LeftOut[];
    try {
      ({ named, leftOut } = await readNamed(recording, paths));
    } catch (error) {
      await recordFailure(recording, key, call, error);
      return work();
    }

    recordBefore(recording, key, { call, named, until });
    return work().finally(async () => {
      try {
        const found = await changesToNamed(recording, named);
        leftOut.push(...found.leftOut);
        await recordAfter(recording, key, {
          call,
          changes: found.changes,
          certain: true,
          ...(leftOut.length > 0 && { leftOut }),
        });
      } catch (error) {
        await recordFailure(recording, key, call, error);
      }
    });
  }

  async function beginScan({ key, ids: call }: TrackedCall): Promise<Snapshot | undefined> {
    try {
      if (scanning === 0) baseline = await (await snapshots()).folder.snapshot();
      scanning++;
      return baseline;
    } catch (error) {
      await recordFailure(recording, key, call, error);
      return undefined;
    }
  }

  async function endScan({ key, ids: call }: TrackedCall): Promise<void> {
    try {
      const now = await (await snapshots()).folder.snapshot();
      const found = await compareWorkspaceSnapshots(recording, baseline ?? now, now);
      await recordAfter(recording, key, { call, ...found, tree: now.tree, certain: false });
      baseline = now;
    } catch (error) {
      await recordFailure(recording, key, call, error);
    } finally {
      scanning--;
    }
  }

  return {
    async track(tracked, work) {
      const paths = namedFiles(tracked, workspace);
      const started = await exclusively(async () => {
        if (paths.length > 0 && scanning === 0) return { value: await trackNamed(tracked, paths, work) };
        return { snapshot: await beginScan(tracked) };
      });
      if ("value" in started) return started.value as Awaited<ReturnType<typeof work>>;
      if (!started.snapshot) return work();

      const { tree, leftOut } = started.snapshot;
      recordBefore(recording, tracked.key, { call: tracked.ids, tree, skipped: leftOut, until: tracked.until });
      return work().finally(() => exclusively(() => endScan(tracked)));
    },
    wasRolledBack: () => false,
  };
}

async function recordFailure(
  recording: Recording,
  key: string,
  call: BeforeCall["call"],
  error: unknown,
): Promise<void> {
  const failure = messageOf(error);
  // A machine with no git is no fault of the run. `diff` and `undo` will say why they cannot work.
  if (!hasCode(error, "GIT_UNAVAILABLE")) {
    recording.log.notice(
      "warning",
      `What ${call.tool} changes is not recorded, so diff and undo will miss it. ${failure}`,
    );
  }
  await recordAfter(recording, key, { call, changes: [], certain: false, failure });
}

/** Before a run goes on: says if its files are not as it left them, and records the calls that a crash cut short. */
export async function catchUpWithFolder(recording: Recording, history: FolderHistory): Promise<void> {
  let { tree } = history;
  const late: FileChange[] = [];
  for (const entry of history.unfinished.values()) {
    const { key, body } = entry;
    try {
      const found = await changesOfCutShortCall(recording, entry, tree);
      tree = found.tree ?? tree;
      late.push(...(await recordAfter(recording, key, { call: body.call, ...found, certain: false })));
    } catch (error) {
      await recordFailure(recording, key, body.call, error);
    }
  }
  await warnIfChanged(recording, firstToLast([...changesOf(history), ...late]));
}

async function warnIfChanged(recording: Recording, changes: FileChange[]): Promise<void> {
  if (changes.length === 0) return;
  const { log } = recording;
  try {
    const asLeft = changes.map(({ path, after }) => ({ path, version: after }));
    const since = await changesToNamed(recording, asLeft);
    if (since.changes.length === 0) return;
    log.notice(
      "warning",
      `These files are not as the run left them: ${listPaths(since.changes.map(({ path }) => path))}. ` +
        `It goes on with them as they are now. \`reins diff ${log.runId}\` shows what it had changed.`,
    );
  } catch (error) {
    log.notice("warning", `The run's files could not be compared with how it left them. ${messageOf(error)}`);
  }
}
