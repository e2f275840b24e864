// Reads what a journal says of a run's files and calls. The run may have been imported, so every record is checked.

import type { Store } from "@reins/core";
import { type Entry, type FileBody, hydrate, pathOf, readDefinition, readPages } from "@reins/engine";
import { writingTools } from "../tool-names.ts";
import type { BlobHolders } from "../workspace/content.ts";
import { readEarlierFiles } from "../workspace/earlier-files.ts";
import { refuseMalformed } from "../workspace/record-schema.ts";

/** Any call of the run, whether or not it changed a file. */
export interface KnownCall {
  path: string;
  callId?: string;
  /** The position of its latest record. */
  end: number;
}

/** A follow-up's `files` begin with those of the earlier runs, and its own positions are counted on from there. */
export interface Records {
  files: Entry<FileBody>[];
  /** The records up to this position are those of the runs that this one continues. */
  inheritedUntil: number;
  holders: BlobHolders;
  calls: KnownCall[];
  /** The paths of the calls that could change files, and that ran with no snapshot. */
  untracked: string[];
}

export async function readRecords(store: Store, runId: string): Promise<Records> {
  const definition = await readDefinition(store, runId);
  const { dryRun } = definition;
  const { records: earlier, holders } = await readEarlierFiles(store, definition);
  const files: Entry<FileBody>[] = earlier.map((record, position) => ({ ...record, position }));
  const calls = new Map<string, KnownCall>();
  const writers = new Set<string>();

  let position = earlier.length;
  for await (const page of readPages(store, runId)) {
    for (const record of page) {
      const { key, body } = record;
      if (body.type === "files") {
        await hydrate(store, runId, record);
        refuseMalformed(runId, position - earlier.length, body);
        files.push({ ...record, body, position });
      }
      if (body.type === "tool.started" || body.type === "tool.completed") {
        calls.set(key, { path: pathOf(key), callId: body.callId, end: position });
      }
      if (body.type === "tool.started" && writingTools.includes(body.tool) && !dryRun) writers.add(key);
      position++;
    }
  }

  for (const { key } of files.slice(earlier.length)) writers.delete(key);
  // A follow-up that was stored without `continued` has copies of the earlier records.
  const copies = definition.continues && !definition.fork ? (definition.files?.records.length ?? 0) : 0;
  const inheritedUntil = files[earlier.length + copies - 1]?.position ?? -1;
  return { files, inheritedUntil, holders, calls: [...calls.values()], untracked: [...writers].map(pathOf) };
}
