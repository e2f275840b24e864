import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseGitConfig } from "../src/setup/host-files/git-config.ts";
import { importsIn } from "../src/setup/host-files/imports.ts";

const headers = ["[core]", "[Core] ", '[includeIf "a\\"b"]', "[a.B]", '[a "x]y"]', "[a b]", "# [a]\n"];
const pieces = [
  "x",
  "./é",
  " ",
  '"',
  '"a b"',
  "\\\n",
  "\\\\",
  '\\"',
  "\\n",
  "\\q",
  "#",
  ";",
  "=",
  "[b]",
  "\r\n",
  "\nk=v",
];
const value = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(""));
const line = fc.tuple(fc.constantFrom(...headers), fc.constantFrom("hooksPath = ", "\n\tpath=", "flag\nk ="), value);

test("a git configuration is read as git reads it", async () => {
  const agrees = (lines, mark) => {
    const input = `${mark}[first]\n${lines.map((parts) => parts.join("")).join("\n")}`;
    const git = spawnSync("git", ["config", "--file", "-", "--list", "-z"], { input, encoding: "utf8", cwd: "/" });
    const { settings, complete } = parseGitConfig(Buffer.from(input));
    expect(complete).toBe(git.status === 0);
    if (!complete) return;
    const listed = git.stdout.split("\0").slice(0, -1);
    const expected = listed.map((entry) => /^([^\n]*)\n?(.*)$/s.exec(entry));
    expect(settings).toEqual(expected.map(([, key, value]) => ({ key: key.toLowerCase(), value })));
  };
  const byteOrderMark = fc.constantFrom("", "\uFEFF");
  await fc.assert(fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), byteOrderMark, agrees), {
    seed: 37,
    numRuns: 300,
  });
});

test("every form of import is found, and none that only brings types", async () => {
  const forms = [
    (name) => `import { a,\n b } from "${name}";`,
    (name) => `import'${name}'`,
    (name) => `export*from"${name}"`,
    (name) => `await import(\n  \`${name}\`)`,
    (name) => `const a = require( '${name}' )`,
  ];
  const statements = fc.uniqueArray(fc.tuple(fc.constantFrom(...forms), fc.stringMatching(/^(\.\/|@a\/)\w{1,8}$/)), {
    selector: ([, name]) => name,
  });
  const findsAll = (given) => {
    const source = given.map(([form, name]) => `${form(name)}\nimport type { T } from "./types"; import "node:fs";`);
    expect(importsIn(source.join("\n")).map(({ name }) => name)).toEqual(given.map(([, name]) => name));
  };
  await fc.assert(fc.property(statements, findsAll), { seed: 37 });
});
