// Moves the content of changed files between the object store, which is this machine's, and the journal's blobs.
import { ReinsError, type Store } from "@reins/core";
import { type FileLog, type RecordedChange, type RecordedVersion, readBlob } from "@reins/engine";
import type { FileChange, ObjectStore } from "@reins/workspace";

/** What one record may add to the journal. The rest of its content stays in the object store. */
const maxBlobs = 5000;
const maxBlobBytes = 64 * 1024 * 1024;

/** Content by its object id. */
export type Contents = Map<string, Uint8Array>;

/** By a blob's hash, the earlier run of the conversation that has it. */
export type BlobHolders = Map<string, string>;

/** Where the blobs that a run's records name are, its earlier runs' records included. */
export interface BlobSource {
  store: Store;
  runId: string;
  holders: BlobHolders;
}

export function readContent({ store, runId, holders }: BlobSource, hash: string): Promise<Uint8Array> {
  return readBlob(store, holders.get(hash) ?? runId, hash);
}

/** Reads as much of these versions' content as the journal may hold. */
export async function contentForJournal(
  objects: ObjectStore,
  { secrets }: FileLog,
  versions: (RecordedVersion | undefined)[],
): Promise<Contents> {
  const chosen = new Set<string>();
  let bytes = 0;
  for (const version of versions) {
    if (!version || chosen.has(version.oid)) continue;
    if (chosen.size === maxBlobs || bytes + version.size > maxBlobBytes) continue;
    chosen.add(version.oid);
    bytes += version.size;
  }
  if (chosen.size === 0) return new Map();

  const contents = await objects.read([...chosen]);
  const spellings = secrets.list().flatMap(({ plain }) => [Buffer.from(plain), Buffer.from(plain, "utf16le")]);
  for (const [oid, content] of contents) {
    const buffer = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
    if (spellings.some((secret) => buffer.includes(secret))) contents.delete(oid);
  }
  return contents;
}

/** Adds the contents to the journal's next commit, so the record that names them must be appended with no wait. */
export function withBlobs(log: FileLog, changes: FileChange[], contents: Contents): RecordedChange[] {
  function recorded(version: RecordedVersion | undefined): RecordedVersion | undefined {
    const content = version && contents.get(version.oid);
    return content ? { ...version, blob: log.addBlob(content) } : version;
  }
  return changes.map(({ path, before, after }) => ({ path, before: recorded(before), after: recorded(after) }));
}

/** Puts into the object store what it lacks of these changes. Gives the paths whose content the journal lacks too. */
export async function restoreContent(
  objects: ObjectStore,
  source: BlobSource,
  changes: RecordedChange[],
  sides: ("before" | "after")[] = ["before", "after"],
): Promise<string[]> {
  const versions = changes.flatMap((change) => sides.flatMap((side) => change[side] ?? []));
  const missing = new Set(await objects.missing([...new Set(versions.map(({ oid }) => oid))]));

  let batch: { oid: string; content: Uint8Array }[] = [];
  let batchBytes = 0;
  async function writeBatch(): Promise<void> {
    const oids = await objects.write(batch.map(({ content }) => content));
    if (batch.some(({ oid }, index) => oid !== oids[index])) {
      const message = `The journal of run ${source.runId} has a file whose content is not as recorded.`;
      throw new ReinsError("STORE_DAMAGED", message);
    }
    batch = [];
    batchBytes = 0;
  }

  for (const { oid, blob } of versions) {
    if (blob === undefined || !missing.delete(oid)) continue;
    const content = await readContent(source, blob);
    batch.push({ oid, content });
    batchBytes += content.length;
    if (batchBytes > maxBlobBytes) await writeBatch();
  }
  if (batch.length > 0) await writeBatch();

  const lacking = changes.filter((change) => sides.some((side) => missing.has(change[side]?.oid ?? "")));
  return [...new Set(lacking.map(({ path }) => path))];
}

export function contentMissing(paths: string[]): ReinsError {
  return new ReinsError("CONTENT_MISSING", `The journal does not hold the content of ${listPaths(paths)}.`, {
    hint:
      "A file that holds a secret, or is part of a very large change, is kept only in .reins/snapshots of the " +
      "project where the run recorded it. Do this there.",
  });
}

const maxPathsShown = 10;

/** For a message. A name is quoted, since it may hold any character. */
export function listPaths(paths: string[]): string {
  const listed = paths.slice(0, maxPathsShown).map((path) => JSON.stringify(path));
  const more = paths.length > maxPathsShown ? ` and ${paths.length - maxPathsShown} more` : "";
  return listed.join(", ") + more;
}
