import { join } from "node:path";
import { createBranches, createWorktree } from "@reins/workspace";
import { expect, it } from "vitest";
import { added, filesIn, git, init, project, put, rules, trap } from "./support.ts";

it("commits the user's work and the run's apart, converts line ends, and touches no file or index", async () => {
  const attributes = "*.txt text\n*.bin filter=trap\n";
  const { base, root, objects } = await project({ ".gitattributes": attributes, "app/a": "1" }, { committed: true });
  const source = join(root, "app");
  put(root, { "app/a": "uncommitted", "data.bin": "data" });
  const sprung = trap(base, root);
  const userState = () => [filesIn(root), filesIn(join(root, ".git")).index, git(root, "symbolic-ref", "HEAD")];
  const before = userState();

  const { origin } = await createWorktree(objects, { source, home: join(base, "home"), rules });
  const request = { name: "fix/one", origin, changes: await added(objects, { "b.txt": "b\r\nc" }), message: "Add b" };
  const [branch] = await createBranches(objects, source, [request]);
  expect(branch.leftOut).toEqual([{ path: "data.bin", reason: "it needs the git filter trap" }]);
  expect(await createBranches(objects, source, [request])).toEqual([branch]);
  const filtered = { ...request, name: "two", changes: await added(objects, { "c.bin": "" }) };
  await expect(createBranches(objects, source, [filtered])).rejects.toThrow("cannot hold app/c.bin");
  expect(userState()).toEqual(before);
  expect(sprung()).toBe(false);

  const log = git(root, "log", "--format=%s", "--name-only", "main..fix/one");
  expect(log).toBe("Add b\n\napp/b.txt\nUncommitted work before the run\n\napp/a");
  expect(git(root, "cat-file", "blob", "fix/one:app/b.txt")).toBe("b\nc");
  git(root, "fsck", "--strict");
});

it("makes all the branches or none", async () => {
  const { root, objects } = await project({ a: "1" }, { committed: true });
  const origin = { commit: git(root, "rev-parse", "HEAD"), prefix: "", changes: [] };
  const good = { name: "good", origin, changes: await added(objects, { b: "" }), message: "Work" };
  put(root, { ".git/refs/heads/locked.lock": "" });
  const refusals = [
    [{ name: "main" }, "already exists"],
    [{ name: "main/inner" }, "beside the branch main"],
    [{ name: "good/inner" }, "beside the branch good"],
    [{ name: "good" }, "twice"],
    [{ name: "-f" }, "not a valid name"],
    [{ name: "a\ndelete refs/heads/main" }, "not a valid name"],
    [{ name: "locked" }, "cannot lock"],
    [{ origin: { ...origin, prefix: ".." } }, "not a path inside"],
    [{ origin: { ...origin, commit: "main" } }, "which is not here"],
    [{ changes: await added(objects, { ".Git/config": "" }) }, "reserved by git"],
  ];
  for (const [fault, message] of refusals) {
    await expect(createBranches(objects, root, [good, { ...good, name: "bad", ...fault }])).rejects.toThrow(message);
  }
  expect(git(root, "branch")).toBe("* main");
});

it("needs a repository but no commit, and leaves the current branch unborn", async () => {
  const { root, objects } = await project();
  const changes = await added(objects, { a: "" });
  const create = (name) =>
    createBranches(objects, root, [{ name, origin: { prefix: "", changes: [] }, changes, message: "Work" }]);
  await expect(create("work")).rejects.toThrow("is not in a git repository");
  init(root);
  await expect(create("main")).rejects.toThrow("is checked out");
  await create("work");
  expect(git(root, "log", "--format=%s", "--name-only", "work")).toBe("Work\n\na");
});
