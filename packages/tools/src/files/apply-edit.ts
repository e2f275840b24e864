// Makes one replacement in a file's content, or says why it cannot.
import { isAscii, isUtf8 } from "node:buffer";
import { ReinsError, type ToolContext } from "@reins/core";
import { joinLines } from "../text.ts";
import { describeNearest } from "./nearest.ts";
import { isUtf16 } from "./sniff.ts";

export const maxFileBytes = 32 * 1024 * 1024;
const maxListedLines = 10;

export interface Edit {
  old: string;
  new: string;
  all?: boolean | undefined;
}

export interface Edited {
  content: Buffer;
  replacements: number;
}

/** What an error needs to know. */
interface Target {
  path: string;
  /** The edit's index in `edits`, if it came in that list. */
  position: number | undefined;
  redact: ToolContext["redact"];
}

/**
 * Works on bytes, so that everything outside a match stays as it is, even where it is not UTF-8.
 * LF in `old` matches CRLF in the file, and the new text takes the line ending of the line that it lands on.
 */
export function applyEdit(before: Buffer, edit: Edit, target: Target): Edited {
  if (isUtf16(before)) throw utf16(target.path);
  if (!isAscii(Buffer.from(edit.old + edit.new)) && !isUtf8(before)) throw mixedEncodings(target.path);
  const original = before.toString("latin1");
  const old = toByteString(edit.old);
  const replacement = toByteString(edit.new);
  const text = original.replaceAll("\r\n", "\n");
  const matches = findMatches(text, old);
  const [first] = matches;
  if (first === undefined) throw noMatch(text, old, replacement, target);
  const second = text.indexOf(old, first + 1);
  // Overlapping occurrences are ambiguous too, though `matches` holds only the first of them.
  if (!edit.all && second >= 0) throw ambiguous(text, matches.length > 1 ? matches : [first, second], target);
  if (before.length + matches.length * (replacement.length - old.length) > maxFileBytes) throw tooLarge(target.path);
  const withCrlf = replacement.replaceAll("\n", "\r\n");

  // The matches are offsets into the text with LF line endings. `advanceTo` maps them, in order, to the original.
  let position = 0;
  let positionWithoutCr = 0;
  function advanceTo(offset: number): number {
    while (positionWithoutCr < offset) {
      position += original.startsWith("\r\n", position) ? 2 : 1;
      positionWithoutCr++;
    }
    return position;
  }

  const lastLineEnd = original.lastIndexOf("\n");
  let lineEnd = -1;
  let edited = "";
  for (const match of matches) {
    edited += original.slice(position, advanceTo(match));
    if (lineEnd < position) lineEnd = position > lastLineEnd ? lastLineEnd : original.indexOf("\n", position);
    edited += original[lineEnd - 1] === "\r" ? withCrlf : replacement;
    advanceTo(match + old.length);
  }
  return { content: Buffer.from(edited + original.slice(position), "latin1"), replacements: matches.length };
}

/** A single letter would match half of a character, and its replacement could garble all that follows. */
function utf16(path: string): ReinsError {
  return new ReinsError("NOT_UTF8", `${path} is UTF-16, which edit cannot change.`, {
    hint: "Change it with a command, which can convert it to UTF-8 and back with iconv.",
  });
}

function findMatches(text: string, old: string): number[] {
  const matches: number[] = [];
  for (let at = text.indexOf(old); at >= 0; at = text.indexOf(old, at + old.length)) matches.push(at);
  return matches;
}

/** The file's text goes in the message, not the hint, since only the message passes the host's `redactResult`. */
function noMatch(text: string, old: string, replacement: string, target: Target): ReinsError {
  const message = joinLines(
    `The text in ${fieldOf(target)} was not found in ${target.path}.`,
    listNote(target),
    describeNearest(fromByteString(text), fromByteString(old), target.redact),
  );
  return new ReinsError("EDIT_NO_MATCH", message, { hint: noMatchHint(text, old, replacement) });
}

function noMatchHint(text: string, old: string, replacement: string): string {
  if (old.includes("[redacted]")) {
    return 'Where you were shown [redacted], the file may hold a secret. Keep that part out of both "old" and "new".';
  }
  if (/^\d+\|/.test(old)) return 'Leave the line numbers and the | out of "old" and "new".';
  // A short text could be there by chance.
  if (replacement.trim().length >= 20 && text.includes(replacement)) {
    return 'The file already holds the text in "new", so this edit may have been made. Read the file again.';
  }
  return "Read the file again, and copy the text exactly, with its indentation.";
}

function ambiguous(text: string, matches: number[], target: Target): ReinsError {
  const lines = new Set(matches.slice(0, maxListedLines).map((offset) => lineAt(text, offset)));
  const places = `${lines.size > 1 ? "lines" : "line"} ${[...lines].join(", ")}`;
  const more = matches.length > maxListedLines ? " and later" : "";
  const message = joinLines(
    `The text in ${fieldOf(target)} occurs ${matches.length} times in ${target.path}.`,
    listNote(target),
    `It starts on ${places}${more}.`,
  );
  return new ReinsError("EDIT_AMBIGUOUS", message, {
    hint: 'Include more of the text around it, or set "all" to replace every occurrence.',
  });
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

function fieldOf({ position }: Target): string {
  return position === undefined ? '"old"' : `edits[${position}].old`;
}

function listNote({ position }: Target): string | undefined {
  if (position === undefined) return undefined;
  const note = "None of the edits was made, so send them all again.";
  return position === 0 ? note : `${note} Lines below are as the edits before this one would leave them.`;
}

function fromByteString(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

/**
 * The UTF-8 bytes of an argument, one character for each. A model copies the byte order mark and line endings that
 * `read` showed it. They are dropped here, so that the file keeps its own.
 */
function toByteString(text: string): string {
  const plain = text.length > 1 ? text.replace(/^\uFEFF/, "") : text;
  return Buffer.from(plain.replaceAll("\r\n", "\n")).toString("latin1");
}

function mixedEncodings(givenPath: string): ReinsError {
  return new ReinsError(
    "NOT_UTF8",
    `${givenPath} is not UTF-8, so only ASCII text can be found in it or added to it.`,
    {
      hint: 'Keep "old" and "new" to ASCII. Or ask which encoding the file has, and convert it with iconv.',
    },
  );
}

export function tooLarge(givenPath: string): ReinsError {
  return new ReinsError(
    "FILE_TOO_LARGE",
    `${givenPath} is, or would be, over the ${maxFileBytes} bytes that edit takes.`,
    {
      hint: "Change it with a command instead.",
    },
  );
}
