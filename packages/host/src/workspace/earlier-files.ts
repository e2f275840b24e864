// Reads what a follow-up's worktrees begin with from the journals of the runs before it, which alone store that.
import type { Store } from "@reins/core";
import {
  contentBlobsOf,
  type Definition,
  type Entry,
  type FileBody,
  findEarlierRun,
  hydrate,
  readPages,
} from "@reins/engine";
import type { BlobHolders } from "./content.ts";
import { refuseMalformed } from "./record-schema.ts";

/** A `files` record, with its position in the journal of the earlier run that has it. */
type EarlierRecord = Entry<FileBody> & { runId: string };

export interface EarlierFiles {
  /** How each worktree began and what changed in it, oldest first. */
  records: EarlierRecord[];
  holders: BlobHolders;
  /** The run just before, with all its `files` records. */
  previous?: { runId: string; records: EarlierRecord[] };
}

/** Whether another run can take the record over. The others are about one copy on one disk, or the user's folder. */
export function isPortable(body: FileBody): boolean {
  return body.worktree !== undefined && (body.kind === "base" || body.kind === "after");
}

export async function readEarlierFiles(store: Store, definition: Definition): Promise<EarlierFiles> {
  const newestFirst = new Map<string, EarlierRecord[]>();
  let later = definition;
  while (later.files?.continued && later.continues && !newestFirst.has(later.continues.runId)) {
    const { run, definition: earlier } = await findEarlierRun(store, later.continues, later.principal);
    newestFirst.set(run.id, await fileRecordsOf(store, run.id, later.continues.length));
    later = earlier;
  }

  const records = [...newestFirst.values()]
    .reverse()
    .flat()
    .filter(({ body }) => isPortable(body));
  for (const record of records) refuseMalformed(record.runId, record.position, record.body);
  const holders = records.flatMap(({ runId, body }) => contentBlobsOf(body).map((hash) => [hash, runId] as const));
  const [previous] = newestFirst;
  return { records, holders: new Map(holders), previous: previous && { runId: previous[0], records: previous[1] } };
}

/** Those among the first `length` records. A run may have gone on since it was continued, as after a dry run. */
async function fileRecordsOf(store: Store, runId: string, length: number): Promise<EarlierRecord[]> {
  const found: EarlierRecord[] = [];
  let position = 0;
  for await (const page of readPages(store, runId)) {
    for (const record of page) {
      if (position === length) return found;
      const { body } = record;
      if (body.type === "files") found.push({ ...(await hydrate(store, runId, record)), body, position, runId });
      position++;
    }
  }
  return found;
}
