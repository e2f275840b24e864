// The line editor holds one line of plain text. Other text stands in that line in a folded form.
import { escapeControls, formatCount } from "../text.ts";

/** Stands for a line break. */
export const lineBreak = "⏎";
const maxInlineLength = 400;
const maxInlineLines = 3;
const label = /\[Pasted text #\d+, [\d,]+ lines?\]/g;
const folded = new RegExp(`${label.source}|${lineBreak}`, "g");

export interface FoldedText {
  /** A short text with marks for its line breaks, or else a label that stands for it. */
  fold(text: string): string;
  unfold(line: string): string;
}

export function createFoldedText(): FoldedText {
  const texts = new Map<string, string>();
  return {
    fold(text) {
      const lines = text.split("\n");
      const isShort = text.length <= maxInlineLength && lines.length <= maxInlineLines;
      const isPlain = escapeControls(text) === text && !text.includes("\t") && text.search(folded) < 0;
      if (isShort && isPlain) return lines.join(lineBreak);

      const name = `[Pasted text #${texts.size + 1}, ${formatCount(text.trimEnd().split("\n").length, "line")}]`;
      texts.set(name, text);
      return name;
    },
    unfold: (line) => line.replace(folded, (found) => (found === lineBreak ? "\n" : (texts.get(found) ?? found))),
  };
}
