import type { PlannedStep } from "@reins/host";
import { pathName } from "./tree.ts";

export const boxHeight = 56;
const boxWidth = 192;
const gapAcross = 20;
const gapDown = 40;
const padding = 18;
const widestRow = 4;

export interface Box {
  step: PlannedStep;
  /** The step's path without loop indexes. */
  place: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Edge {
  from: Box;
  to: Box;
}

export interface Layout {
  /** From the top, and a loop or a sub-run before its own steps. */
  boxes: Box[];
  edges: Edge[];
  width: number;
  height: number;
}

/** Puts each step one rank below the last that it waits for. A wide rank wraps, so a graph only grows downwards. */
export function layOut(steps: PlannedStep[], prefix = ""): Layout {
  const placed = new Map<string, { box: Box; rank: number; inner?: Layout }>();
  const ranks: Box[][] = [];
  const edges: Edge[] = [];
  for (const step of steps) {
    const place = prefix + pathName(step.id);
    const inner = step.steps && layOut(step.steps, `${place}/`);
    const width = inner ? Math.max(inner.width, boxWidth) + 2 * padding : boxWidth;
    const box = { step, place, x: 0, y: 0, width, height: boxHeight + (inner ? inner.height + padding + 4 : 0) };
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
    let x = (width - widthOf(row)) / 2;
    for (const box of row) {
      boxes.push(Object.assign(box, { x, y }));
      const inner = placed.get(box.step.id)?.inner;
      for (const held of inner?.boxes ?? []) {
        boxes.push(Object.assign(held, { x: held.x + x + padding, y: held.y + y + boxHeight + 4 }));
      }
      for (const edge of inner?.edges ?? []) edges.push(edge);
      x += box.width + gapAcross;
    }
    y += Math.max(...row.map((box) => box.height)) + gapDown;
  }
  return { boxes, edges, width, height: Math.max(0, y - gapDown) };
}

/** An edge that passes other ranks in a straight line swings out, so that it does not seem to end at their steps. */
export function curveOf({ from, to }: Edge, top: number): string {
  const [x1, y1] = [from.x + from.width / 2, from.y + from.height - top];
  const [x2, y2] = [to.x + to.width / 2, to.y - top];
  if (y2 - y1 > gapDown + boxHeight && Math.abs(x2 - x1) < boxWidth / 2) {
    const side = Math.max(from.x + from.width, to.x + to.width) + gapAcross / 2;
    const out = `C${x1} ${y1 + 24} ${side} ${y1 + 8} ${side} ${y1 + gapDown}`;
    return `M${x1} ${y1}${out}V${y2 - gapDown}C${side} ${y2 - 8} ${x2} ${y2 - 24} ${x2} ${y2}`;
  }
  const bend = y2 - gapDown;
  return `M${x1} ${y1}V${bend}C${x1} ${bend + 26} ${x2} ${y2 - 26} ${x2} ${y2}`;
}
