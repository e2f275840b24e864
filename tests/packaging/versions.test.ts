import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspacePackages } from "../../scripts/workspace.ts";
import { project, repository } from "../support/cli.ts";
import { run } from "./installed.ts";

test("one minor change gives every package the next minor version, whatever its optional peers", async () => {
  const cwd = project({ ".changeset/change.md": '---\n"@reins/runtime-codex": minor\n---\n\nA change.\n' });
  const before = workspacePackages();
  const manifests = before.map(({ folder }) => `${folder}/package.json`);
  for (const file of ["package.json", "pnpm-workspace.yaml", ".changeset/config.json", ...manifests]) {
    cpSync(join(repository, file), join(cwd, file));
  }
  symlinkSync(join(repository, "node_modules"), join(cwd, "node_modules"));
  await run(join(repository, "node_modules/.bin/changeset"), ["version"], { cwd });

  const [major, minor] = before[0].version.split(".").map(Number);
  const versions = workspacePackages(cwd).flatMap((own) => (own.private ? [] : [own.version]));
  expect(new Set(versions)).toEqual(new Set([`${major}.${minor + 1}.0`]));
});
