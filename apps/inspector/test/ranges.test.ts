import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { without } from "../page/data/ranges.ts";

test("what is left unseen is exactly what no look has covered", () => {
  const { below, some } = seeded(1);
  const points = Array.from({ length: 20 }, (_, at) => at + 0.5);
  const holds = (ranges, point) => ranges.some(({ from, to }) => from < point && point < to);
  for (let round = 0; round < 500; round++) {
    const looks = some(6, () => ({ from: below(30) - 5, to: below(30) - 5 }));

    const unseen = looks.reduce(without, [{ from: 0, to: 20 }]);

    const missed = points.filter((point) => !holds(looks, point));
    expect(points.filter((point) => holds(unseen, point))).toEqual(missed);
    expect(unseen.length === 0).toBe(missed.length === 0);
  }
});
