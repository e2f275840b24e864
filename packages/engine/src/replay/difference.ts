import { type Difference, formatPath, isJsonObject, type Json } from "@reins/core";
import { pathOf } from "../journal/record.ts";

type Side = Json | undefined;
type Found = Pick<Difference, "field" | "recorded" | "replayed">;

const contextLines = 2;
const maxLines = 20;
const width = 160;

/** The first place at which two values differ. A list whose length has changed is shown whole. */
export function firstChange(recorded: Side, replayed: Side, path: (string | number)[] = []): Found | undefined {
  if (recorded === replayed) return undefined;
  let members: [string | number, Side, Side][];
  if (isJsonObject(recorded) && isJsonObject(replayed)) {
    const keys = new Set([...Object.keys(recorded), ...Object.keys(replayed)]);
    members = [...keys].map((key) => [key, recorded[key], replayed[key]]);
  } else if (Array.isArray(recorded) && Array.isArray(replayed) && recorded.length === replayed.length) {
    members = recorded.map((item, index) => [index, item, replayed[index]]);
  } else return { field: formatPath(path), recorded, replayed };
  for (const [name, before, after] of members) {
    const found = firstChange(before, after, [...path, name]);
    if (found) return found;
  }
  return undefined;
}

export function differenceAt(
  kind: Difference["kind"],
  key: string,
  stepId: string | undefined,
  found: Found,
): Difference {
  const path = pathOf(key);
  const place = stepId === undefined ? "The run" : `Step "${stepId}"${path === stepId ? "" : `, at ${path}`}`;
  const what = {
    changed: `${found.field} is not as recorded`,
    missing: `the record has no such ${found.field}`,
    leftover: `this recorded ${found.field} no longer happens`,
  };
  return { kind, stepId, path, ...found, message: `${place}: ${what[kind]}.`, diff: diffOf(found) };
}

function linesOf(value: Side): string[] {
  if (value === undefined) return [];
  return (typeof value === "string" ? value : JSON.stringify(value, null, 2)).split("\n");
}

function commonStart(a: ArrayLike<string>, b: ArrayLike<string>): number {
  let count = 0;
  while (count < a.length && a[count] === b[count]) count++;
  return count;
}

/** One hunk, from the first line that differs to the last. */
function diffOf({ recorded, replayed }: Found): string {
  // As plain text, "1" and 1 would look the same.
  const quoted = (value: Side, other: Side): Side =>
    typeof value === "string" && other !== undefined && typeof other !== "string" ? JSON.stringify(value) : value;
  const before = linesOf(quoted(recorded, replayed));
  const after = linesOf(quoted(replayed, recorded));
  const head = commonStart(before, after);
  const tail = commonStart(before.slice(head).reverse(), after.slice(head).reverse());
  const column = commonStart(before[head] ?? "", after[head] ?? "");
  const shown = (sign: string, lines: string[], focus = 0): string[] => [
    ...lines.slice(0, maxLines).map((line, index) => `${sign} ${around(line, index === 0 ? focus : 0)}`),
    ...(lines.length > maxLines ? [`${sign} … and ${lines.length - maxLines} more lines`] : []),
  ];
  return [
    ...shown(" ", before.slice(Math.max(0, head - contextLines), head)),
    ...shown("-", before.slice(head, before.length - tail), column),
    ...shown("+", after.slice(head, after.length - tail), column),
    ...shown(" ", before.slice(before.length - tail).slice(0, contextLines)),
  ].join("\n");
}

function around(line: string, column: number): string {
  const start = column < width * 0.75 ? 0 : column - width / 4;
  const opens = start > 0 ? "…" : "";
  const closes = start + width < line.length ? "…" : "";
  return `${opens}${line.slice(start, start + width).toWellFormed()}${closes}`;
}
