import * as fc from "fast-check";
import { expect, test } from "vitest";
import { expertSchema, manifestSchema, matchesWildcard, nearestName, runtimeNameSchema } from "../src/index.ts";

const runtimeOf = (runtime) => expertSchema.parse({ key: "a", instruction: "b", runtime }).runtime;

test("an Expert's runtime is always a list", () => {
  expect(runtimeOf(undefined)).toEqual(["native"]);
  expect(runtimeOf("codex")).toEqual(["codex"]);
  expect(runtimeOf(["cursor", "perstack", "acme/robot"])).toEqual(["cursor", "native", "acme/robot"]);
  expect(() => runtimeOf([])).toThrow();
});

test.each([
  ["claude", "claude-code"],
  ["gemnii", "gemini"],
])("the unknown runtime %s is refused with the nearest name", (name, nearest) => {
  expect(runtimeNameSchema.safeParse(name).error.issues[0].message).toContain(`Did you mean "${nearest}"?`);
});

test("a map of variables holds declarations and defaults, and parses again as a list", () => {
  const steps = [{ id: "a", type: "prompt", prompt: "x" }];
  const parsed = manifestSchema.parse({
    schemaVersion: 1,
    variables: { a: { type: "string" }, b: { type: "cat" } },
    steps,
  });
  expect(parsed.variables).toEqual([
    { key: "a", type: "string" },
    { key: "b", type: "object", value: { type: "cat" } },
  ]);
  expect(manifestSchema.parse(parsed)).toEqual({ ...parsed, schemaVersion: "1.0" });
});

test("no name is suggested for one that resembles none", () => {
  expect(nearestName("output_variable", ["outputSchema", "outputVariable"])).toBe("outputVariable");
  expect(nearestName("banana", ["prompt", "model"])).toBeUndefined();
});

test("a wildcard matches what the same regular expression does", async () => {
  const over = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  const property = fc.property(over("a", "b", "*"), over("a", "b"), (pattern, text) => {
    return matchesWildcard(pattern, text) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
