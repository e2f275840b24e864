import { isJsonObject } from "@reins/core";
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
  stripComments,
} from "jsonc-parser";
import type { Format } from "./settings.ts";

export const json = jsonFormat(false);
export const jsonWithComments = jsonFormat(true);

function jsonFormat(comments: boolean): Format {
  return {
    empty: "{}\n",
    parse(source) {
      // The parser refuses a byte order mark. It stays in the text that `set` edits, so the user's file keeps it.
      const text = source.replace(/^\ufeff/, "");
      const errors: ParseError[] = [];
      parseTree(text, errors, { disallowComments: !comments });
      const [first] = errors;
      if (first) {
        const line = text.slice(0, first.offset).split("\n").length;
        throw new Error(`Line ${line} is not valid JSON (${printParseErrorCode(first.error)}).`);
      }
      const value: unknown = JSON.parse(stripComments(text));
      if (!isJsonObject(value)) throw new Error("It does not hold an object.");
      return value;
    },
    set(text, path, value) {
      if (value === undefined) return remove(text, path);
      const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
      const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
      return applyEdits(text, modify(text, path, value, { formattingOptions }));
    },
  };
}

/** Takes out a value and one comma. The library's own removal takes neighbouring comments too. */
function remove(text: string, path: JSONPath): string {
  const root = parseTree(text);
  const value = root && findNodeAtLocation(root, path);
  const node = value?.parent?.type === "property" ? value.parent : value;
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const start = text.slice(0, node.offset).trimEnd().length;
  // The line break after a line comment has to stay.
  const offset = /\/\/[^\n]*$/.test(text.slice(0, start)) ? node.offset : start;
  const edits = [{ offset, length: node.offset + node.length - offset, content: "" }];

  const beforeComma = node === siblings.at(-1) ? siblings.at(-2) : node;
  if (beforeComma) {
    const scanner = createScanner(text, true);
    scanner.setPosition(beforeComma.offset + beforeComma.length);
    scanner.scan();
    edits.push({ offset: scanner.getTokenOffset(), length: 1, content: "" });
  }
  return applyEdits(text, edits);
}
