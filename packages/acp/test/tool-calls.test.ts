import * as fc from "fast-check";
import { expect, test } from "vitest";
import { unifiedDiff } from "../../tools/src/files/diff.ts";
import { diffsOfPatch } from "../src/tool-calls.ts";

const line = fc.constantFrom("a", "b", "", "c\r", "@@ -1,1 +1,1 @@", "--- /dev/null", "\\ x", "d\u2028@@ -1 +1 @@");
/** Short enough that a hunk's context covers it all. */
const text = fc.array(line, { maxLength: 3 }).map((lines) => lines.join("\n"));

test("an approval's patch gives back the two texts that it was made from", async () => {
  const property = fc.asyncProperty(fc.option(text, { nil: undefined }), text, async (before, after) => {
    fc.pre((before ?? "") !== after);
    const diffs = diffsOfPatch(await unifiedDiff("a.txt", before, after), "/a.txt");
    expect(diffs).toEqual([{ type: "diff", path: "/a.txt", oldText: before ?? null, newText: after }]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a preview with anything after its patch gives no diff, so that it is shown whole", async () => {
  expect(diffsOfPatch(`${await unifiedDiff("a.txt", "a\n", "b\n")}It has changed since.`, "/a.txt")).toEqual([]);
});
