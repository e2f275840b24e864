import type { Problem } from "@reins/core";
import { limits } from "../limits.ts";
import { type Path, quote } from "../problems.ts";
import { positionsIn, unreadable } from "../text.ts";
import type { RespelledNumber } from "./numbers.ts";
import { type Parsed, repeatedKey, type Spot, tooDeep, valueCounter } from "./parsed.ts";

const filler = /\s+|\/\/[^\n]*|\/\*.*?\*\//sy;
const scalar = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|-?\d[\d.eE+-]*|true|false|null/y;

/** JSON with comments and trailing commas. `JSON.parse` alone would give no positions and hide repeated keys. */
export function parseJson(text: string): Parsed {
  const positionOf = positionsIn(text);
  const problems: Problem[] = [];
  const countValue = valueCounter();
  const path: Path = [];
  const numbers: RespelledNumber[] = [];
  let offset = 0;

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = offset;
    const found = pattern.exec(text)?.[0];
    offset += found?.length ?? 0;
    return found;
  }

  function peek(): string | undefined {
    while (take(filler));
    return text[offset];
  }

  function accept(mark: string): boolean {
    if (peek() !== mark) return false;
    offset++;
    return true;
  }

  function fail(expected: string, hint = "Check the commas, brackets and double quotes."): never {
    const found = offset < text.length ? quote(text.slice(offset, offset + 20).split("\n")[0] ?? "") : "the end";
    throw unreadable(`Invalid JSON: expected ${expected}, but found ${found}.`, hint, positionOf(offset));
  }

  function readScalar(): unknown {
    const start = offset;
    try {
      return JSON.parse(take(scalar) ?? "");
    } catch {
      offset = start;
      if (text[offset] !== '"') return fail("a value");
      return fail("a valid string", "Close it on the same line, and write \\\\, \\n and \\t for those characters.");
    }
  }

  function readLeaf(): unknown {
    const start = offset;
    const value = readScalar();
    if (typeof value !== "number") return value;
    const written = text.slice(start, offset);
    if (written !== String(value)) numbers.push({ path: [...path], written, value, position: positionOf(start) });
    return value;
  }

  function readItems(close: string, readItem: () => void): void {
    while (!accept(close)) {
      readItem();
      if (!accept(",") && peek() !== close) fail(`"," or "${close}"`);
    }
  }

  function readValue(spot: Spot): unknown {
    countValue();
    if (path.length > limits.nesting) throw tooDeep(positionOf(offset));
    const isList = accept("[");
    if (!isList && !accept("{")) return readLeaf();
    if (accept(isList ? "]" : "}")) return isList ? [] : {};
    const children = new Map<string | number, Spot>();
    const entries: [string | number, unknown][] = [];
    spot.children = children;
    readItems(isList ? "]" : "}", () => {
      const child = { offset };
      if (!isList && peek() !== '"') fail("a key in double quotes");
      const key = isList ? entries.length : String(readScalar());
      if (!isList && !accept(":")) fail('":"');
      const first = children.get(key);
      if (first) problems.push(repeatedKey([...path, key], positionOf(first.offset), positionOf(child.offset)));
      children.set(key, child);
      path.push(key);
      entries.push([key, readValue(child)]);
      path.pop();
    });
    return isList ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }

  const isEmpty = peek() === undefined;
  const spot = { offset };
  const value = isEmpty ? undefined : readValue(spot);
  if (peek() !== undefined) fail("the end");
  return { value, spot, problems, numbers };
}
