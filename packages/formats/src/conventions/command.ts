import type { Permission, Problem } from "@reins/core";
import { error, hasErrors, warning } from "../problems.ts";
import { type Document, flagOf, parseDocument, unhonouredFields } from "./front-matter.ts";
import { readPermission } from "./permission.ts";

/** A place for what the user typed after the command's name. */
export interface ArgumentUse {
  /** From 0. Without it, the place takes all the arguments. */
  index?: number;
  /** What stands there if that argument was not given. */
  otherwise: string;
}

/** A stretch of the prompt, or a shell command whose output takes its place. */
export interface CommandPart {
  type: "text" | "shell";
  pieces: (string | ArgumentUse)[];
  line: number;
}

export interface CommandFile {
  parts: CommandPart[];
  /** From `disallowed-tools`. */
  permissions: Permission[];
}

/** A fenced block that opens with three backticks and `!`, or `!` and a code span at the start of a word. */
const shellCommand = /^[ \t]*```![ \t]*\n((?:(?![ \t]*```).*\n)*)[ \t]*```[ \t]*$|(?<=^|\s)!`([^`]+)`/gm;
const placeholder = /(\\{0,2})\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|([A-Za-z_]\w*))/g;

/** Reads a file of `.claude/commands`, or a skill that is run as a command. There is no command after an error. */
export async function parseCommand(
  text: string,
  file: string,
): Promise<{ command?: CommandFile; problems: Problem[] }> {
  const { document, problems } = await parseDocument(text, file);
  if (!document) return { problems };
  const { fields, body, locate } = document;

  const found: Problem[] = [];
  if (body === "") found.push(error([], "The command is empty.", "Write its prompt after the front matter."));
  if (flagOf(document, "user-invocable") === false) {
    found.push(error(["user-invocable"], "This file is for the model alone.", "Describe the task in words instead."));
  }
  if (fields.shell != null && fields.shell !== "bash") {
    found.push(error(["shell"], "Commands run only in Bash.", "Write them for Bash, and remove this key."));
  }

  const permissions: Permission[] = [];
  for (const written of listOf(document, "disallowed-tools")) {
    const { permission, doubt } = readPermission(written, "deny", file);
    if (permission) permissions.push(permission);
    if (doubt) found.push(warning(["disallowed-tools"], doubt));
  }

  const names = listOf(document, "arguments");
  const countsFromOne = names.length === 0 && /(?<!\\)\$1\b/.test(body) && !/(?<!\\)\$(0\b|ARGUMENTS\[)/.test(body);
  const parts = splitBody(document, (source) => piecesOf(source, names, countsFromOne ? 1 : 0));

  problems.push(...found.map(locate), ...unhonouredFields(document, ["disallowed-tools", "paths"]));
  return hasErrors(problems) ? { problems } : { command: { parts, permissions }, problems };
}

/** A YAML list, or items between commas or spaces. An item may end in parentheses, as `Bash(git push *)` does. */
function listOf({ fields }: Document, key: string): string[] {
  const value = fields[key] ?? "";
  if (Array.isArray(value)) return value.map(String);
  return String(value).match(/[^\s,(]+(?:\([^)]*\)?)?/g) ?? [];
}

function splitBody({ body, bodyLine }: Document, toPieces: (source: string) => CommandPart["pieces"]): CommandPart[] {
  const parts: CommandPart[] = [];
  let line = bodyLine;
  function add(type: CommandPart["type"], written: string, source = written): void {
    if (source !== "") parts.push({ type, pieces: toPieces(source), line });
    line += written.split("\n").length - 1;
  }

  let end = 0;
  for (const match of body.matchAll(shellCommand)) {
    const [written, block, inline] = match;
    add("text", body.slice(end, match.index));
    add("shell", written, (block ?? inline ?? "").trim());
    end = match.index + written.length;
  }
  add("text", body.slice(end));
  return parts;
}

/** `first` is the number of the first argument. It is 0 in Claude Code today, and was 1 when many files were written. */
function piecesOf(source: string, names: string[], first: number): CommandPart["pieces"] {
  const pieces: CommandPart["pieces"] = [];
  let end = 0;
  for (const match of source.matchAll(placeholder)) {
    const [whole, backslashes = "", subscript, number, name] = match;
    const written = whole.slice(backslashes.length);
    let use: ArgumentUse;
    if (name === "ARGUMENTS") use = { otherwise: "" };
    else if (name === undefined) use = { index: Number(subscript ?? number) - first, otherwise: written };
    else if (names.includes(name)) use = { index: names.indexOf(name), otherwise: "" };
    else continue;

    const before = source.slice(end, match.index);
    if (backslashes.length === 1) pieces.push(before + written);
    else pieces.push(before + backslashes, use);
    end = match.index + whole.length;
  }
  pieces.push(source.slice(end));
  return pieces;
}

/** Splits at spaces, except within quotes that open a word. So the apostrophe of "don't" is an ordinary character. */
export function splitArguments(typed: string): string[] {
  const words = typed.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g);
  return Array.from(words, ([plain, inDouble, inSingle]) => inDouble ?? inSingle ?? plain);
}
