// Chooses what a fork or a follow-up takes over of an earlier run's files.
import { type Problem, ReinsError, type Store } from "@reins/core";
import { type Definition, type Entry, type FileBody, hydrate, type InheritedFiles, readHistory } from "@reins/engine";
import { listPaths } from "./content.ts";
import { isPortable } from "./earlier-files.ts";

export interface Inheritance {
  worktree?: boolean;
  files?: InheritedFiles;
  warnings: Problem[];
}

/** A follow-up's worktrees begin as the earlier run left them. `worktree` is the new run's own option. */
export async function continueFiles(
  store: Store,
  runId: string,
  worktree: boolean | undefined,
): Promise<Omit<Inheritance, "warnings">> {
  const { definition, ledger } = await readHistory(store, runId);
  const hasWorktrees = definition.files !== undefined || ledger.files.some(({ body }) => isPortable(body));
  return {
    worktree: worktreeAfter(runId, definition, worktree),
    files: hasWorktrees ? { runId, continued: true, records: [] } : undefined,
  };
}

/**
 * A fork's worktrees begin as the earlier run's were after the top-level steps that `isKept` accepts, by their
 * names in keys. `worktree` is the new run's own option.
 */
export async function forkFiles(
  store: Store,
  runId: string,
  worktree: boolean | undefined,
  isKept: (stepName: string) => boolean,
): Promise<Inheritance> {
  const { definition, ledger } = await readHistory(store, runId);
  const entries: Entry<FileBody>[] = [];
  for (const entry of ledger.files) entries.push(await hydrate(store, runId, entry));
  const isOfKeptStep = ({ key }: Entry): boolean => key !== "" && isKept(key.split("/", 1)[0] ?? "");
  const lastKept = entries.findLastIndex(isOfKeptStep);

  const records = entries.flatMap((entry, index) => {
    const { key, body } = entry;
    if (!isPortable(body)) return [];
    // What has the run's own key is the start of its worktree, or a person's edit in it.
    const isTakenOver = key === "" ? body.kind === "base" || index < lastKept : isOfKeptStep(entry);
    return isTakenOver ? [{ key, body }] : [];
  });

  const later = entries.flatMap((entry) => {
    const { body } = entry;
    return body.kind === "after" && body.worktree === undefined && !isOfKeptStep(entry) ? body.changes : [];
  });
  // A fork of a follow-up continues the same run as the follow-up does.
  const continued = definition.files?.continued;
  return {
    worktree: worktreeAfter(runId, definition, worktree),
    files: continued || records.length > 0 ? { runId, continued, records } : undefined,
    warnings: later.length > 0 ? [changedInPlace(runId, [...new Set(later.map(({ path }) => path))])] : [],
  };
}

function worktreeAfter(runId: string, earlier: Definition, wanted: boolean | undefined): boolean | undefined {
  if (earlier.worktree && wanted === false) {
    const message = `Run ${runId} worked in a worktree, so a run that goes on from it must too.`;
    throw new ReinsError("INVALID_INPUT", message, { hint: "Leave out `worktree: false`." });
  }
  return earlier.worktree ?? wanted;
}

function changedInPlace(runId: string, paths: string[]): Problem {
  return {
    severity: "warning",
    message: `The steps that run again changed ${listPaths(paths)} in run ${runId}, and find them as they are now.`,
    hint: `\`reins undo ${runId} --to CALL\` takes such changes back. A fork of a run in a worktree does that by itself.`,
  };
}
