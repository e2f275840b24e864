import { expect, test } from "vitest";
import { seeded } from "../../../tests/support/choices.ts";
import { importsIn } from "../src/setup/host-files/imports.ts";

const real = [
  'import a from "NAME";',
  "import 'NAME';",
  'import type from "NAME";',
  'export { a,\n b } from /* why */ "NAME";',
  "await import(`NAME`);",
  'import("NAME", { with: { type: "json" } });',
  'x = { ...require("NAME") };',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: source text
  'x = `a ${{ b: require("NAME") }.b} c`;',
  'x = a / 2 + require("NAME") / 3;',
  'x = /["`/]\\/*/.test("//") && require("NAME");',
];
const lookalikes = [
  '// pages from "NAME"',
  '/* import "NAME"\n require("NAME") */',
  "x = 'import a from \"NAME\"';",
  'x = `\nimport "NAME"`;',
  'x = /from "NAME"/;',
  'Array.from("NAME");',
  'thing.require("NAME");',
  'import type { A } from "NAME";',
];

test("finds the imports in any mix with comments, strings and the like, and nothing else", () => {
  const { pick, some } = seeded(6);
  for (let round = 0; round < 300; round++) {
    const lines = some(8, () => pick([...real, ...lookalikes]));
    const source = lines.map((line, index) => line.replaceAll("NAME", `m${index}`)).join("\n");
    const expected = lines.flatMap((line, index) => (real.includes(line) ? `m${index}` : []));
    expect(
      importsIn(source).map(({ name }) => name),
      source,
    ).toEqual(expected);
  }
});
