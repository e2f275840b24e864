// Programs and scripts depend on these names. After a change that is meant, run `npm run snapshots`.
import { join } from "node:path";
import { expect, test } from "vitest";
import { commands } from "../../apps/cli/src/command-table.ts";
import { commonFlags, flags } from "../../apps/cli/src/flags.ts";
import { repository, workspacePackages } from "../../scripts/workspace.ts";
import { exportsOf } from "./exports.ts";

test("the packages export the names that they did", async () => {
  const lines = workspacePackages()
    .filter((own) => !own.private)
    .flatMap(({ name, folder, exports = {} }) =>
      Object.entries(exports).flatMap(([subpath, target]) => [
        name + subpath.slice(1),
        ...exportsOf(join(repository, folder, target["@reins/source"])).map((each) => `  ${each}`),
      ]),
    );
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("snapshots/exports.txt");
});

test("the commands take the arguments and flags that they did", async () => {
  const usage = (name) => {
    const { short, value, multiple } = flags[name];
    return `  --${name}${short ? `, -${short}` : ""}${value ? ` ${value}` : ""}${multiple ? "..." : ""}`;
  };
  const lines = Object.entries({ "<command>": { flags: commonFlags }, ...commands }).flatMap(([name, command]) => [
    `reins ${name} ${command.args ?? ""}`.trim(),
    ...(command.flags ?? []).toSorted().map(usage),
  ]);
  await expect(`${lines.join("\n")}\n`).toMatchFileSnapshot("snapshots/cli.txt");
});
