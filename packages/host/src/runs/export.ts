import { createHash } from "node:crypto";
import type { Store, StoredRun } from "@reins/core";
import { decode, journalFormat, readBlob } from "@reins/engine";

const pageSize = 2000;

/**
 * Writes a whole run as JSON lines: a header, the records, the blobs that they refer to, and the inbox. The last line
 * has the number of records and a checksum of all the other lines. `import.ts` reads this format.
 */
export async function* exportRun(
  store: Store,
  { id, name, tenant, createdAt, state, length }: StoredRun,
): AsyncGenerator<string> {
  const checksum = createHash("sha256");
  function line(value: unknown): string {
    const text = JSON.stringify(value);
    checksum.update(text);
    return `${text}\n`;
  }

  yield line({ reins: "run", format: journalFormat, run: { id, name, tenant, createdAt }, state });

  const hashes = new Set<string>();
  for (let from = 0; from < length; from += pageSize) {
    const page = await store.read(id, from, Math.min(pageSize, length - from));
    for (const record of page) {
      for (const hash of blobHashesIn(id, record)) hashes.add(hash);
      yield line({ record: decode(id, record) });
    }
  }

  for (const hash of hashes) {
    const bytes = await readBlob(store, id, hash);
    yield line({ blob: hash, base64: Buffer.from(bytes).toString("base64") });
  }
  for (const [key, message] of await store.inbox(id)) yield line({ inbox: key, message });

  yield `${JSON.stringify({ end: length, sha256: checksum.digest("hex") })}\n`;
}

/** The blobs that a journal record refers to: its large fields, and the content of its artifacts. */
export function blobHashesIn(runId: string, record: string): string[] {
  const { blobs = {}, body } = decode(runId, record);
  const hashes = Object.values(blobs);
  if (body.type === "created") return hashes.concat(body.artifacts ?? []);
  if (body.type === "artifact.created") return hashes.concat(body.artifact.id);
  return hashes;
}
