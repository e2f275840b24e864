import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, lstatSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { workspaceWith } from "./support.ts";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

test("facts give the real place of a file that does not exist yet", async () => {
  const { at, outside, tool } = workspaceWith();
  symlinkSync(outside, at("out"));
  symlinkSync("../outside/later", at("dangling"));
  symlinkSync("loop", at("loop"));
  const facts = async (path) => (await tool("write").inspect({ path, content: "" })).paths;
  expect(await facts("out/new.txt")).toEqual([
    { path: at("out/new.txt"), real: `${outside}/new.txt`, access: "write" },
  ]);
  for (const path of ["dangling/x", "absent/../out/later/x", "out/../outside/later/x", "~/later/x"]) {
    expect(await facts(path)).toMatchObject([{ real: `${outside}/later/x` }]);
  }
  await expect(facts("loop/x")).rejects.toThrow("loop of symbolic links");
});

test.each([
  ["write", { path: "src/a", content: "x" }],
  ["edit", { path: "src/a", old: "a", new: "b" }],
  ["read", { path: "src/a" }],
  ["grep", { pattern: "a", path: "src" }],
  ["glob", { pattern: "src/*" }],
])("%s fails if a link was swapped in after it was authorized", async (name, input) => {
  const { at, outside, tool, call } = workspaceWith({ "src/a": "a" });
  const facts = await tool(name).inspect(input);
  renameSync(at("src"), at("moved"));
  symlinkSync(outside, at("src"));
  await expect(call(name, input, { facts })).rejects.toMatchObject({ code: "PATH_CHANGED" });
  expect(readdirSync(outside)).toEqual([]);
});

test("a write goes through a link, keeps the mode, reports hashes and leaves nothing behind", async () => {
  const { at, call } = workspaceWith({ script: "old" });
  chmodSync(at("script"), 0o750);
  symlinkSync("script", at("link"));
  expect(await call("write", { path: "link", content: "new" })).toMatchObject({
    sha256Before: sha256("old"),
    sha256After: sha256("new"),
  });
  expect(readFileSync(at("script"), "utf8")).toBe("new");
  expect(statSync(at("script")).mode & 0o777).toBe(0o750);
  expect(lstatSync(at("link")).isSymbolicLink()).toBe(true);
  expect(readdirSync(at("."))).toEqual(["link", "script"]);
  expect(await call("write", { path: "a/b/c", content: "" })).toMatchObject({ sha256Before: null });
});

test("a call constrained to reading writes nothing", async () => {
  const { at, call } = workspaceWith();
  const constraints = { sandbox: { readOnly: true } };
  await expect(call("write", { path: "a", content: "" }, { constraints })).rejects.toMatchObject({ code: "DENIED" });
  expect(readdirSync(at("."))).toEqual([]);
});

test.each([
  ["takes $& as text", "a b", { old: "a", new: "$&$1" }, "$&$1 b"],
  ["keeps CRLF and the BOM", "\uFEFFa\r\nb\r\nc", { old: "a\nb", new: "x\ny\nz" }, "\uFEFFx\r\ny\r\nz\r\nc"],
  ["keeps a BOM that old includes", "\uFEFFa", { old: "\uFEFFa", new: "b" }, "\uFEFFb"],
  ["keeps mixed endings", "a\r\na\na", { old: "a", new: "1\n2", all: true }, "1\r\n2\r\n1\n2\n1\n2"],
  ["deletes a line", "é\r\nb\r\n", { old: "é\r\n", new: "" }, "b\r\n"],
  ["keeps bytes that are not UTF-8", Buffer.from([0xe9, 97]), { old: "a", new: "b" }, Buffer.from([0xe9, 98])],
])("edit %s", async (_, before, edit, after) => {
  const { at, call } = workspaceWith({ file: before });
  await call("edit", { path: "file", ...edit });
  expect(readFileSync(at("file"))).toEqual(Buffer.from(after));
});

test("edit fails on no match and on several, even overlapping", async () => {
  const { call } = workspaceWith({ file: "aaa b b b" });
  const edit = (old) => call("edit", { path: "file", old, new: "x" });
  await expect(edit("c")).rejects.toMatchObject({ code: "EDIT_NO_MATCH" });
  await expect(edit("b")).rejects.toThrow("occurs 3 times");
  await expect(edit("aa")).rejects.toMatchObject({ code: "EDIT_AMBIGUOUS" });
});

test("parallel edits of one file all land", async () => {
  const { call } = workspaceWith({ file: "abcdef" });
  await Promise.all([..."abcdef"].map((old) => call("edit", { path: "file", old, new: old.toUpperCase() })));
  expect(await call("read", { path: "file" })).toBe("ABCDEF");
});

test("a preview is a diff that git applies, and changes nothing itself", async () => {
  const numbered = (word) => Array.from({ length: 1500 }, (_, at) => `${word} ${at}`).join("\n");
  const { at, call, preview } = workspaceWith({ small: "a\nb\n", large: numbered("old") });
  expect(await preview("edit", { path: "small", old: "b", new: "c" })).toBe(
    "--- a/small\n+++ b/small\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n",
  );
  for (const [path, content] of Object.entries({ small: "a\nz", fresh: "new\n", large: numbered("new") })) {
    execFileSync("git", ["apply"], { cwd: at("."), input: await preview("write", { path, content }) });
    expect(await call("read", { path })).toBe(content);
  }
});

test("an edit that waits on an earlier call still shows what it would replace", async () => {
  const { preview } = workspaceWith({ file: "a\n" });
  for (const path of ["file", "unwritten"]) {
    expect(await preview("edit", { path, old: "b", new: "c" })).toMatch(/(not found|not exist).*\n-b\n\+c\n$/s);
  }
});
