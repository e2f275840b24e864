import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { digestOf, recurringDigestOf } from "../src/journal/digest.ts";
import { plainCopy } from "../src/journal/plain.ts";

const key = fc.oneof(fc.string(), fc.constantFrom("__proto__", "toJSON", "constructor", "10", "2", "a", "B"));
const anything = fc.anything({
  key,
  withDate: true,
  withMap: true,
  withBoxedValues: true,
  withNullPrototype: true,
  withSparseArray: true,
});
const seeded = { seed: 20261225, numRuns: 2000 };

test("a recorded value is what a later attempt would read from its JSON", async () => {
  const property = fc.property(anything, (value) => {
    const copy = plainCopy({ value });
    expect(JSON.stringify(copy)).toBe(JSON.stringify({ value }));
    expect(copy).toEqual(JSON.parse(JSON.stringify({ value })));
  });
  await fc.assert(property, seeded);
});

test("a recorded value shares no object with its source, and drops what JSON drops", () => {
  const source = { list: [{ zero: -0 }, () => {}], method() {}, own: { toJSON: () => "mine" } };
  const copy = plainCopy(source);
  source.list[0].zero = 1;
  expect(copy).toStrictEqual({ list: [{ zero: 0 }, null], own: "mine" });
});

test("500 levels are recorded, and more or a cycle are refused", () => {
  const nested = (levels) => JSON.parse("[".repeat(levels) + "]".repeat(levels));
  const cycle = {};
  cycle.self = cycle;
  expect(plainCopy(nested(500))).toEqual(nested(500));
  for (const value of [nested(501), cycle, [{ toJSON: () => nested(500) }]]) {
    expect(() => plainCopy(value)).toThrow("more than 500 levels");
  }
});

// Stored runs hold these digests, in their keys too, so the definition can never change.
test("a digest is the start of the SHA-256 of JSON with sorted keys", async () => {
  const sorted = (_key, value) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const property = fc.property(fc.anything({ key, withDate: true, withNullPrototype: true }), (value) => {
    const json = JSON.stringify(value ?? null, sorted);
    const expected = createHash("sha256").update(json).digest("hex").slice(0, 24);
    expect([digestOf(value), recurringDigestOf(value), recurringDigestOf(value)]).toEqual(Array(3).fill(expected));
  });
  await fc.assert(property, seeded);
});
