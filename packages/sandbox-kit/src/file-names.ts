import { isUtf8 } from "node:buffer";
import { type Dirent, readdirSync } from "node:fs";

/*
 * A file's name is any bytes, and a string cannot hold those that are not UTF-8. In such a name, each byte above 127 is
 * kept as one of the lone surrogates U+DC80 to U+DCFF, which no real text contains.
 */
const escapeBase = 0xdc00;
const escapedByte = /([\udc80-\udcff])/gu;

export interface FolderEntry {
  name: string;
  isFolder: boolean;
  isLink: boolean;
}

/** Whether a path is valid UTF-8, so that it can be passed as text, as on a command line. */
export function isText(path: string): boolean {
  return path.isWellFormed();
}

/** Turns escaped bytes back into real ones. Call it on a path from `readFolder` before giving that to `node:fs`. */
export function onDisk(text: string): string | Buffer {
  if (isText(text)) return text;
  const pieces = text.split(escapedByte);
  const buffers = pieces.map((piece, index) => {
    // `split` puts what the pattern captured at the odd places.
    const isEscapedByte = index % 2 === 1;
    return isEscapedByte ? Buffer.of(piece.charCodeAt(0) - escapeBase) : Buffer.from(piece);
  });
  return Buffer.concat(buffers);
}

/** A path to show in a message, with its escaped bytes spelt out, as in `caf\xe9`. */
export function printable(path: string): string {
  return path.replace(escapedByte, (byte) => `\\x${(byte.charCodeAt(0) - escapeBase).toString(16)}`);
}

/** Lists a folder without damaging names that are not UTF-8. */
export function readFolder(folder: string): FolderEntry[] {
  const entries = readdirSync(onDisk(folder), { withFileTypes: true });
  const hasDamagedName = entries.some(({ name }) => name.includes("\uFFFD"));
  if (!hasDamagedName) return entries.map((entry) => toEntry(entry.name, entry));

  // Reading names as bytes is slower, so it is kept for the folders that need it.
  const raw = readdirSync(onDisk(folder), { withFileTypes: true, encoding: "buffer" });
  return raw.map((entry) => toEntry(decodeName(entry.name), entry));
}

function toEntry(name: string, entry: Dirent<string | Buffer>): FolderEntry {
  return { name, isFolder: entry.isDirectory(), isLink: entry.isSymbolicLink() };
}

function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 128 ? byte : escapeBase + byte)));
}

/** The reverse of `onDisk`. */
export function decodePath(bytes: Buffer): string {
  const names = bytes.toString("latin1").split("/");
  return names.map((name) => decodeName(Buffer.from(name, "latin1"))).join("/");
}
