import { execFileSync } from "node:child_process";
import { project } from "../support/cli.ts";

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd }).toString();

export const sumFiles = {
  "package.json": { name: "sum", type: "module", scripts: { test: "node --test" } },
  "src/sum.js": "export function sum(a, b) {\n  return a - b;\n}\n",
  "test/sum.test.js": [
    'import assert from "node:assert";',
    'import { sum } from "../src/sum.js";',
    "assert.equal(sum(2, 3), 5);\n",
  ].join("\n"),
};

/** A git repository with one commit, a failing test and no file of Reins. */
export function repositoryWith(files = sumFiles) {
  const root = project(files);
  git(root, "init", "-q", "-b", "trunk");
  git(root, "add", ".");
  git(root, "commit", "-q", "-m", "Add sum");
  return root;
}
