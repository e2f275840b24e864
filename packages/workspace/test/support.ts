import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { openObjects } from "@reins/workspace";
import { onTestFinished } from "vitest";

export const rules = {
  isExcluded: (path) => /(^|\/)(\.env|secrets)$/.test(path),
  maxFileBytes: 10_000,
};

export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "reins-workspace-")));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Plain git, as a user or an agent runs it. */
export function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** A value is a file's content, `{ link }`, `{ executable }`, or null to delete. */
export function put(root, files) {
  for (const [name, value] of Object.entries(files)) {
    const path = join(root, name);
    fs.rmSync(path, { recursive: true, force: true });
    if (value === null) continue;
    fs.mkdirSync(dirname(path), { recursive: true });
    if (typeof value.link === "string") fs.symlinkSync(value.link, path);
    else fs.writeFileSync(path, value.executable ?? value, { mode: value.executable === undefined ? 0o644 : 0o755 });
  }
}

/** The reverse of `put`, with content as Latin-1. */
export function filesIn(root, folder = "") {
  const files = {};
  for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
    const name = join(folder, entry.name);
    const path = join(root, name);
    if (entry.name === ".git") continue;
    if (entry.isDirectory()) Object.assign(files, filesIn(root, name));
    else if (entry.isSymbolicLink()) files[name] = { link: fs.readlinkSync(path) };
    else if (fs.statSync(path).mode & 0o100) files[name] = { executable: fs.readFileSync(path, "latin1") };
    else files[name] = fs.readFileSync(path, "latin1");
  }
  return files;
}

export function init(root) {
  git(root, "init", "-q", "-b", "main", "--template=");
  fs.appendFileSync(join(root, ".git/config"), "[user]\nname = Test User\nemail = user@example.com\n");
}

export function commitAll(root) {
  git(root, "add", "-A", "-f");
  git(root, "commit", "-q", "--allow-empty", "-m", "Commit");
}

/** A folder with these files, and a store beside it. */
export async function project(files = {}, { committed = false } = {}) {
  const base = temporaryFolder();
  const root = join(base, "project");
  fs.mkdirSync(root);
  put(root, files);
  if (committed) {
    init(root);
    commitAll(root);
  }
  const objects = await openObjects(join(base, "store"));
  return { base, root, objects, folder: objects.folder(root, rules) };
}

export async function pathsIn(objects, folder) {
  const { tree } = await folder.snapshot();
  return git(objects.path, "--git-dir=.", "ls-tree", "-r", "-z", "--name-only", tree).split("\0").slice(0, -1);
}

/** The changes that `work` makes. */
export async function record(objects, folder, work) {
  const before = await folder.snapshot();
  await work();
  return objects.changesBetween(before.tree, (await folder.snapshot()).tree);
}

/** Changes that add these files, as an imported run would name them. */
export async function added(objects, files) {
  const entries = Object.entries(files);
  const contents = entries.map(([, value]) => Buffer.from(typeof value === "string" ? value : value.link));
  const oids = await objects.write(contents);
  return entries.map(([path, value], at) => ({
    path,
    after: { oid: oids[at], mode: typeof value.link === "string" ? "120000" : "100644", size: contents[at].length },
  }));
}

/** Gives repositories hooks, a filter and a monitor. The function tells whether any of them has run. */
export function trap(base, ...roots) {
  const program = join(base, "trap");
  const script = { executable: `#!/bin/sh\ntouch '${program}.ran'\n` };
  put(base, { trap: script });
  for (const root of roots) {
    for (const hook of ["post-index-change", "post-checkout", "reference-transaction"]) {
      put(root, { [`.git/hooks/${hook}`]: script });
    }
    const config = [
      `[core]\nfsmonitor = ${program}`,
      `[filter "trap"]\nclean = ${program}\nsmudge = ${program}`,
      `[diff "trap"]\ntextconv = ${program}\n`,
    ];
    fs.appendFileSync(join(root, ".git/config"), config.join("\n"));
  }
  return () => fs.existsSync(`${program}.ran`);
}
