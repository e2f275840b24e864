import { execFile, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createWorktree, invert, openWorktree } from "@reins/workspace";
import { expect, it } from "vitest";
import { needs } from "../../../tests/support/services.ts";
import { commitAll, filesIn, git, pathsIn, project, put, record, rules, temporaryFolder } from "./support.ts";

const child = [process.execPath, "--conditions=@reins/source", join(import.meta.dirname, "child.ts")];

async function run(program, ...args) {
  return JSON.parse((await promisify(execFile)(program, args)).stdout);
}

async function kill(task, base, at, input = null) {
  fs.writeFileSync(join(base, "input.json"), JSON.stringify(input));
  await expect(run(...child, task, base, at)).rejects.toMatchObject({ signal: "SIGKILL" });
}

it("gives each of several processes on one store a snapshot with its own edit", async () => {
  const { base, objects } = await project({ a: "a" });
  fs.rmSync(objects.path, { recursive: true });
  for (const { name, trees } of await Promise.all([1, 2, 3].map(() => run(...child, "edit", base)))) {
    const contents = trees.map((tree) => git(objects.path, "--git-dir=.", "show", `${tree}:${name}`));
    expect(contents).toEqual(["0", "1", "2", "3"]);
  }
});

it("goes on after kill -9 in a snapshot and in a write, and leaves nothing behind", async () => {
  const { base, root, objects, folder } = await project({ a: "1", b: "1" });
  await kill("snapshot", base, "state.json");
  const changes = await record(objects, folder, () => put(root, { a: "2", b: "2" }));

  await kill("write", base, "project/b$", invert(changes).reverse());
  expect(filesIn(root)).toMatchObject({ a: "1", b: "2" });
  expect(await pathsIn(objects, folder)).toEqual(["a", "b"]);
  await folder.write((await folder.merge(invert(changes))).changes);
  expect(filesIn(root)).toEqual({ a: "1", b: "1" });
});

it("goes on after kill -9 while a worktree is made, and while it is rolled back", async () => {
  const { base, root, objects } = await project({ a: "1", b: "1" }, { committed: true });
  const request = { source: root, home: join(base, "home"), rules };
  await kill("create", base, "reins-worktree.json");
  expect(await openWorktree(objects, request)).toBeUndefined();

  const { worktree, tree } = await createWorktree(objects, request);
  await worktree.checkpoint();
  put(worktree.root, { a: "2", b: "2" });
  commitAll(worktree.root);
  await kill("rollBack", base, "tree/b$", tree);
  await kill("rollBack", base, "\\.git/index$", tree);
  expect(await worktree.rollBack(tree)).toEqual({ done: true });
  expect(filesIn(worktree.root)).toEqual({ a: "1", b: "1" });
  expect(git(worktree.root, "status", "--porcelain")).toBe("");
  expect(git(worktree.root, "rev-parse", "HEAD")).toBe(git(root, "rev-parse", "HEAD"));
});

const hasBubblewrap = needs("bubblewrap", spawnSync("bwrap", ["--dev-bind", "/", "/", "true"]).status === 0);

it.runIf(hasBubblewrap)("says that the disk is full, loses nothing, and goes on once there is room", async () => {
  const base = temporaryFolder();
  const smallDisk = ["--dev-bind", "/", "/", "--size", String(1 << 20), "--tmpfs", base];
  expect(await run("bwrap", ...smallDisk, ...child, "fill", base)).toEqual({
    full: { codes: Array(4).fill("DISK_FULL"), files: ["a", "b"], a: "new" },
    freed: { codes: Array(4).fill("done"), files: ["a", "b"], a: "old" },
  });
});
