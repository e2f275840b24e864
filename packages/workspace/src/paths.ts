// Paths as git writes them: relative, with `/`, and not always UTF-8.
import { isUtf8 } from "node:buffer";
import type { FolderRules } from "./types.ts";

/** The start of the name of a folder in which files wait to be moved into place. */
export const stagingPrefix = ".reins-staging-";

const escapeBase = 0xdc00;

/** In a name that is not UTF-8, each high byte becomes a lone surrogate, so that `toBytes` gives the name back. */
export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : escapeBase + byte)).join("");
}

export function toBytes(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  const parts = Array.from(text, (character) =>
    character.isWellFormed() ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - escapeBase),
  );
  return Buffer.concat(parts);
}

/** Splits output in which each record ends with a zero byte. */
export function splitRecords(output: Buffer): string[] {
  if (isUtf8(output)) return output.toString().split("\0").slice(0, -1);
  const records = output.toString("latin1").split("\0").slice(0, -1);
  return records.map((record) => fromBytes(Buffer.from(record, "latin1")));
}

export function joinRecords(records: string[]): Buffer {
  return toBytes(records.map((record) => `${record}\0`).join(""));
}

/** Quotes text for git's configuration, or for a list of object folders. */
export function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

export function joinPath(folder: string, path: string): string {
  return folder === "" ? path : `${folder}/${path}`;
}

export function isUnder(folder: string, path: string): boolean {
  return folder === "" || path.startsWith(`${folder}/`);
}

/** The reverse of `joinPath`. */
export function relativePath(folder: string, path: string): string {
  return folder === "" ? path : path.slice(folder.length + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The folders above a path, outermost first. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) parents.push(path.slice(0, end));
  return parents;
}

/** Why a path can be neither stored nor written, if so. Paths may come from an imported run. */
export function problemWithPath(path: string): string | undefined {
  if (!path.isWellFormed()) return "its name is not UTF-8";
  if (/(^|\/)\.{0,2}(\/|$)|\0/.test(path)) return "it is not a path inside the folder";
  // macOS ignores case, and some invisible characters, when it compares names.
  const visible = path.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  if (/(^|\/)\.git(\/|$)/i.test(visible)) return "its name is reserved by git";
  return undefined;
}

/** Tells whether the rules exclude a path or a folder above it. It asks about each folder once. */
export function exclusionTest(rules: FolderRules): (path: string, isFolder?: boolean) => boolean {
  const folders = new Map<string, boolean>([["", false]]);
  function isExcludedFolder(path: string): boolean {
    let excluded = folders.get(path);
    if (excluded === undefined) {
      excluded = isExcludedFolder(parentOf(path)) || path.startsWith(stagingPrefix) || rules.isExcluded(path, true);
      folders.set(path, excluded);
    }
    return excluded;
  }
  return (path, isFolder = false) =>
    isFolder ? isExcludedFolder(path) : isExcludedFolder(parentOf(path)) || rules.isExcluded(path, false);
}
