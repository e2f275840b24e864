import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serve } from "@reins/server";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { fullAuto, manifest } from "../support/host.ts";
import { exactFiles, numberedLines } from "./exact-files.ts";
import { projectHost } from "./project-host.ts";
import {
  cloneOf,
  git,
  hasSandbox,
  read,
  repositoryWith,
  shell,
  temporaryStateFolder,
  tool,
  write,
} from "./repository.ts";

beforeEach(() => void temporaryStateFolder());

const inWorktree = { worktree: true };
const pathsOf = (files) => files.map(({ path }) => path).sort();
const edit = (id, old, text) => tool(id, "edit", { path: "a.txt", old, new: text });
const passes = (count, ...steps) => ({
  id: "all",
  type: "loop",
  worktree: true,
  loop: { maxIterations: count, concurrency: count },
  steps,
});

describe("apply", () => {
  test("makes a branch of each pass, on a commit of the uncommitted work, and merges passes that fit", async () => {
    const cwd = repositoryWith({ "a.txt": "<0>\n-\n-\n-\n<1>\n-\n-\n-\n<2>\n" });
    const { host, run } = await projectHost(cwd);
    writeFileSync(join(cwd, "mine.txt"), "uncommitted");
    const before = exactFiles(cwd);
    await run([passes(3, edit("own", "<{{ item }}>", "done"), write("same", "same.txt", "same\n"))], inWorktree);

    const { branches, leftOut } = await host.apply("run", { branch: "fix" });
    expect(branches.map(({ name, from }) => [name, from])).toEqual([0, 1, 2].map((at) => [`fix-${at}`, `all[${at}]`]));
    expect(leftOut).toEqual([]);
    expect(git(cwd, "log", "--format=%s", "fix-1")).toMatch(/: all\[1\]\nUncommitted work before the run\nBegin\n$/);
    expect(git(cwd, "diff", "--name-only", "fix-1~2", "fix-1~")).toBe("mine.txt\nreins.config.yaml\n");
    expect(git(cwd, "show", "fix-1:a.txt")).toBe(before["a.txt"].replace("<1>", "done"));
    expect(await host.apply("run", { branch: "fix" })).toMatchObject({ branches });
    expect(exactFiles(cwd)).toEqual(before);

    const clone = cloneOf(cwd);
    writeFileSync(join(clone, "all.patch"), (await host.diff("run")).patch);
    git(clone, "apply", "-C1", "all.patch");

    await host.apply("run", { from: "all[2]" });
    expect((await host.changes("run")).folders.slice(2)).toMatchObject([
      { path: "all[1]", applied: false, branches: ["fix-1"] },
      { path: "all[2]", applied: true },
    ]);
    await host.apply("run");
    expect(read(cwd, "a.txt")).toBe(before["a.txt"].replaceAll(/<\d>/g, "done"));
    expect(read(clone, "a.txt")).toBe(read(cwd, "a.txt"));
    await host.undo("run");
    expect(exactFiles(cwd)).toEqual(before);
    await expect(host.apply("run", { from: "all[3]" })).rejects.toMatchObject({
      hint: expect.stringContaining("all[2]"),
    });
  });

  test("changes nothing if passes conflict, and one pass brings what its parent had changed by then", async () => {
    const cwd = repositoryWith({ "a.txt": "start\n" });
    const { host, run } = await projectHost(cwd);
    const steps = [
      write("early", "b.txt", "b"),
      passes(2, write("own", "c.txt", "pass {{ item }}")),
      write("late", "d.txt", "d"),
    ];
    await run(steps, inWorktree);
    const before = exactFiles(cwd);

    await expect(host.apply("run")).rejects.toMatchObject({ code: "CONFLICT", problems: [{ file: "c.txt" }] });
    expect(exactFiles(cwd)).toEqual(before);

    await host.apply("run", { from: "all[1]", branch: "one" });
    expect(git(cwd, "diff", "--name-only", "one~", "one")).toBe("b.txt\nc.txt\n");
    await host.apply("run", { from: "all[1]" });
    expect(exactFiles(cwd)).toEqual({ ...before, "b.txt": "b", "c.txt": "pass 1" });
    await host.undo("run", { to: "early" });
    expect(exactFiles(cwd)).toEqual({ ...before, "b.txt": "b" });
  });

  test("is undone without the edits that the user had made as well", async () => {
    const cwd = repositoryWith({ "a.txt": numberedLines() });
    const { host, run } = await projectHost(cwd);
    await run([edit("top", "line 1\n", "top\n"), edit("end", "line 20\n", "end\n")], inWorktree);
    const mine = numberedLines().replace("line 1\n", "top\n");
    writeFileSync(join(cwd, "a.txt"), mine);

    expect(await host.undo("run")).toMatchObject({ files: [] });
    await host.apply("run");
    await host.undo("run");
    expect(read(cwd, "a.txt")).toBe(mine);
    await host.undo("run", { redo: true });
    expect(await host.changes("run")).toMatchObject({ canApply: false, folders: [{ applied: true }] });
  });

  test.runIf(hasSandbox)("names what it leaves behind", async () => {
    const cwd = repositoryWith({ ".gitignore": "node_modules\ndist\n*.log\n" });
    mkdirSync(join(cwd, "node_modules"));
    writeFileSync(join(cwd, "node_modules/library.js"), "library");
    writeFileSync(join(cwd, "mine.log"), "copied");
    const { host, run } = await projectHost(cwd, { policy: fullAuto, snapshots: { maxFileBytes: 2000 } });
    const command = "mkdir dist; echo > dist/out.js; head -c 3000 /dev/zero > large; echo > kept.txt; echo > later.txt";
    await run([shell("build", command), write("log", "build.log", "log")], inWorktree);
    const [{ location }] = (await host.changes("run")).folders;
    writeFileSync(join(location, "by-hand.txt"), "later");

    const safety = { ...fullAuto.safety, protected_paths: ["later.*"] };
    const stricter = await projectHost(cwd, { policy: { ...fullAuto, safety }, snapshots: { maxFileBytes: 2000 } });
    const { files, leftOut } = await stricter.host.apply("run");
    expect(pathsOf(files)).toEqual(["kept.txt"]);
    expect(pathsOf(leftOut)).toEqual(["build.log", "by-hand.txt", "dist/", "large", "later.txt"]);
  });

  test.runIf(hasSandbox).each(["", "app"])("names the ignored and protected files changed in %j", async (folder) => {
    const ignored = ["changed.log", "removed.log", "same.log", "logs/same.log", "logs/changed.log", "cache/same"];
    const top = repositoryWith({
      ".gitignore": "*.log\ncache/\n.env.local\n",
      "top.log": "outside",
      ...Object.fromEntries([...ignored, "settings"].map((path) => [join(folder, path), "mine\n"])),
    });
    const { host, run } = await projectHost(join(top, folder), { rules: [{ tool: "*", decision: "allow" }] });
    const command = [
      "mkdir fresh empty",
      "echo more | tee -a changed.log logs/changed.log logs/new.log fresh/new.log .env.local",
      "rm removed.log",
      "mv settings .env",
    ].join("; ");
    await run([shell("change", command)], inWorktree);

    const { files, leftOut } = await host.apply("run");
    expect(pathsOf(files)).toEqual(["settings"]);
    expect(Object.fromEntries(leftOut.map(({ path, reason }) => [path, reason]))).toEqual({
      ".env": "it is protected",
      ".env.local": "it is protected",
      "changed.log": "it is ignored",
      "fresh/": "it is ignored",
      "logs/changed.log": "it is ignored",
      "logs/new.log": "it is ignored",
      "removed.log": "it is ignored",
    });
  });

  test.runIf(hasSandbox)("makes no branch that would lack a deletion in a submodule", async () => {
    const cwd = repositoryWith({ "a.txt": "a" });
    git(cwd, "-c", "protocol.file.allow=always", "submodule", "add", "-q", repositoryWith({ "b.txt": "b" }), "library");
    git(cwd, "commit", "-qm", "Add the library");
    const { host, run } = await projectHost(cwd);
    await run([shell("remove", "rm library/b.txt")], inWorktree);

    await expect(host.apply("run", { branch: "fix" })).rejects.toThrow("belongs to the repository library");
    expect(git(cwd, "branch", "--list", "fix")).toBe("");
  });

  test("says so if what it applied before has been taken out since", async () => {
    const cwd = repositoryWith({ "a.txt": numberedLines() });
    const { host, run } = await projectHost(cwd);
    await run([edit("top", "line 1\n", "top\n"), write("new", "b.txt", "b")], inWorktree);
    await host.apply("run");
    const applied = exactFiles(cwd);
    writeFileSync(join(cwd, "a.txt"), `${applied["a.txt"]}mine\n`);
    expect(await host.apply("run")).toMatchObject({ files: [], warnings: [] });

    git(cwd, "checkout", "a.txt");
    expect(await host.apply("run")).toMatchObject({
      files: [],
      warnings: [{ message: expect.stringMatching(/lack its changes to "a.txt"\.$/) }],
    });
    await host.undo("run");
    await host.apply("run");
    expect(exactFiles(cwd)).toEqual(applied);
  });
});

/** Imports the run with its lines edited, as someone else's file could be. The checksum is optional. */
async function importEdited(from, to, change) {
  const file = join(project(), "run.jsonl");
  const { text } = await from.exportTo(file);
  writeFileSync(file, change(text).replace(/,"sha256":"\w+"\}\n$/, "}\n"));
  await to.host.import(file);
}

describe("an imported run", () => {
  test("writes no protected path or host file, in the workspace or on a branch", async () => {
    const source = repositoryWith({ "a.txt": "a" });
    const here = await projectHost(source);
    writeFileSync(join(source, "BASE"), "uncommitted");
    const names = { ONE: ".env", TWO: "sub/reins.config.ts", THREE: ".claude/settings.json", BASE: ".mcp.json" };
    await here.run([...["ONE", "TWO", "THREE", "kept"].map((name) => write(name, name, name))], inWorktree);

    const cwd = cloneOf(source);
    const there = await projectHost(cwd);
    await importEdited(here, there, (text) =>
      text.replace(/"path":"([A-Z]+)"/g, (_, name) => `"path":"${names[name]}"`),
    );

    const { files, leftOut } = await there.host.apply("run");
    expect(pathsOf(files)).toEqual(["kept"]);
    expect(pathsOf(leftOut)).toEqual([names.THREE, names.ONE, names.TWO]);
    expect(pathsOf((await there.host.apply("run", { branch: "theirs" })).leftOut)).toContain(".mcp.json");
    expect(git(cwd, "diff", "--name-only", "main", "theirs")).toBe("kept\nreins.config.yaml\n");
    expect((await there.host.diff("run")).patch).not.toContain(".env");
  });

  test.for([
    ["a path outside", '"path":"FILE"', '"path":"../FILE"'],
    ["an option for an object id", /"oid":"\w+"/g, '"oid":"--output=x"'],
    ["no list of changes", /"changes":\[/g, '"changes":7,"other":['],
  ])("with %s is refused", async ([, old, text]) => {
    const here = await projectHost(project());
    await here.run([write("new", "FILE", "text")]);
    const there = await projectHost(project());
    const imported = importEdited(here, there, (lines) => lines.replaceAll(old, text));

    await expect(imported).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining("malformed"),
    });
  });
});

describe("a tenant", () => {
  test("reaches only its own runs, and sees no content that was kept out of its journal", async () => {
    vi.stubEnv("OPENAI_API_KEY", "sk-a-secret-of-the-operator");
    const cwd = repositoryWith({ "a.txt": "key: sk-a-secret-of-the-operator\n-\n-\nold\n" });
    const { host, run } = await projectHost(cwd);
    await run([edit("edit", "old", "new"), write("new", "b.txt", "b")], {
      ...inWorktree,
      principal: { id: "me", tenant: "acme" },
    });

    for (const method of ["changes", "diff", "undo", "apply"]) {
      await expect(host.forTenant("other")[method]("run")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
    }
    expect(await host.forTenant("acme").diff("run")).toMatchObject({
      files: [{ path: "b.txt" }],
      leftOut: [{ path: "a.txt" }],
    });
    expect(pathsOf((await host.diff("run")).files)).toEqual(["a.txt", "b.txt"]);
  });
});

test("the HTTP API pages a diff, applies and undoes", async () => {
  const cwd = repositoryWith({ "a.txt": "a", "large.txt": "a long line of a large file\n".repeat(60_000) });
  const { host } = await projectHost(cwd);
  const server = await serve(host, { port: 0, token: "a-token-for-this-test-only", root: cwd });
  onTestFinished(() => server.close());
  async function api(path, body) {
    const headers = { Authorization: "Bearer a-token-for-this-test-only", "Content-Type": "application/json" };
    const method = body ? "POST" : "GET";
    const response = await fetch(new URL(`/api/runs${path}`, server.url), {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const isJson = response.headers.get("Content-Type").includes("json");
    return { status: response.status, ...(isJson ? await response.json() : { text: await response.text() }) };
  }
  const steps = [write("one", "a.txt", "changed"), write("two", "b.txt", "b"), write("three", "large.txt", "")];
  await api("", { manifest: manifest(steps), runId: "run", worktree: true });
  await api("/run/result");

  expect(await api("/run/changes")).toMatchObject({ canApply: true, folders: [{ worktree: true, applied: false }] });
  expect(await api("/run/diff?limit=2")).toMatchObject({
    total: 3,
    next: 2,
    files: [{ path: "a.txt" }, { path: "b.txt" }],
  });
  const last = await api("/run/diff?offset=2");
  expect(last).toMatchObject({ clipped: true, files: [{ removed: 60_000 }] });
  expect(last.next).toBeUndefined();
  expect(last.patch.length).toBeLessThanOrEqual(1024 * 1024);
  expect((await api("/run/patch")).text).toBe((await host.diff("run")).patch);

  writeFileSync(join(cwd, "b.txt"), "mine");
  expect(await api("/run/apply", {})).toMatchObject({ status: 409, error: { problems: [{ file: "b.txt" }] } });
  writeFileSync(join(cwd, "b.txt"), "b");
  expect(pathsOf((await api("/run/apply", {})).files)).toEqual(["a.txt", "large.txt"]);
  expect(await api("/run/undo", { too: "one" })).toMatchObject({ status: 400 });
  expect(await api("/run/undo", {})).toMatchObject({ status: 200 });
  expect([read(cwd, "a.txt"), read(cwd, "b.txt")]).toEqual(["a", "b"]);
});
