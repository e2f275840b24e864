import * as fs from "node:fs";
import { join } from "node:path";
import { createWorktree, openObjects, openWorktree, rebuildWorktree, removeWorktree } from "@reins/workspace";
import { expect, it } from "vitest";
import { added, commitAll, filesIn, git, init, pathsIn, project, put, record, rules, trap } from "./support.ts";

function copyOf({ base, objects }, source, name = "home") {
  return createWorktree(objects, { source, home: join(base, name), rules });
}

const status = (root) => git(root, "status", "--porcelain");

it("copies uncommitted work, borrows ignored folders, and withholds what is protected or too large", async () => {
  const files = { ".gitignore": "deps/\n*.log\n", "kept.log": "", ".env": "KEY", big: "x".repeat(10_001), edit: "1" };
  const made = await project(files, { committed: true });
  const { base, root, objects } = made;
  put(root, { edit: "2", staged: "", "deps/a/b": "", "small.log": "log" });
  git(root, "add", "staged");
  const userGit = filesIn(join(root, ".git"));

  const { worktree, origin, tree, leftOut } = await copyOf(made, root);
  expect(Object.keys(filesIn(worktree.root))).toEqual([".gitignore", "edit", "kept.log", "small.log", "staged"]);
  expect(leftOut.map(({ path }) => path)).toEqual(["big"]);
  expect(origin.changes.map(({ path }) => path)).toEqual(["edit", "staged"]);
  expect(worktree.borrowed).toEqual([{ source: join(root, "deps"), target: join(worktree.root, "deps") }]);
  expect(status(worktree.root)).toBe(" M edit\nA  staged");
  git(worktree.root, "commit", "-qam", "By the agent");
  expect(git(worktree.root, "log", "--format=%s by %an")).toBe("By the agent by Test User\nCommit by Test User");
  expect((await worktree.files.snapshot()).tree).toBe(tree);
  expect(filesIn(join(root, ".git"))).toEqual(userGit);

  const request = { source: root, home: join(base, "home"), rules };
  expect((await openWorktree(objects, request)).id).toBe(worktree.id);
  await expect(copyOf(made, worktree.root, "inner")).rejects.toThrow("whose repository an agent controls");
  await removeWorktree(request.home);
  expect(await openWorktree(objects, request)).toBeUndefined();
});

/** Each gives a workspace, from a repository with two commits. */
const workspaces = {
  "a sub-folder": ({ root }) => join(root, "app"),
  "a linked worktree": ({ base, root }) => {
    git(root, "worktree", "add", "-q", "../linked");
    return join(base, "linked");
  },
  "a shallow clone": ({ base, root }) => {
    git(base, "clone", "-q", "--depth=1", `file://${root}`, "shallow");
    return join(base, "shallow");
  },
  "a sparse checkout": ({ root }) => {
    git(root, "sparse-checkout", "set", "--sparse-index", "app");
    return root;
  },
  "a split index": ({ root }) => {
    git(root, "update-index", "--split-index");
    return root;
  },
  "a repository with a submodule": ({ root }) => {
    init(join(root, "lib"));
    commitAll(join(root, "lib"));
    git(root, "rm", "-rq", "--cached", "lib");
    commitAll(root);
    return root;
  },
  "a checkout with CRLF": ({ root }) => {
    git(root, "config", "core.autocrlf", "true");
    put(root, { "app/a": null });
    git(root, "checkout", ".");
    return root;
  },
  "a repository with no commit": ({ root }) => {
    put(root, { ".git": null });
    init(root);
    return root;
  },
};

it.each(Object.keys(workspaces))("copies and rebuilds %s, and git works there", async (name) => {
  const made = await project({ "app/a": "a\n", "lib/b": "b\n" }, { committed: true });
  commitAll(made.root);
  const source = workspaces[name](made);
  const top = git(source, "rev-parse", "--show-toplevel");
  put(source, { uncommitted: "" });
  const { worktree, origin } = await copyOf(made, source);
  expect(filesIn(worktree.root)).toEqual(filesIn(top));
  expect(status(worktree.root)).toBe(status(top));
  expect(git(worktree.root, "log", "--all", "--format=%H")).toBe(git(top, "log", "--all", "--format=%H"));

  const changes = await record(made.objects, worktree.files, () => put(worktree.workspace, { new: "new" }));
  expect(changes.map(({ path }) => path)).toEqual(["new"]);
  const request = { source, home: join(made.base, "again"), rules };
  const rebuilt = await rebuildWorktree(made.objects, request, origin, changes);
  expect(filesIn(rebuilt.worktree.root)).toEqual(filesIn(worktree.root));
  expect(status(rebuilt.worktree.root)).toBe(status(worktree.root));
});

it("copies a folder that is no repository, and takes snapshots but no copy of a SHA-256 repository", async () => {
  const made = await project({ a: "a" });
  const { worktree, origin } = await copyOf(made, made.root);
  expect(fs.readdirSync(worktree.root)).toEqual(["a"]);
  expect(origin).toMatchObject({ prefix: "", changes: [{ path: "a" }] });

  git(made.root, "init", "-q", "--object-format=sha256");
  git(made.root, "add", "a");
  expect(await pathsIn(made.objects, made.folder)).toEqual(["a"]);
  await expect(copyOf(made, made.root)).rejects.toThrow("is a SHA-256 repository");
});

it("rolls back a commit, a stash, another branch and a stale lock, and runs nothing that the agent set up", async () => {
  const made = await project({ ".gitattributes": "* filter=trap\n", a: "1", b: "1" }, { committed: true });
  put(made.root, { a: "uncommitted" });
  const { worktree, tree } = await copyOf(made, made.root);
  const { root } = worktree;
  fs.mkdirSync(join(root, "empty"));
  const state = () => [filesIn(root), fs.readdirSync(root), git(root, "for-each-ref"), git(root, "status", "-sb")];
  const before = state();
  await worktree.checkpoint();

  git(root, "stash", "-q");
  git(root, "switch", "-qc", "other");
  put(root, { b: null, empty: null, "new/file": "new" });
  commitAll(root);
  put(root, { ".git/index.lock": "" });
  const sprung = trap(made.base, root);
  await made.objects.folder(root, rules).snapshot();
  expect(await worktree.rollBack(tree)).toEqual({ done: true });
  expect(state()).toEqual(before);
  git(root, "commit", "-qam", "Again");
  expect(sprung()).toBe(false);
});

it("changes nothing when a command did what cannot be put back", async () => {
  const made = await project({ ".gitignore": "*.log\n", a: "1" }, { committed: true });
  const { worktree } = await copyOf(made, made.root);
  const { root, layers } = worktree;
  commitAll(root);
  const commands = {
    "out.log changed": () => put(root, { "out.log": "" }),
    ".env changed": () => put(root, { ".env": "" }),
    "an ignored folder changed": () => put(layers, { "deps/cache": "" }),
    "objects were repacked": () => git(root, "repack", "-adq"),
  };
  for (const [reason, command] of Object.entries(commands)) {
    const { tree } = await worktree.files.snapshot();
    await worktree.checkpoint();
    put(root, { a: reason });
    command();
    expect(await worktree.rollBack(tree)).toEqual({ done: false, reason: expect.stringContaining(reason) });
    expect(filesIn(root).a).toBe(reason);
  }
});

it("rebuilds in another clone, once it has the commit and the content", async () => {
  const made = await project({ a: "1", b: "1" }, { committed: true });
  const { base, root, objects } = made;
  git(base, "clone", "-q", root, "clone");
  put(root, { a: "2" });
  commitAll(root);
  put(root, { b: "uncommitted" });
  const { worktree, origin } = await copyOf(made, root);
  const changes = await record(objects, worktree.files, () => put(worktree.root, { a: null, c: "new" }));

  const elsewhere = await openObjects(join(base, "other-store"));
  const request = { source: join(base, "clone"), home: join(base, "other-home"), rules };
  const rebuild = () => rebuildWorktree(elsewhere, request, origin, changes);
  await expect(rebuild()).rejects.toMatchObject({ code: "COMMIT_MISSING" });
  git(request.source, "fetch", "-q");
  await expect(rebuild()).rejects.toMatchObject({ code: "CONTENT_MISSING" });
  await elsewhere.write([Buffer.from("uncommitted"), Buffer.from("new")]);
  const rebuilt = await rebuild();
  expect(rebuilt.tree).toBe((await worktree.files.snapshot()).tree);
  expect(status(rebuilt.worktree.root)).toBe(" D a\n M b\n?? c");
});

it("rebuilds from no imported origin that leads out of the copy", async () => {
  const { base, root, objects } = await project({ "apps/web/a": "" }, { committed: true });
  const request = { source: join(root, "apps/web"), home: join(base, "home"), rules };
  const sound = { commit: git(root, "rev-parse", "HEAD"), prefix: "apps/web", changes: [] };
  const rebuild = (origin, changes = []) => rebuildWorktree(objects, request, { ...sound, ...origin }, changes);
  const invalid = { code: "INVALID_INPUT" };

  await expect(rebuild({ commit: "--all" })).rejects.toMatchObject({ code: "COMMIT_MISSING" });
  await expect(rebuild({ prefix: "../.." })).rejects.toMatchObject(invalid);
  await expect(rebuild({ changes: await added(objects, { ".git/config": "" }) })).rejects.toMatchObject(invalid);
  await expect(rebuild({}, await added(objects, { "../a": "" }))).rejects.toMatchObject(invalid);
  await expect(rebuild({ changes: await added(objects, { apps: { link: base } }) })).rejects.toMatchObject(invalid);
  expect(fs.readdirSync(base)).toEqual(["project", "store"]);

  const { worktree, tree } = await rebuild({}, await added(objects, { ".env": "KEY" }));
  expect(filesIn(worktree.root)).toEqual({ "apps/web/a": "" });
  await worktree.checkpoint();
  put(worktree.root, { "apps/web": { link: request.source } });
  await expect(worktree.rollBack(tree)).rejects.toMatchObject(invalid);
  await expect(worktree.files.versions(["a"])).rejects.toMatchObject(invalid);
});
