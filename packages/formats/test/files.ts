import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Writes files into a fresh folder, and returns a function from a name to its path. */
export function folderWith(files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "reins-formats-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return (name = "") => join(root, name);
}

export function fileWith(name, content) {
  return folderWith({ [name]: content })(name);
}

export function said({ problems }) {
  return problems.map(({ line, message, hint }) => [`${line}:`, message, hint].filter(Boolean).join(" "));
}

export function manifestOf(...steps) {
  return `schemaVersion: "1.0"\nsteps:\n${steps.map((step) => `  - ${step}\n`).join("")}`;
}
