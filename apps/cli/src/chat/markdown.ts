// Styles Markdown for a terminal, a line at a time, so that it can be shown while it arrives.
import { stripVTControlCharacters, styleText } from "node:util";
import { Lexer, type MarkedToken, type Token } from "marked";
import { escapeControls } from "../text.ts";

/** Matching emphasis is quadratic at worst, so a longer line is shown as it is. */
const maxStyledLength = 4000;

export interface MarkdownStream {
  /** Gives the rows of the lines that this text completes. */
  write(text: string): string[];
  /** The rows of the line that is still arriving. */
  pending(): string[];
  /** Gives the rows of what is left, and starts afresh. */
  end(): string[];
}

export function createMarkdownStream(width: () => number): MarkdownStream {
  let unfinished = "";
  /** The run of backticks or tildes that opened the current block of code. */
  let fence: string | undefined;

  function rowsOf(line: string): string[] {
    const text = escapeControls(line.replace(/\r$/, ""));
    if (fenceOf(text)) return [style("dim", text)];
    // Code is left for the terminal to wrap, so that it can be copied.
    if (fence) return [style("cyan", text)];
    return text.length > maxStyledLength ? [text] : proseRows(text, width());
  }

  /** The fence with which this line opens or closes a block. */
  function fenceOf(line: string): string | undefined {
    const [, marks, rest = ""] = /^\s*(`{3,}|~{3,})(.*)$/s.exec(line) ?? [];
    if (fence) return marks?.startsWith(fence) && rest.trim() === "" ? marks : undefined;
    return rest.includes("`") ? undefined : marks;
  }

  function finish(line: string): string[] {
    const rows = rowsOf(line);
    const marks = fenceOf(line);
    if (marks) fence = fence ? undefined : marks;
    return rows;
  }

  return {
    write(text) {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      return lines.flatMap(finish);
    },
    pending: () => (unfinished === "" ? [] : rowsOf(unfinished.slice(-maxStyledLength).toWellFormed())),
    end() {
      const rows = unfinished === "" ? [] : rowsOf(unfinished);
      unfinished = "";
      fence = undefined;
      return rows;
    },
  };
}

function style(format: Parameters<typeof styleText>[0], text: string): string {
  return styleText(format, text, { stream: process.stderr });
}

function proseRows(line: string, width: number): string[] {
  // A table's columns and a rule's marks stay as they were written.
  if (/^\s*(\||([-*_] ?){3,}$)/.test(line)) return [line];

  const heading = /^#{1,6} +(.*)$/.exec(line)?.[1];
  if (heading !== undefined) return wrapWords(style("bold", inline(heading)), width);

  const marker = /^\s*(?:[-*+] |\d+[.)] |> )?/.exec(line)?.[0] ?? "";
  const rows = wrapWords(inline(line.slice(marker.length)), width - marker.length);
  const first = marker.replace(/[-*+]/, "•").replace(">", "│");
  const others = first.includes("│") ? first : " ".repeat(first.length);
  return rows.map((row, index) => (index === 0 ? first : others) + row);
}

function inline(text: string): string {
  return styledTokens(Lexer.lexInline(text, { gfm: true }));
}

function styledTokens(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(styledToken).join("");
}

/** Uses the source's own characters throughout. Decoding an entity such as `&#27;` would undo the escaping. */
function styledToken(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      return style("bold", styledTokens(token.tokens));
    case "em":
      return style("italic", styledTokens(token.tokens));
    case "codespan":
      return style("cyan", token.raw);
    case "escape":
      return token.raw.slice(1);
    default:
      // A link keeps its address in sight.
      return token.raw;
  }
}

/** Breaks styled text at spaces. A word that is too long for a row, such as an address, stays whole. */
function wrapWords(text: string, width: number): string[] {
  const rows: string[][] = [];
  let used = Infinity;
  for (const word of text.split(" ")) {
    const length = stripVTControlCharacters(word).length;
    used += 1 + length;
    if (used > width) {
      rows.push([]);
      used = length;
    }
    rows.at(-1)?.push(word);
  }
  return rows.map((words) => words.join(" "));
}
