import { createHash } from "node:crypto";
import type { Problem, Store, StoredRun } from "@reins/core";
import {
  contentBlobsOf,
  decode,
  type FileBody,
  hydrate,
  type JournalRecord,
  journalFormat,
  readBlob,
} from "@reins/engine";
import { lineageOf } from "../conversation/thread.ts";
import { listPaths } from "../workspace/content.ts";

const pageSize = 2000;

/** Writes a run, and after it each run that it continues, newest first. `import.ts` reads this format. */
export async function* exportRun(
  storeOf: (run: StoredRun) => Store,
  run: StoredRun,
  warn?: (problem: Problem) => void,
): AsyncGenerator<string> {
  for (const link of await lineageOf(storeOf(run), run)) yield* exportOne(storeOf(link.run), link.run, warn);
}

/**
 * Writes a whole run as JSON lines: a header, the records, the blobs that they refer to, and the inbox. The last line
 * has the number of records and a checksum of all the other lines.
 */
async function* exportOne(
  store: Store,
  { id, name, tenant, createdAt, state, length }: StoredRun,
  warn?: (problem: Problem) => void,
): AsyncGenerator<string> {
  const checksum = createHash("sha256");
  function line(value: unknown): string {
    const text = JSON.stringify(value);
    checksum.update(text);
    return `${text}\n`;
  }

  yield line({ reins: "run", format: journalFormat, run: { id, name, tenant, createdAt }, state });

  const hashes = new Set<string>();
  const fileRecords: FileBody[] = [];
  for (let from = 0; from < length; from += pageSize) {
    const page = await store.read(id, from, Math.min(pageSize, length - from));
    for (const text of page) {
      for (const hash of blobHashesIn(id, text)) hashes.add(hash);
      const record = decode(id, text);
      yield line({ record });

      const files = await fileRecordIn(store, id, record);
      if (!files) continue;
      fileRecords.push(files);
      for (const hash of contentBlobsOf(files)) hashes.add(hash);
    }
  }
  for (const problem of filesNotExported(id, fileRecords, state.status === "completed")) warn?.(problem);

  for (const hash of hashes) {
    const bytes = await readBlob(store, id, hash);
    yield line({ blob: hash, base64: Buffer.from(bytes).toString("base64") });
  }
  for (const [key, message] of await store.inbox(id)) yield line({ inbox: key, message });

  yield `${JSON.stringify({ end: length, sha256: checksum.digest("hex") })}\n`;
}

/** The body of a `files` record. A long list of changes is stored as a blob, so this loads blobs into `record`. */
export async function fileRecordIn(
  blobs: Pick<Store, "blob">,
  runId: string,
  record: JournalRecord,
): Promise<FileBody | undefined> {
  if (record.body.type !== "files") return undefined;
  await hydrate(blobs, runId, record);
  return record.body;
}

/** Warns of what an import will lack: content that was never stored, and changes made outside a worktree. */
function filesNotExported(runId: string, records: FileBody[], isCompleted: boolean): Problem[] {
  const withheld = new Set<string>();
  const changedInWorkspace = new Set<string>();
  for (const body of records) {
    // Only these list changes: `base` has what a worktree began with, and `after` what a call changed.
    if (body.kind !== "base" && body.kind !== "after") continue;
    for (const { path, before, after } of body.changes) {
      // What a worktree began with needs no earlier version, since the commit has that.
      const needed = body.kind === "base" ? [after] : [before, after];
      if (needed.some((version) => version && version.blob === undefined)) withheld.add(path);
      if (body.worktree === undefined) changedInWorkspace.add(path);
    }
  }

  const problems: Problem[] = [];
  if (withheld.size > 0) {
    problems.push({
      severity: "warning",
      message: `The export leaves out the content of ${listPaths([...withheld])}, which may hold a secret or was past a limit.`,
      hint: "Where the run is imported, whatever needs that content is refused.",
    });
  }
  if (changedInWorkspace.size > 0 && !isCompleted) {
    problems.push({
      severity: "warning",
      message: `The run changed ${listPaths([...changedInWorkspace])} in this workspace, and importing it elsewhere changes no file.`,
      hint: `Before you resume an imported copy, give \`git apply\` what \`reins diff ${runId}\` prints. A run in a worktree takes its files along.`,
    });
  }
  return problems;
}

/** The blobs that a journal record refers to: its large fields, and the content of its artifacts. */
export function blobHashesIn(runId: string, record: string): string[] {
  const { blobs = {}, body } = decode(runId, record);
  const hashes = Object.values(blobs);
  if (body.type === "created") return hashes.concat(body.artifacts ?? []);
  if (body.type === "artifact.created") return hashes.concat(body.artifact.id);
  return hashes;
}
