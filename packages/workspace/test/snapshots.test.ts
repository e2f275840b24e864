import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { invert, openObjects, requireGit } from "@reins/workspace";
import { expect, it, onTestFinished, vi } from "vitest";
import { added, filesIn, git, init, pathsIn, project, put, record, rules, trap } from "./support.ts";

it("records binary files, modes, links, renames, swaps and odd names, and takes them back", async () => {
  const { root, objects, folder } = await project({
    "old name": "a\nb\nc\n",
    gone: "gone",
    run: "echo\n",
    image: Buffer.of(0, 1),
    "folder/inner": "inner",
    file: "file",
    private: "one",
  });
  fs.chmodSync(join(root, "private"), 0o600);
  const original = filesIn(root);
  const changes = await record(objects, folder, () => {
    put(root, { "old name": null, "-new\nname": "a\nb\nc\n", gone: null, run: { executable: "echo\n" } });
    put(root, { image: Buffer.of(0, 2) });
    fs.writeFileSync(join(root, "private"), "two");
  });
  expect(await objects.stat(changes)).toEqual([
    { path: "-new\nname", from: "old name", added: 0, removed: 0, binary: false },
    { path: "gone", added: 0, removed: 1, binary: false },
    { path: "image", added: 0, removed: 0, binary: true },
    { path: "private", added: 1, removed: 1, binary: false },
    { path: "run", added: 0, removed: 0, binary: false },
  ]);
  const swaps = await record(objects, folder, () => {
    put(root, { file: null, "file/inner": "inner", folder: { link: "file" } });
  });
  expect(swaps.map(({ path }) => path)).toEqual(["file", "file/inner", "folder", "folder/inner"]);

  await folder.write((await folder.merge(invert([...changes, ...swaps]))).changes);
  expect(filesIn(root)).toEqual(original);
  expect(fs.statSync(join(root, "private")).mode & 0o777).toBe(0o600);
});

it("keeps every byte, enters nested repositories, and runs nothing of the workspace's", async () => {
  const files = { ".gitattributes": "* text eol=lf ident filter=trap diff=trap\n", crlf: "$Id: 1 $\r\n" };
  const { base, root, objects, folder } = await project({}, { committed: true });
  put(root, { ...files, "nested/.gitattributes": files[".gitattributes"], "nested/crlf": files.crlf });
  init(join(root, "nested"));
  const sprung = trap(base, root, join(root, "nested"));

  expect(await pathsIn(objects, folder)).toEqual([".gitattributes", "crlf", "nested/.gitattributes", "nested/crlf"]);
  const before = filesIn(root);
  const changes = await record(objects, folder, () =>
    put(root, { crlf: "b\r\n", "nested/crlf": null, "nested/n": "" }),
  );
  expect(changes.map(({ path }) => path)).toEqual(["crlf", "nested/crlf", "nested/n"]);
  expect(Buffer.from(await objects.patch(changes)).toString()).toContain("-$Id: 1 $\r\n+b\r\n");
  await folder.write((await folder.merge(invert(changes))).changes);
  expect(filesIn(root)).toEqual(before);
  expect(sprung()).toBe(false);
});

it("holds tracked files that are ignored, and no protected file, from a sub-folder too", async () => {
  const { root, objects } = await project(
    { ".gitignore": "*.log\n!.env\n", top: "", "a[1]/kept.log": "", "a[1]/.env": "KEY", "a[1]/secrets/key": "KEY" },
    { committed: true },
  );
  put(root, { "a[1]/new.log": "", "a[1]/local": "", "a[1]/new": "", "a1/other": "", ".git/info/exclude": "local\n" });
  const folder = objects.folder(join(root, "a[1]"), rules);
  expect(await folder.prefix()).toBe("a[1]");
  expect(await pathsIn(objects, folder)).toEqual(["kept.log", "new"]);

  put(root, { "a[1]/kept.log": null });
  expect(await pathsIn(objects, folder)).toEqual(["new"]);
  put(root, { "a[1]/kept.log": "again" });
  expect(await pathsIn(objects, folder)).toEqual(["kept.log", "new"]);

  const versions = await folder.versions([".env", "new.log", "kept.log", "absent"]);
  expect(versions.map(({ leftOut, version }) => leftOut ?? version?.size)).toEqual([
    "it is protected",
    "it is ignored",
    5,
    undefined,
  ]);
  expect(git(objects.path, "--git-dir=.", "cat-file", "--batch-all-objects", "--batch")).not.toContain("KEY");
});

it("names what it cannot store, and does not take a file that outgrew the limit for deleted", async () => {
  const { root, objects, folder } = await project({ grows: "small", huge: "" });
  fs.truncateSync(join(root, "huge"), 50 * 1024 ** 3);
  execFileSync("mkfifo", [join(root, "pipe")]);
  const first = await folder.snapshot();
  expect(first.leftOut).toMatchObject([{ path: "huge", reason: "it is larger than 10,000 bytes" }]);
  put(root, { grows: "x".repeat(10_001), huge: null });
  expect(await folder.snapshot()).toMatchObject({ tree: first.tree, leftOut: [{ path: "grows" }] });
  expect(await pathsIn(objects, folder)).toEqual(["grows"]);
});

it.runIf(process.platform === "linux")("leaves out a name that is not UTF-8, or is git's", async () => {
  const { root, objects, folder } = await project({ é: "", ".GIT/config": "" });
  fs.writeFileSync(Buffer.from(`${root}/caf\xe9`, "latin1"), "");
  expect((await folder.snapshot()).leftOut).toMatchObject([
    { path: ".GIT/config", reason: "its name is reserved by git" },
    { path: "caf\ufffd", reason: "its name is not UTF-8" },
  ]);
  expect(await pathsIn(objects, folder)).toEqual(["é"]);
});

it("refuses a folder past its limits before it stores anything, and counts no ignored file", async () => {
  const { root, objects } = await project({ a: "12345", "b/c/d": "12345", "b/e.log": "", "deps/f": "", ".env": "" });
  const limited = (limits) => objects.folder(root, { ...rules, ...limits }).snapshot();
  const refusal = (amount) => ({ code: "FOLDER_TOO_LARGE", message: expect.stringContaining(amount) });
  await expect(limited({ maxFiles: 3 })).rejects.toMatchObject(refusal("more than 3 files"));
  await expect(limited({ maxBytes: 9 })).rejects.toMatchObject(refusal("more than 9 bytes"));
  expect(git(objects.path, "--git-dir=.", "cat-file", "--batch-all-objects", "--batch-check")).toBe("");

  put(root, { ".gitignore": "deps/\n*.log\n" });
  await limited({ maxFiles: 3 });
  put(root, { g: "", h: "", i: "", j: "" });
  await expect(limited({ maxFiles: 3 })).rejects.toMatchObject(refusal("more than 3 files"));
});

it("notices an edit of the same size within one tick of the clock, and survives a damaged index", async () => {
  const { root, objects, folder } = await project({ file: "0" });
  const trees = new Set();
  for (const content of ["1", "2", "3"]) {
    fs.writeFileSync(join(root, "file"), content);
    trees.add((await folder.snapshot()).tree);
  }
  expect(trees.size).toBe(3);

  for (const index of fs.globSync(join(objects.path, "folders/*/index-*"))) fs.writeFileSync(index, "");
  expect((await folder.snapshot()).tree).toBe([...trees].at(-1));
});

it("undoes around later work, and writes nothing over a file that has just changed", async () => {
  const { root, objects, folder } = await project({ apart: "1\n2\n3\n4\n5\n", same: "1\n" });
  const changes = await record(objects, folder, () =>
    put(root, { apart: "run\n2\n3\n4\n5\n", same: "run\n", new: "" }),
  );
  put(root, { apart: "run\n2\n3\n4\nuser\n", same: "user\n" });
  const undo = await folder.merge(invert(changes));
  expect(undo.conflicts).toEqual([{ path: "same", reason: "the same lines have been changed since" }]);

  put(root, { new: "user" });
  await expect(folder.write(undo.changes)).rejects.toMatchObject({ code: "CONFLICT" });
  expect(filesIn(root).apart).toBe("run\n2\n3\n4\nuser\n");
  put(root, { new: "" });
  await folder.write(undo.changes);
  expect(filesIn(root)).toEqual({ apart: "1\n2\n3\n4\nuser\n", same: "user\n" });
});

it("writes no imported change outside the folder, in .git, through a link or to a protected path", async () => {
  const { base, root, objects, folder } = await project({ link: { link: ".." } }, { committed: true });
  const malformed = ["../out", join(base, "out"), "a/../../out", ".git/hooks/x", "a/.GiT/x", ".g\u200cit/x", "", "a\0"];
  const refused = ["link/out", ".env", "secrets/key"];
  const changes = await added(objects, Object.fromEntries([...malformed, ...refused].map((path) => [path, "text"])));
  const merge = await folder.merge(changes);
  expect(merge.changes).toEqual([]);
  expect(merge.conflicts).toHaveLength(changes.length);
  for (const change of changes) {
    const code = malformed.includes(change.path) ? "INVALID_INPUT" : "CONFLICT";
    await expect(folder.write([change])).rejects.toMatchObject({ code });
  }

  const linkThenFile = await added(objects, { up: { link: ".." }, "up/out": "text" });
  await expect(folder.write(linkThenFile)).rejects.toMatchObject({ code: "CONFLICT" });
  const [sound] = await added(objects, { sound: "text" });
  await expect(objects.patch([sound], { prefix: ".." })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  const option = { path: "a", after: { ...sound.after, oid: "--output=out" } };
  await expect(objects.patch([option])).rejects.toMatchObject({ code: "INVALID_INPUT" });
  await expect(objects.changesBetween("--output=out", "HEAD")).rejects.toMatchObject({ code: "CONTENT_MISSING" });
  expect(fs.readdirSync(base)).toEqual(["project", "store"]);
  expect(fs.readdirSync(root)).toEqual([".git", "link"]);
});

it("collects all but what is named and the latest snapshot", async () => {
  const { root, objects, folder } = await project({}, { committed: true });
  const trees = [];
  for (const file of ["kept", "dropped", "latest"]) {
    put(root, { file });
    trees.push((await folder.snapshot()).tree);
  }
  await objects.collect([]);
  expect(await objects.missing(trees)).toEqual([]);

  // As if the process that stored them had ended.
  fs.rmSync(join(objects.path, "writers"), { recursive: true });
  await objects.collect([trees[0]]);
  expect(await objects.missing(trees)).toEqual([trees[1]]);
  const [{ before }] = await objects.changesBetween(trees[0], trees[2]);
  expect(String((await objects.read([before.oid])).get(before.oid))).toBe("kept");
});

it("says that git is missing or too old, and takes none from node_modules", async () => {
  const { root } = await project({
    "old/git": { executable: "#!/bin/sh\necho git version 2.31.1\n" },
    "node_modules/.bin/git": { executable: "#!/bin/sh\necho git version 2.50.0\n" },
  });
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("PATH", join(root, "node_modules/.bin"));
  await expect(openObjects(join(root, "store"))).rejects.toMatchObject({ code: "GIT_UNAVAILABLE" });
  vi.stubEnv("PATH", join(root, "old"));
  await expect(requireGit()).rejects.toThrow("git 2.31 is too old");
});
