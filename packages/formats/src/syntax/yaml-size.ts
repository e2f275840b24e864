import type { Composer } from "yaml";
import { limits } from "../limits.ts";
import { valueCounter } from "./parsed.ts";

const ignoredTokens = new Set(["space", "newline", "comment"]);
const maxErrorsPerCode = 100;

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
    // The lexer emits a marker and then the scalar's text, which `tokenType` could take for punctuation.
    const type: string | null = previous === "scalar" ? "text" : yaml.CST.tokenType(lexeme);
    if (type === "comment" || (type === "newline" && isBlankLine)) countPadding();
    if (type !== "space") isBlankLine = type === "newline";
    if (type !== null && ignoredTokens.has(type)) continue;

    const closes = type === "flow-seq-end" || type === "flow-map-end";
    const followsSeparator = previous === "flow-seq-start" || previous === "flow-map-start" || previous === "comma";
    const startsBlockEntry = type === "seq-item-ind" || (type === "map-value-ind" && brackets === 0);
    if (startsBlockEntry || (followsSeparator && !closes)) countValue();
    if (type === "flow-seq-start" || type === "flow-map-start") brackets++;
    if (closes) brackets = Math.max(0, brackets - 1);
    previous = type;
  }
}

/** The library makes an `Error` for every mistake, and a file can hold millions. No option limits that, so this wraps its handler. */
export function keepFirstErrors(composer: Composer): void {
  const record = Reflect.get(composer, "onError");
  const counts = new Map<string, number>();
  Reflect.set(composer, "onError", (source: unknown, code: string, message: string, isWarning?: boolean) => {
    // A code may be used for both, and warnings must not crowd out an error.
    const kind = `${code} ${isWarning ? "warning" : "error"}`;
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    if (count <= maxErrorsPerCode) record(source, code, message, isWarning);
  });
}
