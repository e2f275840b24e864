import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { wholeTextFilter } from "../src/search/expression.ts";
import { workspaceWith } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });
const filled = (paths, content = "needle\n") => Object.fromEntries(paths.map((path) => [path, content]));

test.each([
  ["*.ts", ["a.ts"]],
  ["**/*.ts", ["a.ts", "src/b.ts", "src/deep/d.ts"]],
  ["./src/*.{ts,js}", ["src/b.ts", "src/c.js"]],
  ["src/**", ["src/b.ts", "src/c.js", "src/deep/d.ts"]],
  ["*/[!b].?s", ["src/c.js"]],
  ["app/\\[id\\]/*", ["app/[id]/page"]],
  ["absent/*", []],
])("glob %s", async (pattern, paths) => {
  const { call } = workspaceWith(filled(["a.ts", "src/b.ts", "src/c.js", "src/deep/d.ts", "app/[id]/page"]));
  expect(await call("glob", { pattern })).toEqual({ paths });
});

test("glob leaves out exactly what git does, under nested ignore files", async () => {
  const folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/b/"];
  const { at, call } = workspaceWith(filled(folders.flatMap((folder) => [`${folder}x.log`, `${folder}y`])));
  const git = (...args) => execFileSync("git", args, { cwd: at("."), encoding: "utf8" });
  git("init", "-q");
  const parts = fc.array(fc.constantFrom("a", "b", "*", "**", "*.log", "y", "[ab]", "?"), {
    minLength: 1,
    maxLength: 3,
  });
  const rule = fc
    .tuple(fc.constantFrom("", "", "!", "/", "!/", "#"), parts, fc.constantFrom("", "", "/", " "))
    .map(([start, names, end]) => start + names.join("/") + end);
  const file = fc.array(rule, { maxLength: 4 }).map((rules) => rules.join("\n"));
  const property = fc.asyncProperty(file, file, async (top, nested) => {
    writeFileSync(at(".gitignore"), top);
    writeFileSync(at("a/.gitignore"), nested);
    const listed = git("ls-files", "--others", "--exclude-per-directory=.gitignore").split("\n").filter(Boolean);
    expect((await call("glob", { pattern: "**" })).paths).toEqual(listed.sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("grep gives places and lines, under the ignore files above its folder", async () => {
  const { call } = workspaceWith({
    ".gitignore": "*.log",
    "src/a": "x\r\nNeedle\r\n",
    "src/b.log": "needle",
    "src/c": "needle\0",
  });
  const matches = [{ path: "src/a", line: 2, text: "Needle" }];
  expect(await call("grep", { pattern: "(?i)^needle$", path: "src" })).toEqual({ matches });
  expect((await call("grep", { pattern: "needle", path: "src/b.log" })).matches).toHaveLength(1);
  await expect(call("grep", { pattern: "(" })).rejects.toMatchObject({ code: "INVALID_ARGUMENTS" });
  await expect(call("grep", { pattern: "a", path: "absent" })).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
});

test("a search reveals nothing protected, hidden or behind a link", async () => {
  const { at, outside, call } = workspaceWith(
    filled(["open", ".env", "app/.env", "secrets/key", ".reins/db", "../outside/far"]),
  );
  symlinkSync(".env", at("alias"));
  symlinkSync(outside, at("out"));
  execFileSync("mkfifo", [at("pipe")]);
  expect((await call("grep", { pattern: "needle" })).matches).toMatchObject([{ path: "open" }]);
  for (const path of [".env", "alias", "secrets", ".reins"]) {
    expect(await call("grep", { pattern: "needle", path })).toEqual({ matches: [] });
  }
  expect(await call("glob", { pattern: "**" })).toEqual({ paths: ["alias", "open", "out"] });
});

test("grep is bounded in matches and in the length of each", async () => {
  const { call } = workspaceWith({ many: "hay\n".repeat(5000), long: `a\n${"x".repeat(24_000_000)}needle\nneedle` });
  const many = await call("grep", { pattern: "hay" });
  expect([many.truncated, many.matches.length]).toEqual([true, 1000]);
  expect((await call("grep", { pattern: "needle" })).matches).toEqual([
    { path: "long", line: 2, text: `…${"x".repeat(100)}needle` },
    { path: "long", line: 3, text: "needle" },
  ]);
});

test("a catastrophic expression can be cancelled, and is otherwise given up", async () => {
  const { call } = workspaceWith({ file: `${"a".repeat(100)}!` });
  const input = { pattern: "^(a+)+$" };
  await expect(call("grep", input, { signal: AbortSignal.timeout(300) })).rejects.toMatchObject({
    name: "TimeoutError",
  });
  await expect(call("grep", input)).rejects.toMatchObject({ code: "PATTERN_TOO_SLOW" });
});

test("no glob or ignore pattern explodes", async () => {
  const pattern = `${"*a".repeat(40)}b`;
  const { call } = workspaceWith({ ".gitignore": pattern, ["a".repeat(200)]: "" });
  expect(await call("glob", { pattern })).toEqual({ paths: [] });
  expect((await call("glob", { pattern: "a*" })).paths).toHaveLength(1);
  await expect(call("glob", { pattern: "{a,b}".repeat(40) })).rejects.toThrow("alternatives");
});

test.each([
  [{ glob: "*.ts" }, "a.ts src/b.ts src/deep/d.ts"],
  [{ glob: "*.{js,md}" }, "src/c.js"],
  [{ glob: "!*.ts" }, "src/c.js"],
  [{ glob: "src/*.ts" }, "src/b.ts"],
  [{ glob: "src/deep/" }, "src/deep/d.ts"],
  [{ glob: "deep/*", path: "src" }, "src/deep/d.ts"],
  [{ glob: "src/*.ts", path: "src" }, "src/b.ts"],
  [{ glob: "*.ts", path: "src/b.ts" }, "src/b.ts"],
  [{ glob: "*.js", path: "src/b.ts" }, "[No line matches.]"],
])("grep %j names each file once", async (input, paths) => {
  const { show } = workspaceWith(filled(["a.ts", "src/b.ts", "src/c.js", "src/deep/d.ts"], "needle\nneedle"));
  expect((await show("grep", { pattern: "needle", filesOnly: true, ...input })).replaceAll("\n", " ")).toBe(paths);
});

test("a step gets the lines around each match, or only paths, and a model gets them cut", async () => {
  const long = "z".repeat(400);
  const { call, show } = workspaceWith({ a: `x\nx\n${long}\n`, b: Buffer.from("\xe9\ny", "latin1") });
  expect((await call("grep", { pattern: "x", context: 1 }, { exact: true })).matches).toEqual([
    { path: "a", line: 1, text: "x", before: [], after: ["x"] },
    { path: "a", line: 2, text: "x", before: ["x"], after: [long] },
  ]);
  expect(await show("grep", { pattern: "x", context: 1 })).toBe(`a:1:x\na:2:x\na-3-${"z".repeat(300)}…`);
  await expect(call("grep", { pattern: "y", context: 1 }, { exact: true })).rejects.toMatchObject({ code: "NOT_UTF8" });
  expect(await call("grep", { pattern: ".", filesOnly: true }, { exact: true })).toEqual({
    matches: [{ path: "a" }, { path: "b" }],
  });
  await expect(call("grep", { pattern: "x", context: 1, filesOnly: true })).rejects.toThrow("leave context out");
});

test("a model is shown what grep itself prints", async () => {
  const { at, show } = workspaceWith();
  const file = fc.array(fc.constantFrom("ab", "b", "", "c 1", "c", "c", "c"), { maxLength: 14 });
  const patterns = fc.constantFrom("a", "^b$", "[[:digit:]]", "c[[:blank:]]", "^$");
  const property = fc.asyncProperty(
    file,
    file,
    patterns,
    fc.integer({ min: 1, max: 3 }),
    async (a, b, pattern, context) => {
      writeFileSync(at("a"), a.join("\n"));
      writeFileSync(at("b"), b.join("\n"));
      const { stdout } = spawnSync("grep", ["-nE", `-C${context}`, pattern, "a", "b"], {
        cwd: at("."),
        encoding: "utf8",
      });
      expect(await show("grep", { pattern, context })).toBe(stdout.replace(/\n$/, "") || "[No line matches.]");
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("grep counts lines, and keeps characters whole, across the chunks of a large file", async () => {
  const { call } = workspaceWith({ a: `\uFEFF${"€€\n".repeat(100_000)}end` });
  expect((await call("grep", { pattern: "^(?!€€$)", context: 1 }, { exact: true })).matches).toEqual([
    { path: "a", line: 100_001, text: "end", before: ["€€"], after: [] },
  ]);
});

test("the filter that skips a file never skips one in which a line matches", async () => {
  const atoms = [
    "a",
    "b",
    ".",
    "^",
    "$",
    "\\b",
    "\\B",
    "\\s",
    "\\S*",
    "a*",
    "|",
    "[ab]",
    "(?!\\s)",
    "(?<!\\s)",
    "(?:a|$)",
  ];
  const expressions = fc
    .array(fc.constantFrom(...atoms), { minLength: 1, maxLength: 4 })
    .map((all) => new RegExp(all.join("")));
  const texts = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "\r\n", "\r") });
  const property = fc.property(expressions, texts, (expression, text) => {
    fc.pre(text.split(/\r?\n/).some((line) => expression.test(line)));
    expect(wholeTextFilter(expression)?.test(text)).not.toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.each(["cntrl", "graph", "print", "punct", "alnum"])("the class %s holds what git says it does", async (name) => {
  const characters = Array.from({ length: 127 }, (_, code) => String.fromCharCode(code + 1));
  const names = characters.filter((character) => !/[/A-Z]/.test(character)).map((character) => `x${character}`);
  const { at, call } = workspaceWith({ ...filled(names), ".gitignore": `x[[:${name}:]]` });
  execFileSync("git", ["init", "-q"], { cwd: at(".") });
  const listed = execFileSync("git", ["ls-files", "-z", "-o", "-X", ".gitignore"], { cwd: at("."), encoding: "utf8" });
  expect((await call("glob", { pattern: "*" })).paths).toEqual(listed.split("\0").filter(Boolean).sort());
});
