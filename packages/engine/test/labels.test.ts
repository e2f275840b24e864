import * as fc from "fast-check";
import { expect, test } from "vitest";
import { joinLabels, labelNames, through } from "../src/labels/sets.ts";

const trail = fc.record({
  label: fc.constantFrom("untrusted", "private"),
  source: fc.constantFrom(..."abcdefgh"),
  path: fc.constantFrom("turn[9]", "turn[10]"),
  via: fc.subarray(["x", "y"]),
});
const set = fc.array(trail, { maxLength: 12 });

test("a union is the same in any order and grouping, is bounded, and loses no label", async () => {
  await fc.assert(
    fc.property(set, set, set, (a, b, c) => {
      const all = joinLabels(a, b, c);
      expect(joinLabels(joinLabels(c, a), joinLabels(b), a)).toEqual(all);
      expect(all.length).toBeLessThanOrEqual(10);
      expect(labelNames(all).sort()).toEqual(labelNames([...a, ...b, ...c]).sort());
    }),
    { seed: 1 },
  );
});

test("a long trail keeps its start and its end", () => {
  const hops = Array.from({ length: 50 }, (_, index) => String(index));
  const [{ via }] = hops.reduce(through, [{ label: "private", source: "crm", via: [] }]);
  expect(via).toEqual(["0", "1", "2", "…", "46", "47", "48", "49"]);
});
