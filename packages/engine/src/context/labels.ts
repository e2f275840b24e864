// The labels that work in progress holds, and those of the run's files and artifacts.
import { isDeepStrictEqual } from "node:util";
import { fileKey } from "../journal/ledger.ts";
import { joinLabels, type LabelledFile, type Labels, through } from "../labels/sets.ts";
import type { Frame } from "./frame.ts";
import type { Reach } from "./workspace.ts";

/** Adds labels to those of the step, task or call at this frame. Does nothing if the run follows none. */
export function hold({ labels: holder }: Frame, ...sets: (Labels | undefined)[]): void {
  if (holder && sets.some((set) => set?.length)) holder.held = joinLabels(holder.held, ...sets);
}

/** A disk may ignore case, so paths that differ only in that count as one. */
function contains(folder: string, path: string): boolean {
  const fold = (text: string): string => text.toUpperCase().toLowerCase().normalize("NFC");
  return folder === "" || `${fold(path)}/`.startsWith(`${fold(folder)}/`);
}

/** The labelled files that this frame's workspace has. A worktree begins as a copy of the workspace around it. */
export function labelledFiles({ run, worktreeKey = "" }: Frame): LabelledFile[] {
  const all = [...run.journal.ledger.labelledFiles.values()];
  return all.filter(({ worktree }) => worktree === "" || `${worktreeKey}/`.startsWith(`${worktree}/`));
}

/** The labels of what `reader`, a tool or the task's instructions, can read. */
export function labelsInReach(frame: Frame, reader: string, { reads, privatePaths }: Reach): Labels {
  if (reads.length === 0) return [];
  const written = labelledFiles(frame)
    .filter(({ path }) => path === "" || reads.some((read) => contains(read, path)))
    .map(({ path, labels }) => through(labels, path === "" ? "the files that a command could write" : `file ${path}`));
  const own = privatePaths.map((path) => ({
    label: "private" as const,
    source: `${path}, read by ${reader}`,
    path: frame.scope.path,
    via: [],
  }));
  return joinLabels(own, ...written);
}

/** Holds the labels of instruction files, by their absolute paths. */
export async function holdInstructionFiles(frame: Frame, paths: string[]): Promise<void> {
  const reach = await frame.workspace.labels?.reachOfFiles(paths);
  if (reach) hold(frame, labelsInReach(frame, "the instructions", reach));
}

/** Records a file's labels, unless it has them already. A file never loses one. */
export function labelFile({ run }: Pick<Frame, "run">, { worktree, path, labels }: LabelledFile): void {
  const known = run.journal.ledger.labelledFiles.get(fileKey(worktree, path))?.labels ?? [];
  if (isDeepStrictEqual(joinLabels(known, labels), known)) return;
  run.root.note({ type: "labels", labels, file: { worktree, path } });
}

export function labelsOfArtifact({ run }: Frame, { id, name }: { id: string; name: string }): Labels {
  return through(run.journal.ledger.artifactLabels.get(id), `artifact ${name}`);
}
