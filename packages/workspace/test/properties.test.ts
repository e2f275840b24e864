import * as fs from "node:fs";
import { join } from "node:path";
import { createBranches, createWorktree, invert, rebuildWorktree } from "@reins/workspace";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { filesIn, git, project, put, record, rules } from "./support.ts";

// Few names, so that a path is often a file in one tree and a folder or a link in the next.
const name = fc.constantFrom("a", "b", "é *", ":c\n");
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const text = fc.array(fc.constantFrom("one\n", "two\r\n", "three", "\n")).map((lines) => lines.join(""));
const file = fc.oneof(
  text,
  fc.uint8Array().map((bytes) => Buffer.from([0, ...bytes])),
  text.map((executable) => ({ executable })),
  fc.constantFrom("a", "../b", "nowhere").map((link) => ({ link })),
);
const tree = fc.array(fc.tuple(path, file), { maxLength: 8 }).map((entries) => {
  const isFolder = (candidate) => entries.some(([other]) => other.startsWith(`${candidate}/`));
  return Object.fromEntries(entries.filter(([candidate]) => !isFolder(candidate)));
});
const options = { seed: 16, numRuns: Number(process.env.PROPERTY_RUNS ?? 8) };

function replaceAll(root, files) {
  for (const entry of fs.readdirSync(root)) if (entry !== ".git") fs.rmSync(join(root, entry), { recursive: true });
  put(root, files);
}

it("gives a patch that git applies, and takes any changes back", async () => {
  const property = fc.asyncProperty(tree, tree, tree, async (first, second, third) => {
    const { base, root, objects, folder } = await project(first);
    const original = filesIn(root);
    const steps = [
      ...(await record(objects, folder, () => replaceAll(root, second))),
      ...(await record(objects, folder, () => replaceAll(root, third))),
    ];
    const changes = await objects.squash(steps);

    const copy = join(base, "copy");
    fs.mkdirSync(copy);
    put(copy, first);
    fs.writeFileSync(join(base, "patch"), await objects.patch(changes));
    if (changes.length > 0) git(copy, "apply", "../patch");
    expect(filesIn(copy)).toEqual(filesIn(root));

    const undo = await folder.merge(invert(steps));
    expect(undo.conflicts).toEqual([]);
    await folder.write(undo.changes);
    expect(filesIn(root)).toEqual(original);
  });
  await fc.assert(property, options);
});

it("copies, rebuilds, branches and rolls back any worktree", async () => {
  const property = fc.asyncProperty(tree, tree, tree, tree, async (committed, uncommitted, worked, crashed) => {
    const { base, root, objects } = await project(committed, { committed: true });
    replaceAll(root, uncommitted);
    const { worktree, origin } = await createWorktree(objects, { source: root, home: join(base, "one"), rules });
    expect(filesIn(worktree.root)).toEqual(filesIn(root));
    expect(git(worktree.root, "status", "--porcelain")).toBe(git(root, "status", "--porcelain"));

    const changes = await record(objects, worktree.files, () => replaceAll(worktree.root, worked));
    const { tree } = await worktree.files.snapshot();
    const files = filesIn(worktree.root);
    const rebuilt = await rebuildWorktree(objects, { source: root, home: join(base, "two"), rules }, origin, changes);
    expect(rebuilt.tree).toBe(tree);
    expect(filesIn(rebuilt.worktree.root)).toEqual(files);

    await createBranches(objects, root, [{ name: "work", origin, changes, message: "Work" }]);
    expect(git(root, "rev-parse", "work^{tree}")).toBe(tree);

    await worktree.checkpoint();
    replaceAll(worktree.root, crashed);
    expect(await worktree.rollBack(tree)).toEqual({ done: true });
    expect(filesIn(worktree.root)).toEqual(files);
  });
  await fc.assert(property, { ...options, numRuns: Math.ceil(options.numRuns / 2) });
});
