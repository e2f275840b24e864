import * as fc from "fast-check";
import { expect, test } from "vitest";
import { layOut } from "../page/data/layout.ts";

const graphs = fc
  .array(fc.record({ after: fc.array(fc.nat(), { maxLength: 3 }), holds: fc.boolean() }), {
    maxLength: 40,
    size: "max",
  })
  .map((steps) =>
    steps.map(({ after, holds }, at) => ({
      id: `s${at}`,
      after: at === 0 ? [] : [...new Set(after.map((earlier) => `s${earlier % at}`))],
      steps: holds ? [{ id: "inner", after: [] }] : undefined,
    })),
  );

test("in any graph no steps overlap, and every edge points down and passes behind no step", async () => {
  const holdsFor = (steps, columns) => {
    const { boxes, edges } = layOut(steps, columns);
    const outer = boxes.filter(({ key }) => !key.includes("/"));
    const overlap = (a, b) =>
      a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

    expect(outer.filter((a) => outer.some((b) => a !== b && overlap(a, b)))).toEqual([]);
    expect(edges).toHaveLength(steps.flatMap(({ after }) => after).length);
    for (const { from, to, lane = from.width / 2 } of edges) {
      const y = from.y + from.rowHeight;
      expect(to.y).toBeGreaterThan(y);
      expect(outer.filter((box) => overlap(box, { x: from.x + lane, y, width: 1, height: to.y - y }))).toEqual([]);
    }
  };
  await fc.assert(fc.property(graphs, fc.integer({ min: 2, max: 6 }), holdsFor), { seed: 8 });
});
