import type { Word, WordPart } from "unbash";

/** A mark for text that is known only when the command runs, and that stays inside its word: `"$x"`. */
export const unknownText = "\uE000";
/** A mark for such text that may turn into any number of words: `$x`, `*.txt`. */
export const unknownWords = "\uE001";
export const unknownMark = /[\uE000\uE001]/;
const maxNameLength = 1024;

/** A word with its quoting removed, and a mark in place of each expansion. */
export function textOf(word: Word): string {
  return word.parts ? textOfParts(word.parts, false) : word.value;
}

export function textOfParts(parts: readonly WordPart[], quoted: boolean): string {
  return parts.map((part) => textOfPart(part, quoted)).join("");
}

function textOfPart(part: WordPart, quoted: boolean): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return part.value;
    case "AnsiCQuoted":
      // Bash ends the string at a NUL.
      return part.value.split("\0", 1).join("");
    case "DoubleQuoted":
    case "LocaleString":
      return textOfParts(part.parts, true);
    case "ArithmeticExpansion":
    case "ProcessSubstitution":
      return unknownText;
    case "SimpleExpansion":
    case "ParameterExpansion":
      return quoted && !part.text.includes("@") ? unknownText : unknownWords;
    default:
      return quoted ? unknownText : unknownWords;
  }
}

export function baseName(program: string): string {
  const name = program.slice(program.lastIndexOf("/") + 1);
  return process.platform === "darwin" ? name.toLowerCase() : name;
}

/** Whether the name of the file is known only when the command runs. A quoted folder before it does not hide it. */
export function isComputed(path: string): boolean {
  return path.includes(unknownWords) || /[\uE000*?]|\[.*\]/.test(baseName(path).slice(0, maxNameLength));
}

export function display(words: string[]): string {
  return words.join(" ").split(unknownMark).join("…");
}
