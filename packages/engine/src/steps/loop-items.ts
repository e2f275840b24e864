import { isJsonObject, type Json, type LoopStep } from "@reins/core";
import type { Frame } from "../context/frame.ts";
import { noticeOnce } from "../context/notices.ts";
import { keys } from "../journal/keys.ts";
import { keptAsText, parseExactly } from "../language/exact-json.ts";
import type { Variables } from "../language/variables.ts";

/** The source is text already. Decoding it again would drop this too, but would also alter lone surrogates. */
const byteOrderMark = "\uFEFF";

/** What a loop makes its passes over. */
interface Items {
  count: number;
  /** How many more the source has, which `maxIterations` leaves out. */
  leftOut?: number;
  at(index: number): Json;
  fromArray: boolean;
}

/**
 * Parses a source as JSON. Files from Windows start with a byte order mark, and ids may be longer than a number holds.
 */
function parseSource(frame: Frame, { id }: LoopStep, text: string): Json {
  const { run, scope } = frame;
  const hasMark = text.startsWith(byteOrderMark);
  const { value, kept } = parseExactly(hasMark ? text.slice(1) : text);
  if (!kept && !hasMark) return value;

  // An earlier release used plain `JSON.parse`, and wrote no note. A loop that it began must keep the items that it had.
  const isNoted = run.oracle ? run.oracle.valueAt(scope.key, keys.exact) : scope.peek(keys.exact);
  const hasBegun = run.oracle !== undefined || scope.children("[").length > 0;
  if (hasBegun && !isNoted) return JSON.parse(text);

  scope.child(keys.exact).mark({ type: "value", value: true });
  if (kept) noticeOnce(frame, "warning", `The source of the loop "${id}" has ${keptAsText}`);
  return value;
}

export function itemsOf(frame: Frame, step: LoopStep, variables: Variables): Items {
  const { id, loop } = step;
  const most = loop.maxIterations;
  if (loop.source === undefined) return { count: most ?? 1, at: (index) => index, fromArray: false };
  let source = variables.lookup(loop.source);
  let split: string[] | undefined;
  if (typeof source === "string") {
    const text = source;
    try {
      source = parseSource(frame, step, text);
    } catch {
      source = undefined;
    }
    // "42" parses as JSON, but it is a list of one line.
    if (typeof source !== "object" || source === null) {
      split = text.split(loop.delimiter ?? "\n").flatMap((item) => item.trim() || []);
    }
  }
  const array = isJsonObject(source) ? Object.values(source).find(Array.isArray) : source;
  if (!split && !Array.isArray(array) && source !== undefined && source !== null) {
    noticeOnce(
      frame,
      "warning",
      `The loop "${id}" makes no pass: its source, ${loop.source}, holds no list and is not text.`,
    );
  }
  const items = split ?? (Array.isArray(array) ? array : []);
  const count = Math.min(items.length, most ?? Infinity);
  return { count, leftOut: items.length - count, at: (index) => items[index] ?? null, fromArray: Array.isArray(array) };
}
