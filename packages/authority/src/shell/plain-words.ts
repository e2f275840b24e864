import type { WordPart } from "unbash";
import { bashParser } from "../bash-parser.ts";
import { analyse } from "./analyse.ts";

/**
 * The words of a command line that starts one program and does nothing else. Undefined for any other line: one with a
 * list, a pipe, a redirection, an assignment or a substitution, or whose program runs a command that it is given.
 */
export function plainWords(source: string): string[] | undefined {
  const { commands, unclear, tooLarge } = analyse(source);
  if (commands.length !== 1 || unclear !== undefined || tooLarge !== undefined) return undefined;

  const [statement, ...others] = bashParser().parse(source).commands;
  if (!statement || others.length > 0 || statement.background) return undefined;
  const { command } = statement;
  if (command.type !== "Command" || !command.name || command.prefix.length > 0) return undefined;

  const words: string[] = [];
  for (const word of [command.name, ...command.suffix]) {
    if (word.type !== "Word" || !(word.parts ?? []).every(isPlain)) return undefined;
    words.push(word.value);
  }
  return words;
}

/** A glob is plain, since it only names files. */
function isPlain(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isPlain);
  return part.type === "Literal" || part.type === "SingleQuoted" || part.type === "Glob";
}
