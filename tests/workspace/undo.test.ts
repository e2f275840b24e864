import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { project, reins, repository } from "../support/cli.ts";
import { fullAuto, manifest, testHost } from "../support/host.ts";
import { exactFiles, numberedLines } from "./exact-files.ts";
import { projectHost } from "./project-host.ts";
import { gate, hasSandbox, read, repositoryWith, shell, temporaryStateFolder, tool, write } from "./repository.ts";

beforeEach(() => void temporaryStateFolder());

const pathsOf = ({ files }) => files.map(({ path }) => path).sort();

describe("undo", () => {
  test.runIf(hasSandbox).each([
    { folder: "", command: "echo other > .gitignore; echo more >> local.db", left: ["data/", "local.db"] },
    { folder: "", command: "rm .gitignore", left: ["data/", "local.db"] },
    { folder: "", command: "git add --force local.db", left: ["local.db"] },
    { folder: "app", command: "echo '!local.db' > .gitignore", left: ["local.db"] },
  ])("deletes no ignored file that `$command` brought into view", async ({ folder, command, left }) => {
    const top = repositoryWith({
      ".gitignore": "*.db\ndata/\n",
      ...Object.fromEntries(["a.txt", "local.db", "data/deep/x"].map((path) => [join(folder, path), "precious\n"])),
    });
    const cwd = join(top, folder);
    const { host, run } = await projectHost(cwd);
    await run([shell("reveal", `${command}; echo > new.txt`)]);
    expect((await host.diff("run")).patch).not.toContain("precious");

    const { leftOut } = await host.undo("run");
    expect(pathsOf({ files: leftOut })).toEqual(left);
    expect(read(cwd, "local.db")).toContain("precious");
    expect(read(cwd, "data/deep/x")).toBe("precious\n");
    expect(existsSync(join(cwd, "new.txt"))).toBe(false);
  });

  test("goes back to a call, and each redo takes back one undo, also after a prune", async () => {
    const cwd = repositoryWith({ "a.txt": numberedLines() });
    const { host, run } = await projectHost(cwd);
    const edit = (id, old) => tool(id, "edit", { path: "a.txt", old, new: `${id}\n` });
    await run([edit("one", "line 1\n"), tool("look", "read", { path: "a.txt" }), edit("two", "line 9\n"), gate]);
    writeFileSync(join(cwd, "a.txt"), `${read(cwd, "a.txt")}mine\n`);
    const whole = read(cwd, "a.txt");

    expect(await host.undo("run", { dryRun: true })).toMatchObject({ files: [{ path: "a.txt", change: "modified" }] });
    expect(read(cwd, "a.txt")).toBe(whole);
    await host.undo("run", { to: "look" });
    expect(read(cwd, "a.txt")).toBe(whole.replace("two", "line 9"));
    expect(await host.changes("run")).toMatchObject({
      canUndo: true,
      canRedo: true,
      folders: [{ path: ".", worktree: false, undone: false, calls: [{ state: "in-workspace" }, { state: "undone" }] }],
    });
    await host.undo("run");
    expect(read(cwd, "a.txt")).toBe(`${numberedLines()}mine\n`);
    expect(await host.changes("run")).toMatchObject({ canUndo: false, folders: [{ undone: true }] });

    // Otherwise the objects would be kept for being this process's, and new.
    rmSync(join(cwd, ".reins/snapshots/writers"), { recursive: true });
    await host.prune({ olderThanMs: 0 });
    await host.undo("run", { redo: true });
    expect(read(cwd, "a.txt")).toBe(whole.replace("two", "line 9"));
    await host.undo("run", { redo: true });
    expect(read(cwd, "a.txt")).toBe(whole);
    expect(await host.undo("run", { redo: true })).toMatchObject({ files: [] });

    for (const options of [{ to: "nothing" }, { too: "one" }, { to: "one", redo: true }]) {
      await expect(host.undo("run", options)).rejects.toMatchObject({ code: "INVALID_INPUT" });
    }
    await expect(host.apply("run")).rejects.toThrow("has no worktree");
  });

  test("names a model's call by its id, or by its path where ids repeat", async () => {
    vi.spyOn(process, "cwd").mockReturnValue(project());
    // A model's ids differ within a task, and may repeat in the next.
    const script = ({ prompt, turn }) => {
      const input = { path: `${prompt}-${turn}.txt`, content: "text" };
      const id = turn === 1 ? "same" : `of-${prompt}`;
      return turn < 3 ? { calls: [{ id, name: "write", input }] } : "Done.";
    };
    const { host, run } = await testHost(script, { policy: fullAuto, snapshots: true }).finally(vi.restoreAllMocks);
    const step = (id) => ({ id, type: "prompt", prompt: id, tools: ["write"] });
    await run(manifest([step("one"), step("two")]), { runId: "run" });

    expect(pathsOf(await host.diff("run", { call: "of-two" }))).toEqual(["two-2.txt"]);
    await expect(host.diff("run", { call: "same" })).rejects.toMatchObject({
      hint: expect.stringContaining("two/turn[1]/call[0]"),
    });
    expect(pathsOf(await host.diff("run", { call: "two/turn[1]/call[0]" }))).toEqual(["two-1.txt"]);
    expect(pathsOf(await host.diff("run", { call: "one" }))).toEqual(["one-1.txt", "one-2.txt"]);
  });

  test("says why a run's changes are unknown, and gives an empty diff only for a run that wrote nothing", async () => {
    vi.spyOn(process, "cwd").mockReturnValue(project({ "a.txt": "a" }));
    const { host, run } = await testHost(undefined, { policy: fullAuto }).finally(vi.restoreAllMocks);
    await run(manifest([write("new", "b.txt", "b")]), { runId: "off" });
    await run(manifest([write("new", "c.txt", "c")]), { runId: "tenant", principal: { id: "me", tenant: "acme" } });
    await run(manifest([tool("look", "read", { path: "a.txt" })]), { runId: "reads" });

    const refusal = { code: "NO_SNAPSHOTS", message: expect.stringContaining("`snapshots` off") };
    await expect(host.diff("off")).rejects.toMatchObject(refusal);
    await expect(host.undo("off")).rejects.toMatchObject(refusal);
    expect(await host.changes("off")).toMatchObject({ unavailable: refusal.message, canUndo: false });
    await expect(host.diff("tenant")).rejects.toThrow("only in a worktree");
    expect(await host.diff("reads")).toMatchObject({ patch: "", files: [], warnings: [] });

    const old = await host.import(join(repository, "tests/packaging/fixtures/runs/0.1.0/exported.jsonl"));
    expect(await host.changes(old.id)).toMatchObject({ folders: [] });
  });

  test("says that git was missing", async () => {
    const cwd = project({
      "reins.config.yaml": { policy: fullAuto },
      "a.yaml": manifest([write("new", "b.txt", "b")]),
    });
    await reins(["run", "a.yaml", "--run-id", "run"], { cwd, env: { PATH: project() } });

    const { host } = await projectHost(cwd, null);
    await expect(host.diff("run")).rejects.toMatchObject({
      code: "NO_SNAPSHOTS",
      message: expect.stringMatching(/git/i),
    });
  });
});

const anyPath = fc.constantFrom("a", "a/b", "a/b/c", "d.txt", "e f", 'é"\t');
const anyFile = fc.oneof(
  fc.record({ link: fc.constantFrom("nowhere", "../x") }),
  fc.record({
    content: fc.oneof(fc.uint8Array({ maxLength: 8 }), fc.constantFrom("", "one\r\ntwo", numberedLines())),
    executable: fc.boolean(),
  }),
);
const anyTree = fc.array(fc.tuple(anyPath, anyFile), { maxLength: 5 });

/** A file whose path is taken, or lies under another file, is passed over. */
function plant(folder, tree) {
  mkdirSync(folder, { recursive: true });
  const taken = [];
  for (const [path, { link, content, executable }] of tree) {
    if (taken.some((other) => `${path}/`.startsWith(`${other}/`) || other.startsWith(`${path}/`))) continue;
    taken.push(path);
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if (link) symlinkSync(link, file);
    else writeFileSync(file, content, { mode: executable ? 0o755 : 0o644 });
  }
}

test.runIf(hasSandbox)(
  "whatever commands do, the diff makes it, undo takes it back, and redo makes it again",
  async () => {
    const cwd = repositoryWith({ ".gitignore": "trees\n" });
    const { host, run } = await projectHost(cwd);
    const work = join(cwd, "work");
    const become = (name) => shell(name, `rm -rf work; cp -a trees/${name} work`);
    const files = () => (existsSync(work) ? exactFiles(work) : {});
    let count = 0;

    const property = fc.asyncProperty(anyTree, anyTree, anyTree, async (first, middle, last) => {
      const runId = `run-${count++}`;
      for (const name of ["work", "trees"]) rmSync(join(cwd, name), { recursive: true, force: true });
      plant(work, first);
      plant(join(cwd, "trees/middle"), middle);
      plant(join(cwd, "trees/last"), last);
      const before = files();
      expect(await run([become("middle"), become("last")], { runId })).toMatchObject({ status: "completed" });
      const after = files();

      await host.undo(runId, { to: "middle" });
      expect(files()).toEqual(exactFiles(join(cwd, "trees/middle")));
      await host.undo(runId);
      expect(files()).toEqual(before);

      const copy = project();
      plant(join(copy, "work"), first);
      execFileSync("git", ["apply", "--allow-empty"], {
        cwd: copy,
        input: (await host.diff(runId)).bytes,
        stdio: "pipe",
      });
      expect(existsSync(join(copy, "work")) ? exactFiles(join(copy, "work")) : {}).toEqual(after);

      await host.undo(runId, { redo: true });
      await host.undo(runId, { redo: true });
      expect(files()).toEqual(after);
    });
    await fc.assert(property, { seed: 16, numRuns: 8, endOnFailure: true });
  },
);
