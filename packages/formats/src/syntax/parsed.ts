import type { Problem, ReinsError } from "@reins/core";
import { limits } from "../limits.ts";
import { error, type Path, quote } from "../problems.ts";
import { type Position, unreadable } from "../text.ts";
import type { RespelledNumber } from "./numbers.ts";

/** Where a value is written: at its key, if it has one. */
export interface Spot {
  offset: number;
  children?: Map<string | number, Spot>;
}

export interface Parsed {
  value: unknown;
  spot: Spot;
  /** Mistakes that leave the rest of the file readable. A parser throws on any other. */
  problems: Problem[];
  numbers?: RespelledNumber[];
}

/** The offset of the value at `path`, or of its nearest ancestor that is written. */
export function offsetOf(root: Spot, path: Path): number {
  let spot = root;
  for (const key of path) {
    const child = spot.children?.get(key);
    if (!child) break;
    spot = child;
  }
  return spot.offset;
}

export function tooDeep(position?: Position): ReinsError {
  return unreadable(`Values nest more than ${limits.nesting} levels deep.`, "Flatten the structure.", position);
}

/** A parser calls the result as it goes, so that a file past the limit is refused before all of it is in memory. */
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
