// A follow-up's worktree holds the earlier runs' changes too, so it must know which of them have been applied.
import { isDeepStrictEqual } from "node:util";
import type { Store } from "@reins/core";
import { type Definition, type Entry, type FileBody, findEarlierRun } from "@reins/engine";
import type { Settings } from "../setup/settings.ts";
import { readRecords } from "./records.ts";
import { type Operation, readUndoLog } from "./undo-log.ts";

/** The operations of the nearest earlier run that has any, by the positions of the same parts among `records`. */
export async function inheritedOperations(
  settings: Settings,
  store: Store,
  definition: Definition,
  records: Entry<FileBody>[],
): Promise<Operation[]> {
  const visited = new Set<string>();
  let later = definition;
  while (later.continues && hasEarlierFiles(later) && !visited.has(later.continues.runId)) {
    visited.add(later.continues.runId);
    const earlier = await findEarlierRun(store, later.continues, later.principal);
    const { operations } = await readUndoLog(settings, earlier.run);
    later = earlier.definition;
    if (operations.length === 0) continue;

    const positions = copiesOf((await readRecords(store, earlier.run.id)).files, records);
    return operations
      .map((operation) => ({ ...operation, parts: operation.parts.flatMap((part) => positions.get(part) ?? []) }))
      .filter(({ parts }) => parts.length > 0);
  }
  return [];
}

function hasEarlierFiles({ files, continues }: Definition): boolean {
  return files !== undefined && (files.continued === true || files.runId === continues?.runId);
}

/** Where each of `originals` is among `records`, which begin with the same records, in order. */
function copiesOf(originals: Entry<FileBody>[], records: Entry<FileBody>[]): Map<number, number> {
  const positions = new Map<number, number>();
  for (const { key, body, position } of originals) {
    const copy = records[positions.size];
    if (copy?.key === key && isDeepStrictEqual(copy.body, body)) positions.set(position, copy.position);
  }
  return positions;
}
