import type { Problem, ReinsError } from "@reins/core";
import { limits } from "../limits.ts";
import { error, type Path, quote } from "../problems.ts";
import { type Position, unreadable } from "../text.ts";

/** A number that does not print as it was written, such as `1.10`, `01234` or one with twenty digits. */
export interface RespelledNumber {
  path: Path;
  written: string;
  value: number;
  position: Position;
}

/** Where a value and its children are in the text. The offset of a value that has a key is that of the key. */
export interface OffsetTree {
  offset: number;
  children?: Map<string | number, OffsetTree>;
}

/** What the parser of every syntax returns. */
export interface Parsed {
  value: unknown;
  offsets: OffsetTree;
  /** Mistakes that leave the rest of the file readable. A parser throws on any other. */
  problems: Problem[];
  numbers?: RespelledNumber[];
}

/** The offset of the value at `path`, or of its nearest ancestor that is in the file. */
export function offsetOf(root: OffsetTree, path: Path): number {
  let offsets = root;
  for (const key of path) {
    const child = offsets.children?.get(key);
    if (!child) break;
    offsets = child;
  }
  return offsets.offset;
}

export function tooDeep(position?: Position): ReinsError {
  return unreadable(`Values nest more than ${limits.nesting} levels deep.`, "Flatten the structure.", position);
}

/** A parser calls the returned function for each value, so that a file past the limit is refused before all of it is in memory. */
export function valueCounter(what = "values"): (more?: number) => void {
  let values = 0;
  return (more = 1) => {
    values += more;
    if (values <= limits.values) return;
    throw unreadable(`The file holds more than ${limits.values} ${what}.`, "Move large data out of it.");
  };
}

export function repeatedKey(path: Path, first: Position, again: Position): Problem {
  const message = `The key ${quote(String(path.at(-1)))} is repeated; it is first on line ${first.line}.`;
  return { ...error(path, message, "Keep one of them."), ...again };
}
