// Prepares a program's source for QuickJS, and points its errors at the author's lines.
import { stripTypeScriptTypes } from "node:module";
import type { ErrorInfo } from "@reins/core";

export const programFile = "program.ts";
const maxMessageLength = 4000;
const maxQuotedLineLength = 200;

/** An expression for the program's function, in which each of the author's lines keeps its number. */
export function toJavaScript(code: string): string {
  return stripTypeScriptTypes(`(async function () { "use strict"; ${withoutFence(code)}\n})`);
}

/** Describes what `toJavaScript` threw, if that was a syntax error in the program. */
export function syntaxError(code: string, thrown: unknown): ErrorInfo | undefined {
  if (!(thrown instanceof Error && "code" in thrown && String(thrown.code).endsWith("_TYPESCRIPT_SYNTAX"))) {
    return undefined;
  }
  const line = /^.*:(\d+)\n/.exec(thrown.stack ?? "")?.[1];
  const hint =
    thrown.code === "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX"
      ? "Types are only erased, so write no enums, namespaces or parameter properties."
      : "Write the body of an async function, with no import or export. `sdk` and `vars` are in scope.";
  return { code: "PROGRAM_FAILED", message: atLine(code, `SyntaxError: ${thrown.message}`, line), hint };
}

/** Adds the innermost of the author's lines in a QuickJS stack to a message. */
export function withSourceLine(code: string, message: string, stack: string): string {
  return atLine(code, message, stack.split(`${programFile}:`, 2)[1]?.match(/^\d+/)?.[0]);
}

export function hintFor(message: string): string | undefined {
  const absent =
    /^ReferenceError: ('(process|require|fetch|set[TI]\w+|Buffer|URL\w*|crypto|Intl|structuredClone|Text\w+coder|atob|btoa)'|could not load module)/;
  return absent.test(message)
    ? "A program has only the JavaScript language, `sdk`, `vars`, `console`, `sleep` and `waitFor`: no modules, timers, files or network."
    : undefined;
}

export function truncate(text: string, length = maxMessageLength): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

function atLine(code: string, message: string, line: string | undefined): string {
  if (line === undefined) return truncate(message);
  const lines = withoutFence(code).trimEnd().split("\n");
  // An unclosed bracket is noticed only in the wrapper, past the author's last line.
  const number = Math.min(Number(line), lines.length);
  return `${truncate(message)}\n  at line ${number}: ${truncate(lines[number - 1]?.trim() ?? "", maxQuotedLineLength)}`;
}

/** A model may wrap its code in a Markdown fence. The fence is blanked, not removed, to keep the line numbers. */
function withoutFence(code: string): string {
  const lines = code.split(/\r\n?|\n/);
  const first = lines.findIndex((line) => line.trim() !== "");
  const last = lines.findLastIndex((line) => line.trim() !== "");
  const opens = /^(`{3,}|~{3,}) ?\w*$/.test(lines[first]?.trim() ?? "");
  const closes = /^(`{3,}|~{3,})$/.test(lines[last]?.trim() ?? "");
  if (opens && closes && last > first) {
    lines[first] = "";
    lines[last] = "";
  }
  return lines.join("\n");
}
