import * as fc from "fast-check";
import { stringify as toToml } from "smol-toml";
import { expect, test } from "vitest";
import { stringify as toYaml } from "yaml";
import { z } from "zod";
import { detectKind, loadExperts, loadManifest, loadVariables, parseValue } from "../src/index.ts";
import { fileWith, folderWith, said } from "./files.ts";

const text = "name: café\nnotes: |\n  one\n  two\n";
const utf16 = (content) => Buffer.from(content, "utf16le");

test.each([
  ["a byte order mark", `\uFEFF${text}`],
  ["CRLF", text.replaceAll("\n", "\r\n")],
  ["CR", text.replaceAll("\n", "\r")],
  ["UTF-16LE", utf16(`\uFEFF${text}`)],
  ["UTF-16BE", utf16(`\uFEFF${text}`).swap16()],
  ["UTF-16LE without a mark", utf16(text)],
  ["UTF-16BE without a mark", utf16(text).swap16()],
  ["document markers", `---\n${text}---\n`],
])("a file saved with %s reads as a clean one", async (_, content) => {
  expect((await loadVariables(fileWith("v.yaml", content))).value).toEqual({ name: "café", notes: "one\ntwo\n" });
});

test("JSON may have comments and trailing commas", async () => {
  const file = fileWith("v.json", '// top\n{ "a": [1, 2,], /* why */ "url": "http://x/*y*/", }');
  expect((await loadVariables(file)).value).toEqual({ a: [1, 2], url: "http://x/*y*/" });
});

test("JSON may be indented with no-break spaces, and its strings keep theirs", async () => {
  const file = fileWith("v.json", '{\n\u00a0"a\u00a0b":\u00a0true,\n\u00a0"c": "d\u2003e"\n}');
  expect((await loadVariables(file)).value).toEqual({ "a\u00a0b": true, c: "d\u2003e" });
});

test.each([
  ["v.yaml", "a: 1"],
  ["v.json", '{"a": 1}'],
  ["v.toml", "a = 1"],
])("%s opens when a second program has added its own byte order mark", async (name, content) => {
  expect((await loadVariables(fileWith(name, `\uFEFF\uFEFF${content}`))).value).toEqual({ a: 1 });
});

test("YAML aliases and merges expand, and a map's own keys win", async () => {
  const file = fileWith("v.yaml", "a: &a { x: 1, y: 1 }\nb: { y: 2, <<: *a }\nc: *a\n");
  expect((await loadVariables(file)).value).toEqual({ a: { x: 1, y: 1 }, b: { x: 1, y: 2 }, c: { x: 1, y: 1 } });
});

const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");

test.each([
  ["v.yaml", Buffer.from("a: 1\nb: café\n", "latin1"), /^2: .*not valid UTF-8/],
  ["v.yaml", "a: 1\nb: 2\na: 3\n", /^3: .*"a" is repeated; it is first on line 1/],
  ["v.json", '{\n"a": 1,\n"a": 2}', /^3: .*"a" is repeated/],
  ["v.toml", "a = 1\na = 2\n", /^2: Invalid TOML/],
  ["v.yaml", "a:\n\tb: 1\n", /^2: .*tab.*Indent with spaces/],
  ["v.yaml", "a: 1\n---\nb: 2\n", /^2: .*more than one YAML document/],
  ["v.yaml", "a: 1\nb: {{ x }}\n", /^2: .*in quotes/],
  ["v.yaml", "a: 1\nb: {{ x }} and more\n", /^2: .*unquoted \{\{.*in quotes/],
  ["v.yaml", "a: 1\nb: { c: Say {{ x }} }\n", /^2: .*unquoted \{\{.*in quotes/],
  ["v.yaml", "a: 1\nwhen: !done\n", /^2: .*starts with "!" in quotes/],
  ["v.yaml", "a: 1\nwhen: ! done\n", /^2: .*starts with "!" in quotes/],
  ["v.yaml", "a: &a [*a]\n", /^1: .*no finished anchor/],
  ["v.yaml", "a: .nan\n", /^1: .*found NaN/],
  ["v.yaml", "a: 1\nb:\u00a02\nc: 3\n", /^2: .*no-break space/],
  ["v.toml", "```toml\na = 1\n```\n", /^1: .*code fence/],
  ["v.yaml", "# nothing\n", /empty/],
  ["v.json", " ", /empty/],
  ["v.json", '{\n"a": 1\n"b": 2}', /^3: Invalid JSON: expected ","/],
  ["v.json", "{\n'a': 1}", /^2: Invalid JSON: expected a key in double quotes/],
  ["v.json", '{"a":\nundefined}', /^2: Invalid JSON: expected a value, but found "undefined/],
  ["v.json", '{\n"a": "C:\\dir"}', /^2: Invalid JSON: expected a valid string/],
  ["v.json", '{"a": 1}\n/* more', /^2: Invalid JSON: expected a comment that ends/],
  ["v.json", '{"a": {\n"__proto__": {}}}', /^2: .*reserved/],
  ["v.yaml", "a:\n  __proto__: { admin: true }\n", /^2: .*reserved/],
  ["v.toml", "[a.__proto__]\nadmin = true\n", /^1: .*reserved/],
  ["v.yaml", `a: ${"[".repeat(100_000)}`, /more than 100 levels/],
  ["v.json", "[".repeat(100_000), /more than 100 levels/],
  ["v.toml", `a = ${"[".repeat(100_000)}`, /nested/],
  ["v.yaml", `a0: &a0 x\n${laughs}`, /expands to more than 1000000 values/],
  ["v.yaml", "#".repeat(8 * 2 ** 20 + 1), /larger than 8 MiB/],
  ["v.yaml", Buffer.from([0x50, 0x4b, 3, 4, 0, 0]), /not a text file/],
])("refuses bad %s file %#, naming the cause", async (name, content, expected) => {
  const file = fileWith(name, content);
  const loaded = await loadVariables(file);
  expect(said(loaded)).toEqual([expect.stringMatching(expected)]);
  expect(loaded.problems[0].file).toBe(file);
  expect(loaded.value).toBeUndefined();
});

test("a missing file and a folder are problems, not exceptions", async () => {
  const at = folderWith({});
  expect(said(await loadManifest(at("gone.yaml")))[0]).toMatch(/no such file/);
  expect(said(await loadManifest(at("gone.ts")))[0]).toMatch(/no such file/);
  expect(said(await loadManifest(at()))[0]).toMatch(/folder/);
});

test("TOML keys are located past multi-line strings, lists and arrays of tables", async () => {
  const toml = 'a = """\n[b]\nc = 1\n"""\nl = [\n  [1],\n]\n[b]\n"c.d".e = 1\n[[t]]\nk = 1\n[[t]]\nk = 2\n';
  const { locate } = await loadVariables(fileWith("v.toml", toml));
  const lineOf = (...path) => locate({ severity: "error", message: "", path }).line;
  expect([lineOf("b"), lineOf("b", "c.d", "e"), lineOf("b", "gone"), lineOf("t", 1, "k")]).toEqual([8, 9, 8, 13]);
});

test("a value given in code may not contain itself", () => {
  const value = { list: [] };
  value.list.push(value);
  expect(parseValue(z.json(), value).problems).toMatchObject([{ path: ["list", 0], message: /itself/ }]);
});

test("any data reads back the same from JSON, YAML and TOML", async () => {
  const key = fc.string().filter((name) => name !== "__proto__" && name !== "<<");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string(),
      fc.integer(),
      fc.boolean(),
      fc.array(tie("value")),
      fc.dictionary(key, tie("value")),
    ),
  }));
  const property = fc.asyncProperty(fc.dictionary(key, value, { minKeys: 1 }), async (data) => {
    const at = folderWith({ "v.json": JSON.stringify(data), "v.yaml": toYaml(data), "v.toml": toToml(data) });
    for (const name of ["v.json", "v.yaml", "v.toml"]) expect((await loadVariables(at(name))).value).toEqual(data);
  });
  await fc.assert(property, { seed: 3, numRuns: 60 });
});

test("no text makes a loader throw or leak an internal error", async () => {
  const pieces = ["steps", "experts", "name", "type", "loop", ": ", "- ", "\n", "  ", "---\n", "&a ", "*a", "? ", "<<"];
  const soup = fc.array(fc.constantFrom(...pieces, ...'[]{},"=.1'), { maxLength: 25, size: "max" });
  const property = fc.asyncProperty(soup, fc.constantFrom("yaml", "json", "toml", "md"), async (parts, extension) => {
    const file = fileWith(`f.${extension}`, parts.join(""));
    for (const load of [loadManifest, loadExperts, detectKind]) {
      expect(said(await load(file)).join()).not.toMatch(/cannot be read/);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

test("a long YAML file is not refused for what only looks like values", async () => {
  const looksLikeValues = "-,:[".repeat(300_000);
  const file = fileWith(
    "v.yaml",
    `quoted: "${looksLikeValues}"\nblock: |\n  ${looksLikeValues}\n# ${looksLikeValues}\n`,
  );
  expect((await loadVariables(file)).problems).toEqual([]);
});
