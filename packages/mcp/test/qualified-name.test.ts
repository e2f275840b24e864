import * as fc from "fast-check";
import { expect, test } from "vitest";
import { qualifiedName } from "../src/index.ts";

test("a name that is already valid is left alone", () => {
  expect(qualifiedName("tracker", "add-label")).toBe("tracker__add-label");
  expect(qualifiedName("", "search")).toBe("search");
});

test("names that would be equal once cut stay distinct and readable", () => {
  const server = "a-server-with-a-very-long-name".repeat(3);
  expect(qualifiedName(server, "issue_create")).toMatch(/^a-server.*__issue_create_[\da-f]{10}$/);
  expect(qualifiedName(server, `${"x".repeat(80)}create`)).not.toBe(qualifiedName(server, `${"x".repeat(80)}delete`));
});

test("any two tools get valid names that differ", async () => {
  const part = fc.string({
    unit: fc.constantFrom("a", "_", "__", ".", "1", "é", "x".repeat(30)),
    minLength: 1,
    maxLength: 4,
  });
  const tools = fc.uniqueArray(fc.tuple(part, part), {
    selector: (pair) => JSON.stringify(pair),
    minLength: 200,
    maxLength: 300,
  });
  const property = fc.property(tools, (pairs) => {
    const names = pairs.map(([prefix, name]) => qualifiedName(prefix, name));
    expect(names.filter((name) => !/^[A-Za-z][\w-]{0,63}$/.test(name))).toEqual([]);
    expect(new Set(names).size).toBe(pairs.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
