import { createHash, type Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import {
  approvalSchema,
  begunWaitSchema,
  hasCode,
  messageOf,
  ReinsError,
  runIdSchema,
  type Store,
  type StoredRun,
  storeErrors,
  suspensionSchema,
  usageSchema,
} from "@reins/core";
import {
  contentBlobsOf,
  type Definition,
  decode,
  identityOf,
  journalFormat,
  newClaim,
  noteFollowUp,
  ownerDigestOf,
  readDefinition,
  runIdOf,
  sha256,
} from "@reins/engine";
import { encodingOf } from "@reins/formats";
import { z } from "zod";
import { faultOfRecord } from "../workspace/record-schema.ts";
import { blobHashesIn, fileRecordIn } from "./export.ts";

/**
 * A longer first line is parsed only if it starts like a header. Parsing some other JSON file could fill the memory.
 */
const maxUnrecognizedLineLength = 1024 * 1024;

const changed = "The file has changed since it was exported.";

const headerSchema = z.object({
  reins: z.literal("run"),
  format: z.int(),
  run: z.object({ id: runIdSchema, name: z.string(), tenant: z.string().optional(), createdAt: z.number() }),
  state: z.object({
    status: z.enum(["running", "suspended", "completed", "failed", "cancelled"]),
    suspension: suspensionSchema.optional(),
    pending: z.array(approvalSchema),
    waits: z.array(begunWaitSchema).optional(),
    usage: usageSchema.optional(),
    wake: z.object({ at: z.int().min(0).max(8.64e15).optional(), keys: z.array(z.string()) }).optional(),
  }),
});

const lineSchema = z.union([
  z.object({ record: z.looseObject({ key: z.string(), time: z.number(), body: z.looseObject({ type: z.string() }) }) }),
  z.object({ blob: z.string(), base64: z.string() }),
  z.object({ inbox: z.string(), message: z.string() }),
  z.object({ end: z.int(), sha256: z.string().optional() }),
]);

type Header = z.infer<typeof headerSchema>;

/** One run in an exported file. A file that is empty or cut short lacks its header or its footer. */
interface ExportedRun {
  header?: Header;
  records: string[];
  blobs: Map<string, Uint8Array>;
  inbox: Map<string, string>;
  /** The last line: `end` is the number of records. */
  footer?: { end: number; sha256?: string };
  /** Of every line but the last. */
  checksum: Hash;
}

type CheckedRun = ExportedRun & { header: Header; definition: Definition };

/**
 * Adds a run written by `exportRun` to the store, with the runs that it continues, and gives its id. The whole file is
 * checked before anything is stored.
 */
export async function importRun(store: Store, file: string, tenant: string | undefined): Promise<string> {
  const runs: CheckedRun[] = [];
  for (const exported of await readExport(file)) runs.push(await checkRun(file, exported, tenant));
  const [newest] = runs;
  if (!newest) throw badExport(file, "The file is incomplete.");
  checkLinks(file, runs);

  const missing: CheckedRun[] = [];
  for (const [index, each] of runs.entries()) {
    const stored = await store.get(each.header.run.id);
    const pointer = runs[index - 1]?.definition.continues;
    if (!stored) missing.unshift(each);
    // An earlier run may have come with another of its follow-ups.
    else if (!pointer || !(await isSameRun(store, stored, each, pointer.length))) throw alreadyThere(file, stored.id);
  }

  for (const { header, definition, records, blobs, inbox } of missing) {
    const { run, state } = header;
    // Its turn in line stayed in the other store, so it is due at once, and meets this one's quotas.
    if (state.suspension?.reason === "quota") state.wake = { at: 0, keys: [] };
    const owner = ownerDigestOf(definition.principal);
    await noteFollowUp(store, run.id, definition);
    try {
      await store.create({ ...run, owner }, newClaim(1000), { position: 0, records, blobs, state, release: true });
    } catch (error) {
      throw hasCode(error, "RUN_EXISTS") ? alreadyThere(file, run.id) : error;
    }
    for (const [key, message] of inbox) await store.post(run.id, key, message);
  }
  return newest.header.run.id;
}

async function checkRun(file: string, exported: ExportedRun, tenant: string | undefined): Promise<CheckedRun> {
  const { header, footer, checksum } = exported;
  if (!header || !(await isComplete(file, header.run.id, exported))) throw badExport(file, "The file is incomplete.");
  if (footer?.sha256 !== undefined && footer.sha256 !== checksum.digest("hex")) {
    throw badExport(file, changed);
  }
  if (tenant !== undefined && header.run.tenant !== tenant) {
    throw new ReinsError("INVALID_INPUT", `${file} is not a run of this tenant.`);
  }
  const definition = await definitionOf(header, exported);
  if (!headerMatchesRun(header, definition)) {
    throw badExport(file, "Its first line does not describe the run that it holds.");
  }
  return { ...exported, header, definition };
}

/** Each run must continue the next one in the file. A pointer to anything else could reach another's conversation. */
function checkLinks(file: string, runs: CheckedRun[]): void {
  for (const [index, { definition }] of runs.entries()) {
    const { continues, principal } = definition;
    const earlier = runs[index + 1];
    if (!earlier && !continues) return;
    if (!earlier) throw badExport(file, "The file is incomplete: it lacks the start of the conversation.");
    const isLinked =
      continues?.runId === earlier.header.run.id &&
      continues.createdAt === earlier.header.run.createdAt &&
      continues.length <= earlier.records.length &&
      identityOf(principal) === identityOf(earlier.definition.principal);
    if (!isLinked) throw badExport(file, "It holds several runs that are not one conversation.");
  }
}

async function isSameRun(store: Store, stored: StoredRun, copy: CheckedRun, length: number): Promise<boolean> {
  const { tenant, createdAt } = copy.header.run;
  if (stored.tenant !== tenant || stored.createdAt !== createdAt) return false;
  const parsed = (records: string[]): unknown[] => records.map((record) => decode(stored.id, record));
  return isDeepStrictEqual(parsed(await store.read(stored.id, 0, length)), parsed(copy.records.slice(0, length)));
}

/** The store's own hint is to choose another id, which an import cannot do. */
function alreadyThere(file: string, runId: string): ReinsError {
  return new ReinsError("RUN_EXISTS", storeErrors.runExists(runId).message, {
    hint: `An imported run keeps its id. Import it into another store, or check it in place: \`reins replay ${file}\`.`,
  });
}

function badExport(location: string, reason: string): ReinsError {
  return new ReinsError("INVALID_INPUT", `${location}: ${reason}`, {
    hint: "Export the run again with `reins export`.",
  });
}

function emptyRun(): ExportedRun {
  return { records: [], blobs: new Map(), inbox: new Map(), checksum: createHash("sha256") };
}

/** Parses the file line by line. */
async function readExport(file: string): Promise<ExportedRun[]> {
  let exported = emptyRun();
  const runs = [exported];
  let lineNumber = 0;
  const badLine = (reason: string): ReinsError => badExport(`${file}:${lineNumber}`, reason);

  function readHeader(text: string): Header {
    if (text.length > maxUnrecognizedLineLength && !text.startsWith('{"reins":')) {
      throw badLine("This is not a line of an exported run.");
    }
    const value: unknown = JSON.parse(text);
    exported.checksum.update(JSON.stringify(value));

    const header = headerSchema.parse(value);
    if (header.format > journalFormat) {
      throw new ReinsError("STORE_TOO_NEW", `${file} is from a newer Reins.`, { hint: "Upgrade Reins." });
    }
    return header;
  }

  function readLine(text: string): void {
    const value: unknown = JSON.parse(text);
    const line = lineSchema.parse(value);
    if ("end" in line) {
      exported.footer = line;
      return;
    }

    exported.checksum.update(JSON.stringify(value));
    if ("record" in line) {
      // Taken from `value`, because zod's copy has its keys in another order.
      exported.records.push(JSON.stringify((value as typeof line).record));
    } else if ("inbox" in line) {
      exported.inbox.set(line.inbox, line.message);
    } else {
      const bytes = Buffer.from(line.base64, "base64");
      if (sha256(bytes) !== line.blob) throw badLine("This blob does not match its hash.");
      exported.blobs.set(line.blob, bytes);
    }
  }

  try {
    for await (const text of linesOf(file)) {
      lineNumber++;
      if (text.trim() === "") continue;
      if (exported.footer) {
        // Only the run that this one continues may follow its last line.
        if (!text.includes('"reins"')) throw badExport(file, changed);
        exported = emptyRun();
        runs.push(exported);
      }
      if (exported.header) readLine(text);
      else exported.header = readHeader(text);
    }
  } catch (error) {
    if (ReinsError.is(error)) throw error;
    if (lineNumber === 0) throw badExport(file, `It cannot be read: ${messageOf(error)}.`);
    throw badLine(exported.header ? "This line is cut short or damaged." : "This is not a line of an exported run.");
  }
  return runs;
}

/** Streams a file's lines. A shell's redirection may have saved it as UTF-16, or with a byte order mark or CRLF. */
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

async function isComplete(file: string, runId: string, { records, blobs, footer }: ExportedRun): Promise<boolean> {
  if (records.length === 0 || footer?.end !== records.length) return false;
  const hasAll = (hashes: string[]): boolean => hashes.every((hash) => blobs.has(hash));
  const inFile = { blob: async (_runId: string, hash: string) => blobs.get(hash) };
  for (const record of records) {
    if (!hasAll(blobHashesIn(runId, record))) return false;
    const files = await fileRecordIn(inFile, runId, decode(runId, record));
    const fault = files && faultOfRecord(files);
    if (fault) throw badExport(file, `A record of changed files is malformed. ${fault}`);
    if (files && !hasAll(contentBlobsOf(files))) return false;
  }
  return true;
}

/**
 * The header decides which tenant sees the run. But a resume acts as the principal in the first record, and an answer
 * wakes the run that its approval names. Both must agree with the header, or a file could reach into another tenant.
 */
function headerMatchesRun({ run, state }: Header, { principal }: Definition): boolean {
  const hasOwnApprovals = state.pending.every(({ id, runId }) => runId === run.id && runIdOf(id) === run.id);
  return principal?.tenant === run.tenant && hasOwnApprovals;
}

async function definitionOf({ run, state }: Header, exported: ExportedRun): Promise<Definition> {
  const records = exported.records.slice(0, 1);
  const hashes = records.flatMap((record) => blobHashesIn(run.id, record));
  const blobs = new Map([...exported.blobs].filter(([hash]) => hashes.includes(hash)));

  const { memoryStore } = await import("@reins/store-memory");
  const scratch = memoryStore();
  await scratch.create(run, newClaim(1000), { position: 0, records, blobs, state });
  return readDefinition(scratch, run.id);
}
