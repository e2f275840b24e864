import { dirname } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject, jsonSchema, messageOf, ReinsError } from "@reins/core";
import { parseObject } from "@reins/core/internal";
import { z } from "zod";

const maxFileLength = 1024 * 1024;
const header = "# Written by `reins policy compile`. Edit the policy instead.\n";

export type Read = (path: string) => Promise<string | undefined>;

/** How to change one value in a settings file and leave the rest of its text alone. */
export interface Format {
  empty: string;
  /** Throws if the text is not an object in this format. */
  parse(text: string): JsonObject;
  /** `undefined` removes the value. An index one past a list's end appends. */
  set(text: string, path: (string | number)[], value: Json | undefined): string;
}

const pathSchema = z.array(z.string()).min(1);
const editSchema = z.union([
  z.strictObject({ path: pathSchema, value: jsonSchema }),
  z.strictObject({ path: pathSchema, items: z.array(jsonSchema) }),
]);
const recordSchema = z.object({ written: z.array(editSchema) });

/** Sets a value, or makes sure that a list has some items. */
export type Edit = z.infer<typeof editSchema>;

export interface Merged {
  files: Record<string, string>;
  /** The merged value at a path. */
  at(...path: string[]): Json | undefined;
}

/**
 * Merges edits into the user's settings. A record beside the file says which entries came from the policy, so that a
 * grant is taken back once the policy no longer gives it, and the user's own entries never are.
 */
export async function mergeSettings(
  file: string,
  format: Format,
  edits: Edit[],
  read: Read,
  recordFile = `${dirname(file)}/reins.lock`,
): Promise<Merged> {
  const [found = "", record] = await Promise.all([read(file), read(recordFile)]);
  const earlier = record === undefined ? [] : recordSchema.safeParse(parseObject(record)).data?.written;
  if (!earlier) throw mergeError(recordFile, "It is not a record that Reins wrote.");
  if (found.length > maxFileLength) throw mergeError(file, "It is larger than 1 MB.");

  let text = found.trim() ? found : format.empty;
  let settings: JsonObject;
  try {
    settings = format.parse(text);
  } catch (error) {
    throw mergeError(file, messageOf(error));
  }
  const at = (...path: string[]): Json | undefined => valueAt(settings, path, file);
  function set(path: (string | number)[], value: Json | undefined): void {
    text = format.set(text, path, value);
    settings = format.parse(text);
  }
  function listAt(path: string[]): Json[] {
    const list = at(...path) ?? [];
    if (!Array.isArray(list)) throw mergeError(file, `${path.join(".")} is not a list.`);
    return list;
  }

  // Take back what an earlier compile wrote and the policy no longer gives.
  for (const old of earlier) {
    const next = editAt(edits, old.path);
    if ("items" in old) {
      for (const item of old.items.filter((candidate) => !has(itemsOf(next), candidate))) {
        const index = listAt(old.path).findIndex((other) => isDeepStrictEqual(other, item));
        if (index >= 0) set([...old.path, index], undefined);
      }
    } else if (!next && isDeepStrictEqual(at(...old.path), old.value)) {
      set(old.path, undefined);
    }
  }

  // Apply the edits. An entry that the user already had is not recorded, so that it is never taken back.
  const written: Edit[] = [];
  for (const edit of edits) {
    const { path } = edit;
    const old = editAt(earlier, path);
    if ("value" in edit) {
      const differs = !isDeepStrictEqual(at(...path), edit.value);
      if (differs) set(path, edit.value);
      if (differs || old) written.push(edit);
      continue;
    }
    const wanted = edit.items.filter((item, index) => !has(edit.items.slice(0, index), item));
    const missing = wanted.filter((item) => !has(listAt(path), item));
    if (at(...path) === undefined) set(path, missing);
    else for (const item of missing) set([...path, listAt(path).length], item);
    const items = wanted.filter((item) => has(missing, item) || has(itemsOf(old), item));
    if (items.length > 0) written.push({ path, items });
  }

  const lines = written.map((edit) => `  ${JSON.stringify(edit)}`).join(",\n");
  return { files: { [file]: text, [recordFile]: `{ "written": [\n${lines}\n] }\n` }, at };
}

/** A file that Reins writes whole. Throws if the user has written one of the same name. */
export async function generatedFile(file: string, blocks: string[], read: Read): Promise<Record<string, string>> {
  const found = await read(file);
  if (found?.trim() && !found.startsWith(header.trimEnd())) throw mergeError(file, "Reins did not write it.");
  return { [file]: [header, ...blocks.map((block) => `${block}\n`)].join("\n") };
}

function valueAt(settings: JsonObject, path: string[], file: string): Json | undefined {
  let value: Json | undefined = settings;
  for (const [depth, key] of path.entries()) {
    if (value === undefined) break;
    if (!isJsonObject(value)) throw mergeError(file, `${path.slice(0, depth).join(".")} is not an object.`);
    value = Object.hasOwn(value, key) ? value[key] : undefined;
  }
  return value;
}

function editAt(edits: Edit[], path: string[]): Edit | undefined {
  return edits.find((edit) => isDeepStrictEqual(edit.path, path));
}

function itemsOf(edit: Edit | undefined): Json[] {
  return edit && "items" in edit ? edit.items : [];
}

function has(items: Json[], item: Json): boolean {
  return items.some((other) => isDeepStrictEqual(other, item));
}

function mergeError(file: string, reason: string): ReinsError {
  return new ReinsError("INVALID_INPUT", `${file} cannot be merged into. ${reason}`, {
    hint: "Mend it or move it away, then compile again. Nothing was written.",
  });
}
