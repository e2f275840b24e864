import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pathRules } from "../src/index.ts";
import { confinement } from "./support.ts";

test("the quick test of a folder's files agrees with the test of each path", async () => {
  const name = fc.constantFrom("a", "b", "k.pem", ".reins", ".Reins", "Store.db");
  const parts = fc.array(fc.constantFrom("a", "b", "*", "**", "*.pem"), { minLength: 1, maxLength: 3 });
  const pattern = fc
    .tuple(fc.constantFrom("", "", "!", "/", "~/"), parts, fc.constantFrom("", "", "/"))
    .map(([start, names, end]) => start + names.join("/") + end);
  const patterns = fc.array(pattern, { maxLength: 4 });
  const property = fc.property(patterns, fc.array(name, { maxLength: 3 }), name, (protectedPaths, folders, file) => {
    const hiddenPaths = [`${confinement.workspace}/a/store.db`];
    const rules = pathRules({ ...confinement, protectedPaths, hiddenPaths });
    const folder = [confinement.workspace, ...folders].join("/");
    expect(rules.protectsFileIn(folder)(file)).toBe(rules.protectedBy(`${folder}/${file}`) !== undefined);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
