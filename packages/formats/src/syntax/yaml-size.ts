import type { Composer } from "yaml";
import { limits } from "../limits.ts";
import { valueCounter } from "./parsed.ts";

const filler = new Set(["space", "newline", "comment"]);
const mostErrorsOfAKind = 100;

/** Counts the entries of lists and maps with the lexer alone. The library's trees take a kilobyte for each value. */
export function refuseTooManyValues(yaml: typeof import("yaml"), text: string): void {
  // Each entry takes a character at least.
  if (text.length <= limits.values) return;
  const countValue = valueCounter();
  const countPadding = valueCounter("comments and blank lines");
  let brackets = 0;
  let isBlankLine = true;
  let previous: string | null = null;
  for (const lexeme of new yaml.Lexer().lex(text)) {
    // What follows the mark of a scalar is its text, whatever that looks like.
    const type: string | null = previous === "scalar" ? "text" : yaml.CST.tokenType(lexeme);
    if (type === "comment" || (type === "newline" && isBlankLine)) countPadding();
    if (type !== "space") isBlankLine = type === "newline";
    if (type !== null && filler.has(type)) continue;
    const closes = type === "flow-seq-end" || type === "flow-map-end";
    const followsSeparator = previous === "flow-seq-start" || previous === "flow-map-start" || previous === "comma";
    const startsBlockEntry = type === "seq-item-ind" || (type === "map-value-ind" && brackets === 0);
    if (startsBlockEntry || (followsSeparator && !closes)) countValue();
    if (type === "flow-seq-start" || type === "flow-map-start") brackets++;
    if (closes) brackets = Math.max(0, brackets - 1);
    previous = type;
  }
}

/** The library makes an `Error` for every mistake, of which a file can hold millions. It has no option against that. */
export function keepFirstErrors(composer: Composer): void {
  const record = Reflect.get(composer, "onError");
  const counts = new Map<string, number>();
  Reflect.set(composer, "onError", (source: unknown, code: string, message: string, isWarning?: boolean) => {
    // A code may be used for both, and warnings must not crowd out an error.
    const kind = `${code} ${isWarning ? "warning" : "error"}`;
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    if (count <= mostErrorsOfAKind) record(source, code, message, isWarning);
  });
}
