import type { PlannedStep } from "@reins/host";
import { pathName } from "./tree.ts";

export const boxHeight = 56;
const boxWidth = 192;
const gapAcross = 20;
const gapDown = 40;
const padding = 18;
const mostRowsPassed = 12;

export interface Box {
  step: PlannedStep;
  /** The step's path without loop indexes. */
  place: string;
  x: number;
  y: number;
  width: number;
  height: number;
  rowHeight: number;
}

export interface Edge {
  from: Box;
  to: Box;
  /** For an edge that passes other rows: where it runs down, measured from the left of `from`. */
  lane?: number;
}

export interface Layout {
  /** From the top, and a loop or a sub-run before its own steps. */
  boxes: Box[];
  edges: Edge[];
  width: number;
  height: number;
}

/** How many steps fit side by side. */
export function columnsIn(width: number): number {
  return Math.max(1, Math.floor((width - 3 * gapAcross) / (boxWidth + gapAcross)));
}

/** Puts each step one rank below the last that it waits for. A wide rank wraps, so a graph only grows downwards. */
export function layOut(steps: PlannedStep[], widestRow: number, prefix = ""): Layout {
  const placed = new Map<string, { box: Box; rank: number; inner?: Layout }>();
  const ranks: Box[][] = [];
  const edges: Edge[] = [];
  for (const step of steps) {
    const place = prefix + pathName(step.id);
    const inner = step.steps && layOut(step.steps, widestRow, `${place}/`);
    const width = inner ? Math.max(inner.width, boxWidth) + 2 * padding : boxWidth;
    const box = {
      step,
      place,
      x: 0,
      y: 0,
      rowHeight: 0,
      width,
      height: boxHeight + (inner ? inner.height + padding + 4 : 0),
    };
    const before = step.after.flatMap((id) => placed.get(id) ?? []);
    const rank = before.reduce((lowest, earlier) => Math.max(lowest, earlier.rank + 1), 0);
    for (const earlier of before) edges.push({ from: earlier.box, to: box });
    placed.set(step.id, { box, rank, inner });
    ranks[rank] ??= [];
    ranks[rank].push(box);
  }

  const rows = ranks.flatMap((rank) =>
    Array.from({ length: Math.ceil(rank.length / widestRow) }, (_, row) =>
      rank.slice(row * widestRow, (row + 1) * widestRow),
    ),
  );
  const widthOf = (row: Box[]): number => row.reduce((sum, box) => sum + box.width + gapAcross, -gapAcross);
  const width = rows.reduce((widest, row) => Math.max(widest, widthOf(row)), 0);
  const boxes: Box[] = [];
  let y = 0;
  for (const row of rows) {
    const tallest = Math.max(...row.map((box) => box.height));
    let x = (width - widthOf(row)) / 2;
    for (const box of row) {
      boxes.push(Object.assign(box, { x, y, rowHeight: tallest }));
      const inner = placed.get(box.step.id)?.inner;
      for (const held of inner?.boxes ?? []) {
        boxes.push(Object.assign(held, { x: held.x + x + padding, y: held.y + y + boxHeight + 4 }));
      }
      x += box.width + gapAcross;
    }
    y += tallest + gapDown;
  }
  const rowOf = new Map(rows.flatMap((row, at) => row.map((box) => [box, at] as const)));
  for (const edge of edges) {
    const [first, end] = [(rowOf.get(edge.from) ?? 0) + 1, rowOf.get(edge.to) ?? 0];
    if (end <= first) continue;
    const free = end - first <= mostRowsPassed ? freeLane(edge, rows.slice(first, end).flat()) : undefined;
    edge.lane = (free ?? width + gapAcross / 2) - edge.from.x;
  }
  for (const { inner } of placed.values()) for (const edge of inner?.edges ?? []) edges.push(edge);
  return { boxes, edges, width, height: Math.max(0, y - gapDown) };
}

function middleOf({ x, width }: Box): number {
  return x + width / 2;
}

/** The nearest way down that is behind none of these steps, since an edge would seem to end at such a step. */
function freeLane({ from, to }: Edge, passed: Box[]): number | undefined {
  const [start, end] = [middleOf(from), middleOf(to)];
  const detour = (lane: number): number => Math.abs(lane - start) + Math.abs(lane - end);
  return [start, end, ...passed.flatMap(({ x, width }) => [x + width + gapAcross / 2, x - gapAcross / 2])]
    .filter((lane) => passed.every(({ x, width }) => lane < x - 4 || lane > x + width + 4))
    .sort((a, b) => detour(a) - detour(b))[0];
}

/** Bends only in the gaps between rows. `top` is where the drawing starts. */
export function curveOf({ from, to, lane }: Edge, top: number): string {
  const bend = (x1: number, x2: number, y: number): string =>
    `V${y}C${x1} ${y + 26} ${x2} ${y + gapDown - 26} ${x2} ${y + gapDown}`;
  const [start, end] = [middleOf(from), middleOf(to)];
  const down = lane === undefined ? start : from.x + lane;
  const aside = lane === undefined ? "" : bend(start, down, from.y + from.rowHeight - top);
  return `M${start} ${from.y + from.height - top}${aside}${bend(down, end, to.y - gapDown - top)}`;
}
