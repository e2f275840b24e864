import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, rmdir, unlink } from "node:fs/promises";
import { join } from "node:path";
import { type NamedValue, type StoredValue, storeErrors } from "@reins/core";
import {
  draftIn,
  failedWith,
  isAbandoned,
  makeFolder,
  namesIn,
  sha256,
  sweepDrafts,
  syncFolder,
  writeDurably,
} from "./folders.ts";
import { decodeLine, encodeFrame } from "./frames.ts";

// Each version of a value is the file `values/<version>`. A key's folder, `keys/<digest>`, holds one empty file, named
// for the current version. Renaming or deleting that file is the compare-and-set: it works for one process only.

const isVersion = (name: string): boolean => /^[0-9a-f-]{36}$/.test(name);

export interface ValueFiles {
  get(key: string): Promise<StoredValue | undefined>;
  all(): Promise<StoredValue[]>;
  set(value: NamedValue, expected: string | undefined): Promise<string | undefined>;
  remove(key: string, expected: string): Promise<boolean>;
  /** Deletes what processes that died in the middle of a change left behind. */
  sweep(): Promise<void>;
}

export function valueFiles(root: string): ValueFiles {
  const keys = join(root, "keys");
  const contents = join(root, "values");
  const folderOf = (key: string): string => join(keys, sha256(Buffer.from(key, "utf16le")));
  const keyFolders = (): string[] =>
    namesIn(keys).flatMap((name) => (/^[0-9a-f]{64}$/.test(name) ? [join(keys, name)] : []));
  const versionIn = (folder: string): string | undefined => namesIn(folder).find(isVersion);

  async function read(folder: string): Promise<StoredValue | undefined> {
    for (let version = versionIn(folder); version; version = versionIn(folder)) {
      const file = join(contents, version);
      const frame = await readFile(file).catch((error) => {
        if (!failedWith(error, "ENOENT")) throw error;
      });
      const value = frame && (decodeLine(frame) as NamedValue | undefined);
      if (value) return { ...value, version };
      // Otherwise it has been replaced meanwhile.
      if (versionIn(folder) === version) throw storeErrors.damaged(file, "the value is missing or altered");
    }
    return undefined;
  }

  /** A folder can be renamed onto another only if that one is empty. */
  async function createKey(folder: string, version: string): Promise<boolean> {
    await makeFolder(keys);
    const draft = draftIn(keys);
    await mkdir(draft, { mode: 0o700 });
    await writeDurably(join(draft, version), new Uint8Array());
    await syncFolder(draft);
    const isFirst = await succeeds(rename(draft, folder), "ENOTEMPTY", "EEXIST");
    if (isFirst) await syncFolder(keys);
    else await rm(draft, { recursive: true });
    return isFirst;
  }

  /** With no `next`, the key is left without a value. */
  async function replaceVersion(folder: string, expected: string, next?: string): Promise<boolean> {
    if (!isVersion(expected)) return false;
    const current = join(folder, expected);
    if (!(await succeeds(next ? rename(current, join(folder, next)) : unlink(current), "ENOENT"))) return false;
    await succeeds(syncFolder(folder), "ENOENT");
    await rm(join(contents, expected), { force: true });
    if (!next) await succeeds(rmdir(folder), "ENOENT", "ENOTEMPTY", "EEXIST");
    return true;
  }

  return {
    get: (key) => read(folderOf(key)),
    async all() {
      const found: StoredValue[] = [];
      for (const folder of keyFolders()) {
        const value = await read(folder);
        if (value) found.push(value);
      }
      return found;
    },
    async set({ key, tenant, value }, expected) {
      const folder = folderOf(key);
      const version = randomUUID();
      await makeFolder(contents);
      await writeDurably(join(contents, version), encodeFrame({ key, tenant, value }));
      await syncFolder(contents);
      const isSet = await (expected === undefined
        ? createKey(folder, version)
        : replaceVersion(folder, expected, version));
      if (isSet) return version;
      await rm(join(contents, version));
      return undefined;
    },
    remove: (key, expected) => replaceVersion(folderOf(key), expected),
    async sweep() {
      const current = new Set(keyFolders().map(versionIn));
      for (const version of namesIn(contents)) {
        const file = join(contents, version);
        if (!current.has(version) && isAbandoned(file)) await rm(file, { force: true });
      }
      await sweepDrafts(keys);
    },
  };
}

/** False if `work` fails with one of `codes`. */
async function succeeds(work: Promise<unknown>, ...codes: string[]): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    if (failedWith(error, ...codes)) return false;
    throw error;
  }
}
