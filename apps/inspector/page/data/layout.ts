// Places a run's steps on the graph tab, and draws the edges between them.
import type { PlannedStep } from "@reins/host";
import { pathName } from "./tree.ts";

export const boxHeight = 56;
const boxWidth = 192;
/** The room above the inner steps of a box that holds some. */
const headerHeight = boxHeight + 4;
const gapAcross = 20;
const gapDown = 40;
const padding = 18;
const maxRowsPassed = 12;

export interface Box {
  step: PlannedStep;
  /** The step's path without loop indexes, as from `graphKeyOf`. */
  key: string;
  x: number;
  y: number;
  width: number;
  height: number;
  /** The height of the tallest box in its row. */
  rowHeight: number;
}

export interface Edge {
  from: Box;
  to: Box;
  /** For an edge that passes other rows: where it runs down, measured from the left of `from`. */
  lane?: number;
}

export interface Layout {
  /** From the top down. A step that holds other steps comes before them. */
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
export function layOut(steps: PlannedStep[], columns: number, keyPrefix = ""): Layout {
  const placed = new Map<string, { box: Box; rank: number; inner?: Layout }>();
  const ranks: Box[][] = [];
  const edges: Edge[] = [];
  for (const step of steps) {
    const key = keyPrefix + pathName(step.id);
    const inner = step.steps && layOut(step.steps, columns, `${key}/`);
    const width = inner ? Math.max(inner.width, boxWidth) + 2 * padding : boxWidth;
    const height = inner ? headerHeight + inner.height + padding : boxHeight;
    const box = { step, key, x: 0, y: 0, rowHeight: 0, width, height };

    const dependencies = step.after.flatMap((id) => placed.get(id) ?? []);
    const rank = dependencies.reduce((lowest, dependency) => Math.max(lowest, dependency.rank + 1), 0);
    for (const dependency of dependencies) edges.push({ from: dependency.box, to: box });
    placed.set(step.id, { box, rank, inner });
    ranks[rank] ??= [];
    ranks[rank].push(box);
  }

  const rows = ranks.flatMap((rank) => wrapIntoRows(rank, columns));
  const width = rows.reduce((widest, row) => Math.max(widest, rowWidth(row)), 0);
  const boxes: Box[] = [];
  let y = 0;
  for (const row of rows) {
    const rowHeight = Math.max(...row.map((box) => box.height));
    let x = (width - rowWidth(row)) / 2;
    for (const box of row) {
      box.x = x;
      box.y = y;
      box.rowHeight = rowHeight;
      boxes.push(box);
      for (const child of placed.get(box.step.id)?.inner?.boxes ?? []) {
        child.x += x + padding;
        child.y += y + headerHeight;
        boxes.push(child);
      }
      x += box.width + gapAcross;
    }
    y += rowHeight + gapDown;
  }

  assignLanes(edges, rows, width);
  const innerEdges = [...placed.values()].flatMap(({ inner }) => inner?.edges ?? []);
  return { boxes, edges: edges.concat(innerEdges), width, height: Math.max(0, y - gapDown) };
}

function wrapIntoRows(boxes: Box[], columns: number): Box[][] {
  const rows: Box[][] = [];
  for (let start = 0; start < boxes.length; start += columns) rows.push(boxes.slice(start, start + columns));
  return rows;
}

function rowWidth(row: Box[]): number {
  return row.reduce((sum, box) => sum + box.width + gapAcross, -gapAcross);
}

/** Gives a lane to each edge that passes other rows. A very long edge runs down the right side of the graph. */
function assignLanes(edges: Edge[], rows: Box[][], graphWidth: number): void {
  const rowIndexOf = new Map(rows.flatMap((row, index) => row.map((box) => [box, index] as const)));
  for (const edge of edges) {
    const firstPassed = (rowIndexOf.get(edge.from) ?? 0) + 1;
    const targetRow = rowIndexOf.get(edge.to) ?? 0;
    if (targetRow <= firstPassed) continue;
    const isShort = targetRow - firstPassed <= maxRowsPassed;
    const lane = isShort ? freeLane(edge, rows.slice(firstPassed, targetRow).flat()) : undefined;
    edge.lane = (lane ?? graphWidth + gapAcross / 2) - edge.from.x;
  }
}

function centerX({ x, width }: Box): number {
  return x + width / 2;
}

/** The nearest way down that is behind none of these steps, since an edge would seem to end at such a step. */
function freeLane({ from, to }: Edge, passed: Box[]): number | undefined {
  const start = centerX(from);
  const end = centerX(to);
  const detour = (lane: number): number => Math.abs(lane - start) + Math.abs(lane - end);
  const besideBoxes = passed.flatMap(({ x, width }) => [x + width + gapAcross / 2, x - gapAcross / 2]);
  const isFree = (lane: number): boolean => passed.every(({ x, width }) => lane < x - 4 || lane > x + width + 4);
  const lanes = [start, end, ...besideBoxes].filter(isFree);
  return lanes.sort((a, b) => detour(a) - detour(b))[0];
}

/** An edge as an SVG path. It bends only in the gaps between rows. `top` is where the drawing starts. */
export function curveOf({ from, to, lane }: Edge, top: number): string {
  const bend = (x1: number, x2: number, y: number): string =>
    `V${y}C${x1} ${y + 26} ${x2} ${y + gapDown - 26} ${x2} ${y + gapDown}`;
  const start = centerX(from);
  const end = centerX(to);
  const laneX = lane === undefined ? start : from.x + lane;
  const bendToLane = lane === undefined ? "" : bend(start, laneX, from.y + from.rowHeight - top);
  return `M${start} ${from.y + from.height - top}${bendToLane}${bend(laneX, end, to.y - gapDown - top)}`;
}
