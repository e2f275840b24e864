// Works on a store from another process: `node child.ts TASK BASE [KILL_AT]`. It prints the result, or the error's code.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { createWorktree, openObjects, openWorktree } from "@reins/workspace";

const [task, base, killAt] = process.argv.slice(2);
const root = join(base, "project");
const rules = { isExcluded: () => false, maxFileBytes: 1e7 };
const request = { source: root, home: join(base, "home"), rules };
const objects = await openObjects(join(base, "store"));
const folder = objects.folder(root, rules);
const input = () => JSON.parse(fs.readFileSync(join(base, "input.json"), "utf8"));

/** The process kills itself just before it calls this function with a path that matches `killAt`. */
function killBefore(owner, name, position) {
  const original = owner[name];
  owner[name] = (...args) => {
    if (new RegExp(killAt).test(String(args[position]))) process.kill(process.pid, "SIGKILL");
    return original(...args);
  };
}

if (killAt) {
  killBefore(fs, "renameSync", 1);
  killBefore(fs, "writeFileSync", 0);
  killBefore(fs.promises, "rename", 1);
  syncBuiltinESMExports();
}

const codeOf = (work) =>
  work.then(
    () => "done",
    (error) => error.code,
  );

const tasks = {
  snapshot: async () => (await folder.snapshot()).tree,
  write: () => folder.write(input()),
  create: () => createWorktree(objects, request),
  rollBack: async () => (await openWorktree(objects, request)).rollBack(input()),

  /** Gives a snapshot after each of its own edits. */
  async edit() {
    const trees = [];
    for (let round = 0; round < 4; round++) {
      fs.writeFileSync(join(root, String(process.pid)), String(round));
      trees.push((await folder.snapshot()).tree);
    }
    return { name: String(process.pid), trees };
  },

  /** `base` is a small file system of its own. */
  async fill() {
    fs.mkdirSync(root);
    fs.writeFileSync(join(root, "a"), "old");
    const first = await folder.snapshot();
    fs.writeFileSync(join(root, "a"), "new");
    const second = await folder.snapshot();
    const changes = await objects.changesBetween(second.tree, first.tree);
    fs.writeFileSync(join(root, "b"), crypto.getRandomValues(new Uint8Array(60_000)));
    const attempts = [
      () => folder.snapshot(),
      () => objects.write([Buffer.from("more")]),
      () => createWorktree(objects, request),
      () => folder.write(changes),
    ];
    async function attemptAll() {
      const codes = [];
      for (const attempt of attempts) codes.push(await codeOf(attempt()));
      return { codes, files: fs.readdirSync(root), a: fs.readFileSync(join(root, "a"), "utf8") };
    }

    await codeOf(fs.promises.writeFile(join(base, "filler"), Buffer.alloc(2 << 20)));
    const full = await attemptAll();
    fs.rmSync(join(base, "filler"));
    return { full, freed: await attemptAll() };
  },
};
console.log(JSON.stringify(await tasks[task]()));
