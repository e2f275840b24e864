import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { loadManifest, loadRunManifest, parseManifest } from "../src/index.ts";
import { fileWith, folderWith, manifestOf, said } from "./files.ts";

const hello = "{ id: hello, type: prompt, prompt: Hi }";
const subRun = (ref, id = "sub") => `{ id: ${id}, type: sub-run, manifestRef: ${ref} }`;

const mistaken = `schemaVersion: 1.0
variables:
  topic: { type: string, default: tides }
steps:
  - id: a
    type: prompt
    promt: Hi
    outputVarible: notes
  - { id: b, type: webhok, url: "https://example.com" }
  - id: c
    type: loop
    loop: { source: items, outputMode: finall, maxIterations: 0 }
    steps:
      - { id: 7, type: approval, promt: Go? }
  - { id: d, type: prompt, prompt: Hi, model: { provider: x, modle: y }, retry: soon }
  - just text
  - { type: tool, tool: read, outputVariable: a.b }
`;

test("reports every mistake at once, each with its line and what to do", async () => {
  expect(said(await loadManifest(fileWith("a.yaml", mistaken)))).toEqual([
    '3: Unknown key "default". Did you mean "value"?',
    '7: Unknown key "promt". Did you mean "prompt"?',
    '8: Unknown key "outputVarible". Did you mean "outputVariable"?',
    '9: "webhok" is not allowed here. Did you mean "webhook"?',
    "12: This must be more than 0.",
    '12: "finall" is not allowed here. Did you mean "final"?',
    "14: Expected text, but found 7. Put it in quotes.",
    '14: Unknown key "promt". Did you mean "prompt"?',
    "15: Expected a number or a map, but found text. Write a number or a map.",
    '15: Unknown key "modle". Did you mean "model"?',
    "16: Expected a map, but found text. Write a map.",
    '17: The required key "id" is missing. Add it.',
    "17: A variable's name cannot contain a dot.",
  ]);
});

test("what is salvaged keeps each step's place, id and output", async () => {
  const { value, salvaged } = await loadManifest(fileWith("a.yaml", mistaken));
  expect(value).toBeUndefined();
  expect(salvaged).toMatchObject({
    variables: [{ key: "topic" }],
    steps: [
      { id: "a", outputVariable: "notes" },
      { id: "b", type: "webhook" },
      { id: "c", loop: { source: "items" }, steps: [{ type: "approval" }] },
      { id: "d", prompt: "Hi" },
      {},
      { type: "tool" },
    ],
  });
});

test("a later check's problem is located, also in a variables map", async () => {
  const { locate } = await loadManifest(fileWith("a.yaml", `${manifestOf(hello)}variables:\n  a: 1\n  b: 2\n`));
  const problem = { severity: "error", message: "Wrong." };
  expect(locate({ ...problem, path: ["steps", 0, "prompt"] })).toMatchObject({ line: 3, column: 32 });
  expect(locate({ ...problem, path: ["variables", 1, "value"] })).toMatchObject({ line: 6 });
});

test("sub-runs are inlined relative to the file that names them, and located there", async () => {
  const at = folderWith({
    "a.yaml": manifestOf(`{ id: each, type: loop, loop: {}, steps: [${subRun("lib/b.yaml")}] }`),
    "lib/b.yaml": manifestOf(subRun("c.yaml")),
    "lib/c.yaml": `\n${manifestOf(hello)}`,
  });
  const { value, files, locate } = await loadManifest(at("a.yaml"));
  expect(value.steps[0].steps[0].manifest.steps[0]).toMatchObject({
    manifestRef: "c.yaml",
    manifest: { steps: [{ id: "hello" }] },
  });
  expect(files).toEqual([at("a.yaml"), at("lib/b.yaml"), at("lib/c.yaml")]);
  const path = ["steps", 0, "steps", 0, "manifest", "steps", 0, "manifest", "steps", 0];
  expect(locate({ severity: "error", message: "", path })).toMatchObject({
    file: at("lib/c.yaml"),
    line: 4,
    path: ["steps", 0],
  });
  expect((await parseManifest(value, at())).value).toEqual(value);
});

test("a broken file that is used twice is reported once, in that file", async () => {
  const at = folderWith({
    "a.yaml": manifestOf(subRun("b.yaml"), subRun("b.yaml", "again")),
    "b.yaml": manifestOf("{ id: x }"),
  });
  const { value, problems } = await loadManifest(at("a.yaml"));
  expect(value).toBeUndefined();
  expect(problems).toMatchObject([{ file: at("b.yaml"), line: 3, path: ["steps", 0, "type"] }]);
});

const chain = (length, steps) =>
  Object.fromEntries(
    Array.from({ length: length + 1 }, (_, n) => [
      `${n}.yaml`,
      manifestOf(...(n < length ? steps(`${n + 1}.yaml`) : [hello])),
    ]),
  );

test.each([
  [
    /cycle: 0.yaml → 1.yaml → 0.yaml/,
    { "0.yaml": manifestOf(subRun("1.yaml")), "1.yaml": manifestOf(subRun("./0.yaml")) },
  ],
  [/no file "gone.yaml"/, { "0.yaml": manifestOf(subRun("gone.yaml")) }],
  [/cannot refer to a manifest that is code/, { "0.yaml": manifestOf(subRun("1.mjs")), "1.mjs": "" }],
  [/both/, { "0.yaml": manifestOf(subRun(`x, manifest: { schemaVersion: 1, steps: [${hello}] }`)) }],
  [/more than 16 deep/, chain(17, (next) => [subRun(next)])],
  [/expands to more than/, chain(12, (next) => [..."abcdefghi"].map((id) => subRun(next, id)))],
])("refuses sub-runs: %s", async (expected, files) => {
  const loaded = await loadManifest(folderWith(files)("0.yaml"));
  expect(said(loaded)).toEqual([expect.stringMatching(expected)]);
  expect(loaded.value).toBeUndefined();
});

test("a run manifest names an agent inside its folder, and each variable once", async () => {
  const run = (ref, rest = "") => `schemaVersion: "1.0"\nagent: { ref: ${ref} }\n${rest}`;
  const at = folderWith({
    "outer.yaml": "",
    "runs/a.yaml": "",
    "runs/good.yaml": run("a.yaml"),
    "runs/up.yaml": run("../outer.yaml"),
    "runs/linked.yaml": run("link.yaml"),
    "runs/twice.yaml": run("a.yaml", "variables:\n- { key: k, value: 1 }\n- { key: k, value: 2 }"),
  });
  symlinkSync(at("outer.yaml"), at("runs/link.yaml"));
  expect(await loadRunManifest(at("runs/good.yaml"))).toMatchObject({ agentFile: at("runs/a.yaml"), problems: [] });
  expect(said(await loadRunManifest(at("runs/up.yaml")))[0]).toMatch(/^2: .*outside/);
  expect(said(await loadRunManifest(at("runs/linked.yaml")))[0]).toMatch(/^2: .*outside/);
  expect(said(await loadRunManifest(at("runs/twice.yaml")))[0]).toMatch(/^5: .*set twice/);
});

/** In a process of its own, since the test runner has its own way of loading TypeScript. */
function loadWithNode(file) {
  const entry = JSON.stringify(new URL("../src/index.ts", import.meta.url));
  const script = `import(${entry}).then(async (f) => console.log(JSON.stringify(await f.loadManifest(process.argv[1]))))`;
  const { stdout, stderr } = spawnSync(process.execPath, ["--conditions=@reins/source", "-e", script, file], {
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test.each(["{}", '{"type":"commonjs"}'])("TypeScript loads quietly, with nothing installed, in package %s", (json) => {
  const at = folderWith({
    "package.json": json,
    "prompt.ts": 'import { z } from "zod";\nexport const prompt: string = z.string().parse("Hi");',
    "agent.ts": `import { defineManifest } from "@reins/formats";
      import { prompt } from "./prompt.ts";
      export default defineManifest({ schemaVersion: "1.0", steps: [{ id: "a", type: "prompt", prompt }] });`,
  });
  expect(loadWithNode(at("agent.ts"))).toMatchObject({ problems: [], value: { steps: [{ prompt: "Hi" }] } });
});

test.each([
  ['\nthrow new Error("Boom");\nexport default {}', /^2: .*Boom/],
  ["\n\nexport default {,}", /^3: .*failed to load/],
  ["\nenum A { b }\nexport default {}", /^2: .*avoid enums/],
  ["export const a = 1", /no default export/],
])("a TypeScript file that fails says why: %#", (code, expected) => {
  expect(said(loadWithNode(fileWith("agent.ts", code)))).toEqual([expect.stringMatching(expected)]);
});

test.each([
  ["{ type: String }", 'Did you mean "string"?'],
  ["{ type: integer, value: 3 }", "The types are string, number"],
  ["{ value: tides }", "The types are string, number"],
  ["{ value: tides, description: The topic }", "The types are string, number"],
  ["{ value: 3, requiresOverride: true }", "The types are string, number"],
])("the variable %s is a default, with a warning that it is no declaration", async (entry, hint) => {
  const inline = `{ schemaVersion: "1.0", variables: { inner: ${entry} }, steps: [${hello}] }`;
  const text = `schemaVersion: "1.0"
variables:
  outer: ${entry}
  kept: { type: object, value: ${entry} }
  ticket: { type: bug, value: 3, owner: Ann }
steps:
  - { id: sub, type: sub-run, manifest: ${inline} }
`;
  const { value, problems } = await loadManifest(fileWith("a.yaml", text));
  expect(value.variables[0].value).toEqual(value.variables[1].value);
  expect(problems).toMatchObject([
    { severity: "warning", line: 3, hint: expect.stringContaining(hint) },
    { severity: "warning", line: 7, message: expect.stringContaining('"inner" has no valid type') },
  ]);
});
