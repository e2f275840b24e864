import { createHash, randomUUID } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { access, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type Confinement,
  hasCode,
  type Json,
  type JsonObject,
  ReinsError,
  type ToolContext,
  type ToolOutput,
} from "@reins/core";
import { z } from "zod";
import { withFile, withFileErrors } from "./open.ts";
import { authorizedLocation, locate } from "./paths.ts";

/** What a replacement saves in the journal before it touches the file. */
const noteSchema = z.object({
  output: z.object({ sha256Before: z.string().nullable(), sha256After: z.string() }),
  temporaryId: z.uuid(),
});

/** The newest queued change of each file, by real path. */
const lastChange = new Map<string, Promise<unknown>>();

/**
 * Replaces a file with what `produce` returns, so that a reader or a crash sees the old content or the new, never a
 * mixture. Changes to one file are queued, or parallel edits would overwrite each other.
 */
export async function replaceFile(
  confinement: Confinement,
  givenPath: string,
  context: ToolContext,
  produce: (real: string) => Promise<{ content: Buffer; details?: JsonObject }>,
): Promise<JsonObject> {
  if (!confinement.writable || context.constraints.sandbox?.readOnly) {
    throw new ReinsError("DENIED", `${givenPath} cannot be changed: this call is confined to reading.`, {
      hint: "Describe the change instead.",
    });
  }
  const { real } = await authorizedLocation(confinement, givenPath, "write", context);

  async function change(): Promise<JsonObject> {
    const { content, details } = await produce(real);
    const before = await hashFile(real, givenPath, context.signal);
    context.signal.throwIfAborted();
    const output = {
      path: givenPath,
      bytes: content.length,
      sha256Before: before?.hash ?? null,
      sha256After: createHash("sha256").update(content).digest("hex"),
      ...details,
    };
    const temporaryId = randomUUID();
    await context.saveNote?.({ output, temporaryId });

    // A link may have changed while this call was queued.
    await authorizedLocation(confinement, givenPath, "write", context);
    await withFileErrors(givenPath, () => writeAtomically(real, temporaryId, content, before?.stats));
    return output;
  }

  const previous = lastChange.get(real) ?? Promise.resolve();
  const queued = previous.then(change, change);
  lastChange.set(real, queued);
  return queued.finally(() => {
    if (lastChange.get(real) === queued) lastChange.delete(real);
  });
}

/** A replacement is atomic, so after a crash the file's hash tells whether it happened. */
export async function recoverReplacement(
  confinement: Confinement,
  givenPath: string,
  note: Json,
): Promise<ToolOutput | "retry" | "unknown"> {
  const { output, temporaryId } = noteSchema.parse(note);
  const { real } = await locate(confinement, givenPath);
  await rm(temporaryFile(real, temporaryId), { force: true });

  const hash = (await hashFile(real, givenPath))?.hash ?? null;
  if (hash === output.sha256After) return { output: (note as JsonObject).output ?? null };
  // Anything else is someone's later work, which a second write could destroy.
  return hash === output.sha256Before ? "retry" : "unknown";
}

function temporaryFile(real: string, id: string): string {
  return join(dirname(real), `.reins-${id}.tmp`);
}

/** Stored with an approval, which then holds only while the file has the content that the person was shown. */
export async function currentFileHash(
  confinement: Confinement,
  givenPath: string,
  context: ToolContext,
): Promise<{ fileHash: string }> {
  const { real } = await authorizedLocation(confinement, givenPath, "write", context);
  // An earlier call of the same turn may still remove a folder in the file's place, so a failure is no error yet.
  const found = await hashFile(real, givenPath, context.signal).catch(() => ({ hash: "unreadable" }));
  return { fileHash: found?.hash ?? "absent" };
}

export function ignoreMissingFile(error: unknown): undefined {
  if (hasCode(error, "FILE_NOT_FOUND")) return undefined;
  throw error;
}

function hashFile(
  real: string,
  givenPath: string,
  signal?: AbortSignal,
): Promise<{ hash: string; stats: Stats } | undefined> {
  return withFile(real, givenPath, async (file, stats) => {
    const hash = createHash("sha256");
    for await (const chunk of file.createReadStream({ autoClose: false })) {
      signal?.throwIfAborted();
      hash.update(chunk);
    }
    return { hash: hash.digest("hex"), stats };
  }).catch(ignoreMissingFile);
}

async function writeAtomically(
  real: string,
  temporaryId: string,
  content: Buffer,
  existing: Stats | undefined,
): Promise<void> {
  const folder = dirname(real);
  // A rename would replace even a file whose mode forbids writing.
  if (existing) await access(real, constants.W_OK);
  else await mkdir(folder, { recursive: true });

  const temporary = temporaryFile(real, temporaryId);
  try {
    const file = await open(temporary, "wx", existing ? 0o600 : 0o666);
    try {
      await file.writeFile(content);
      if (existing) {
        // Only a privileged process can change a file's owner.
        await file.chown(existing.uid, existing.gid).catch(() => undefined);
        await file.chmod(existing.mode & 0o777);
      }
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, real);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  await syncFolder(folder);
}

/** Makes the rename durable before the journal says that it happened. Not every file system can. */
async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, "r").catch(() => undefined);
  await folder?.sync().catch(() => undefined);
  await folder?.close();
}
