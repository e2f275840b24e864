import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import {
  approvalSchema,
  messageOf,
  ReinsError,
  runIdSchema,
  type Store,
  type StoredRun,
  suspensionSchema,
} from "@reins/core";
import { decode, journalFormat, newClaim, readBlob, readDefinition, runIdOf, sha256 } from "@reins/engine";
import { encodingOf } from "@reins/formats";
import { z } from "zod";

const pageSize = 2000;
/** A longer first line is parsed only if it starts as a header does. Some other JSON file could fill the memory. */
const longestUnknownLine = 1024 * 1024;

const headerSchema = z.object({
  reins: z.literal("run"),
  format: z.int(),
  run: z.object({ id: runIdSchema, name: z.string(), tenant: z.string().optional(), createdAt: z.number() }),
  state: z.object({
    status: z.enum(["running", "suspended", "completed", "failed", "cancelled"]),
    suspension: suspensionSchema.optional(),
    pending: z.array(approvalSchema),
  }),
});

const lineSchema = z.union([
  z.object({ record: z.looseObject({ key: z.string(), time: z.number(), body: z.looseObject({ type: z.string() }) }) }),
  z.object({ blob: z.string(), base64: z.string() }),
  z.object({ inbox: z.string(), message: z.string() }),
  z.object({ end: z.int(), sha256: z.string().optional() }),
]);

/**
 * JSON lines: a header, the records, the blobs that they name, the inbox, and a last line that counts the records and
 * sums all the other lines.
 */
export async function* exportRun(
  store: Store,
  { id, name, tenant, createdAt, state, length }: StoredRun,
): AsyncGenerator<string> {
  const sum = createHash("sha256");
  const line = (value: unknown): string => {
    const text = JSON.stringify(value);
    sum.update(text);
    return `${text}\n`;
  };
  yield line({ reins: "run", format: journalFormat, run: { id, name, tenant, createdAt }, state });
  const hashes = new Set<string>();
  for (let from = 0; from < length; from += pageSize) {
    for (const text of await store.read(id, from, Math.min(pageSize, length - from))) {
      for (const hash of blobsOf(id, text)) hashes.add(hash);
      yield line({ record: decode(id, text) });
    }
  }
  for (const hash of hashes)
    yield line({ blob: hash, base64: Buffer.from(await readBlob(store, id, hash)).toString("base64") });
  for (const [key, message] of await store.inbox(id)) yield line({ inbox: key, message });
  yield `${JSON.stringify({ end: length, sha256: sum.digest("hex") })}\n`;
}

function blobsOf(runId: string, text: string): string[] {
  const { blobs = {}, body } = decode(runId, text);
  const brought = body.type === "created" ? (body.artifacts ?? []) : [];
  return [...Object.values(blobs), ...brought, ...(body.type === "artifact.created" ? [body.artifact.id] : [])];
}

/** A shell may have saved the file as UTF-16, or with a BOM or CRLF. */
async function* linesOf(file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let partial = "";
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    yield* lines;
  }
  yield partial;
}

/**
 * The header decides which tenant sees a run, but it is the recorded principal that a resume acts as, and a pending
 * approval names the run that its answer wakes.
 */
async function isAsLabelled(
  { run, state }: z.infer<typeof headerSchema>,
  records: string[],
  blobs: Map<string, Uint8Array>,
): Promise<boolean> {
  const scratch = (await import("@reins/store-memory")).memoryStore();
  const named = records.flatMap((text) => blobsOf(run.id, text));
  const needed = new Map([...blobs].filter(([hash]) => named.includes(hash)));
  await scratch.create(run, newClaim(1000), { position: 0, records, blobs: needed, state });
  const { principal } = await readDefinition(scratch, run.id);
  const hasOwnApprovals = state.pending.every(({ id, runId }) => runId === run.id && runIdOf(id) === run.id);
  return principal?.tenant === run.tenant && hasOwnApprovals;
}

/** Checks the whole file before it changes the store, and gives the run's id. */
export async function importRun(store: Store, file: string, tenant: string | undefined): Promise<string> {
  let header: z.infer<typeof headerSchema> | undefined;
  const [records, blobs, inbox] = [[] as string[], new Map<string, Uint8Array>(), new Map<string, string>()];
  const sum = createHash("sha256");
  let claimed: string | undefined;
  let [lineNumber, end] = [0, -1];
  const refuse = (why: string): ReinsError =>
    new ReinsError("INVALID_INPUT", `${file}${lineNumber ? `:${lineNumber}` : ""}: ${why}`, {
      hint: "Export the run again with `reins export`.",
    });
  try {
    for await (const text of linesOf(file)) {
      lineNumber++;
      if (text.trim() === "") continue;
      if (!header && text.length > longestUnknownLine && !text.startsWith('{"reins":'))
        throw refuse("This is not a line of an exported run.");
      const value: unknown = JSON.parse(text);
      const line = header && lineSchema.parse(value);
      if (!line || !("end" in line)) sum.update(JSON.stringify(value));
      if (!line) {
        header = headerSchema.parse(value);
        if (header.format > journalFormat)
          throw new ReinsError("STORE_TOO_NEW", `${file} is from a newer Reins.`, { hint: "Upgrade Reins." });
        continue;
      }
      // Not zod's copy, which has its keys in another order.
      if ("record" in line) records.push(JSON.stringify((value as typeof line).record));
      else if ("inbox" in line) inbox.set(line.inbox, line.message);
      else if ("end" in line) [end, claimed] = [line.end, line.sha256];
      else if (sha256(Buffer.from(line.base64, "base64")) === line.blob)
        blobs.set(line.blob, Buffer.from(line.base64, "base64"));
      else throw refuse("This blob does not match its hash.");
    }
  } catch (error) {
    if (ReinsError.is(error)) throw error;
    if (lineNumber === 0) throw refuse(`It cannot be read: ${messageOf(error)}.`);
    throw refuse(header ? "This line is cut short or damaged." : "This is not a line of an exported run.");
  }
  // What follows is about the whole file.
  lineNumber = 0;
  const id = header?.run.id ?? "";
  const whole =
    end === records.length && end > 0 && records.every((text) => blobsOf(id, text).every((hash) => blobs.has(hash)));
  if (!header || !whole) throw refuse("The file is incomplete.");
  if (claimed !== undefined && claimed !== sum.digest("hex"))
    throw refuse("The file has changed since it was exported.");
  if (tenant !== undefined && header.run.tenant !== tenant)
    throw new ReinsError("INVALID_INPUT", `${file} is not a run of this tenant.`);
  if (!(await isAsLabelled(header, records.slice(0, 1), blobs)))
    throw refuse("Its first line does not describe the run that it holds.");
  await store.create(header.run, newClaim(1000), { position: 0, records, blobs, state: header.state, release: true });
  for (const [key, message] of inbox) await store.post(id, key, message);
  return id;
}
