import { isJsonObject, ReinsError, type Store } from "@reins/core";
import { sha256 } from "./digest.ts";
import type { JournalRecord } from "./record.ts";

const largestInline = 16_384;
const pageSize = 2000;

/** The fields that go to a blob when they are large. The ledger reads none, so totals need no blob to be fetched. */
const detachable = [
  "output",
  "shown",
  "variables",
  "message",
  "messages",
  "instructions",
  "input",
  "media",
  "value",
  "definition",
  "changes",
  "files",
];

/** The record as one line. Its large fields are added to `blobs`. */
export function encode(record: JournalRecord, bodyJson: string, blobs: Map<string, Uint8Array>): string {
  const { key, role, digest, recovery, seq, time, body } = record;
  const head = { key, role, digest, recovery, seq, time };
  if (bodyJson.length <= largestInline) return `${JSON.stringify(head).slice(0, -1)},"body":${bodyJson}}`;
  const kept: Record<string, unknown> = { ...body };
  const hashes: Record<string, string> = {};
  for (const field of detachable) {
    const json: string | undefined = JSON.stringify(kept[field]);
    if (json === undefined || json.length <= largestInline) continue;
    const content = Buffer.from(json);
    const hash = sha256(content);
    hashes[field] = hash;
    blobs.set(hash, content);
    delete kept[field];
  }
  return JSON.stringify({ ...head, body: kept, blobs: hashes });
}

export function decode(runId: string, line: string): JournalRecord {
  try {
    const record: unknown = JSON.parse(line);
    if (isJsonObject(record) && typeof record.key === "string" && isJsonObject(record.body)) {
      return record as unknown as JournalRecord;
    }
  } catch {
    // Reported below, like any other line that is not a record.
  }
  throw damaged(runId, "holds a line that is not a record");
}

export async function readBlob(store: Pick<Store, "blob">, runId: string, hash: string): Promise<Uint8Array> {
  const content = await store.blob(runId, hash);
  if (!content) throw damaged(runId, `has lost the blob ${hash}`);
  if (sha256(content) !== hash) throw damaged(runId, `has a blob that no longer matches its hash, ${hash}`);
  return content;
}

/** Puts a record's blobs back into its body, in place. */
export async function hydrate<Record extends JournalRecord>(
  store: Pick<Store, "blob">,
  runId: string,
  record: Record,
): Promise<Record> {
  for (const [field, hash] of Object.entries(record.blobs ?? {})) {
    const content = await readBlob(store, runId, hash);
    Object.assign(record.body, { [field]: JSON.parse(new TextDecoder().decode(content)) });
  }
  record.blobs = undefined;
  return record;
}

/** The journal in pages, from a position. Blobs are left out until `hydrate`. */
export async function* readPages(store: Store, runId: string, from = 0): AsyncGenerator<JournalRecord[]> {
  for await (const { lines } of readLines(store, runId, from)) yield lines.map((line) => decode(runId, line));
}

/** The same pages as they are stored, each with its position. */
export async function* readLines(
  store: Store,
  runId: string,
  start: number,
): AsyncGenerator<{ from: number; lines: string[] }> {
  for (let from = start; ; from += pageSize) {
    const lines = await store.read(runId, from, pageSize);
    yield { from, lines };
    if (lines.length < pageSize) return;
  }
}

export function damaged(runId: string, how: string): ReinsError {
  return new ReinsError("STORE_DAMAGED", `The journal of run ${runId} ${how}.`, {
    hint: "Restore the store from a backup. Nothing in it has been changed.",
  });
}
