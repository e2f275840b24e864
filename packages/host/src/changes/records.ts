// Reads what a journal says of a run's files and calls. The run may have been imported, so every record is checked.
import { ReinsError, type Store } from "@reins/core";
import { type Entry, type FileBody, hydrate, pathOf, readDefinition, readPages } from "@reins/engine";
import { faultOfRecord } from "../workspace/record-schema.ts";

const fileTools = ["write", "edit", "shell"];

/** Any call of the run, whether or not it changed a file. */
export interface KnownCall {
  path: string;
  callId?: string;
  /** The position of its latest record. */
  end: number;
}

export interface Records {
  files: Entry<FileBody>[];
  calls: KnownCall[];
  /** The paths of the calls that could change files, and that ran with no snapshot. */
  untracked: string[];
}

export async function readRecords(store: Store, runId: string): Promise<Records> {
  const { dryRun } = await readDefinition(store, runId);
  const files: Entry<FileBody>[] = [];
  const calls = new Map<string, KnownCall>();
  const writers = new Set<string>();

  let position = 0;
  for await (const page of readPages(store, runId)) {
    for (const record of page) {
      const { key, body } = record;
      if (body.type === "files") {
        await hydrate(store, runId, record);
        refuseMalformed(runId, position, body);
        files.push({ ...record, body, position });
      }
      if (body.type === "tool.started" || body.type === "tool.completed") {
        calls.set(key, { path: pathOf(key), callId: body.callId, end: position });
      }
      if (body.type === "tool.started" && fileTools.includes(body.tool) && !dryRun) writers.add(key);
      position++;
    }
  }

  for (const { key } of files) writers.delete(key);
  return { files, calls: [...calls.values()], untracked: [...writers].map(pathOf) };
}

function refuseMalformed(runId: string, position: number, body: FileBody): void {
  const fault = faultOfRecord(body);
  if (fault === undefined) return;
  throw new ReinsError("STORE_DAMAGED", `Record ${position} of run ${runId} is malformed. ${fault}`, {
    hint: "No file was changed. If the run was imported, export it again from where it ran.",
  });
}
