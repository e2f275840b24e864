import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, reins, repository } from "../support/cli.ts";

/** The built command as an install from git has it: without the links to a checkout's SDKs. */
function commandWithoutSdks(): [string, string] {
  const folder = project({ "package.json": { type: "module" } });
  const filter = (path: string) => !/node_modules.(modal|@temporalio)$/.test(path);
  for (const name of ["bin", "dist"]) cpSync(join(repository, name), join(folder, name), { recursive: true, filter });
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"));
  return [process.execPath, join(folder, "bin/reins.js")];
}

const modal = 'exports.ModalClient = class { constructor() { throw new Error("the project\'s own SDK"); } };';

test("the Modal sandbox finds its SDK in the project that holds the configuration", async () => {
  const step = { id: "code", type: "code", language: "bash", code: "true" };
  const cwd = project({
    "agent.yaml": { schemaVersion: "1.0", name: "agent", steps: [step] },
    "app/reins.config.yaml": { sandbox: "modal" },
    "app/node_modules/modal/index.js": modal,
  });
  const options = { cwd, command: commandWithoutSdks(), env: { NODE_PATH: undefined } };

  const { stderr } = await reins(["run", "agent.yaml", "--config", "app/reins.config.yaml"], options);

  expect(stderr).toContain("the project's own SDK");
});
