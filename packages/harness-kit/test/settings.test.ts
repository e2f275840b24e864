import * as fc from "fast-check";
import { expect, test } from "vitest";
import { jsonWithComments, mergeSettings } from "../src/compile.ts";

const file = ".toy/settings.json";
const items = fc.uniqueArray(fc.constantFrom("a", "b", "c", "d", "e // f"));

async function merge(files: Record<string, string>, wanted: string[]) {
  const edits = [{ path: ["rules", "allow"], items: wanted }, ...wanted.map((key) => ({ path: [key], value: true }))];
  return (await mergeSettings(file, jsonWithComments, edits, async (path) => files[path])).files;
}

test("after any series of policies, the file holds the user's entries and comments, and the last policy's", async () => {
  const property = fc.asyncProperty(items, fc.array(items, { minLength: 1, maxLength: 4 }), async (own, policies) => {
    const list = own.map((item) => `/* about ${item[0]} */ "${item}" // after ${item[0]}\n`).join(",");
    let files = { [file]: `// top\n{ "rules": { "allow": [${list}] } // end\n}` };
    for (const wanted of policies) files = await merge(files, wanted);

    const last = policies.at(-1);
    const { rules, ...keys } = jsonWithComments.parse(files[file]);
    expect(rules.allow.toSorted()).toEqual([...new Set([...own, ...last])].sort());
    expect(Object.keys(keys).sort()).toEqual(last.toSorted());
    expect(files[file].match(/about|after|top|end/g)).toHaveLength(own.length * 2 + 2);
    expect(await merge(files, last)).toEqual(files);
  });
  await fc.assert(property, { seed: 5 });
});

test.each([
  ['{ "rules": [] }', "rules is not an object"],
  ['{ "rules": { "allow": "a" } }', "rules.allow is not a list"],
  ['{\n"a": 1,,\n}', "Line 2"],
  ["[]", "does not hold an object"],
])("%j is refused, saying why", async (text, reason) => {
  await expect(merge({ [file]: text }, ["a"])).rejects.toThrow(reason);
});
