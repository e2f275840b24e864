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

/** Whether a path can be passed as text, as on a command line. */
export function isText(path: string): boolean {
  return path.isWellFormed();
}

/** What to give the system for text that may hold names from `readFolder`. */
export function onDisk(text: string): string | Buffer {
  if (isText(text)) return text;
  const pieces = text.split(escapedByte);
  return Buffer.concat(
    pieces.map((piece, index) => (index % 2 === 0 ? Buffer.from(piece) : Buffer.of(piece.charCodeAt(0) - escapeBase))),
  );
}

/** For a message, with the bytes spelt out, as in `caf\xe9`. */
export function printable(path: string): string {
  return path.replace(escapedByte, (byte) => `\\x${(byte.charCodeAt(0) - escapeBase).toString(16)}`);
}

export function readFolder(folder: string): FolderEntry[] {
  const entries = readdirSync(onDisk(folder), { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes("\uFFFD"))) return entries.map((entry) => entryOf(entry.name, entry));
  // Reading names as bytes is slower, so it is kept for the folders that need it.
  const raw = readdirSync(onDisk(folder), { withFileTypes: true, encoding: "buffer" });
  return raw.map((entry) => entryOf(nameOf(entry.name), entry));
}

function entryOf(name: string, entry: Dirent<string | Buffer>): FolderEntry {
  return { name, isFolder: entry.isDirectory(), isLink: entry.isSymbolicLink() };
}

function nameOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 128 ? byte : escapeBase + byte)));
}

/** The reverse of `onDisk`. */
export function pathFrom(bytes: Buffer): string {
  const names = bytes.toString("latin1").split("/");
  return names.map((name) => nameOf(Buffer.from(name, "latin1"))).join("/");
}
