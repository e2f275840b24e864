import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { localSandbox } from "@reins/sandbox-local";
import { expect, test } from "vitest";
import { project, repository } from "../support/cli.ts";
import { needs } from "../support/services.ts";
import { run } from "./installed.ts";

const page = readFileSync(join(repository, "docs/adapters.md"), "utf8");
const examples = Object.fromEntries(
  [...page.matchAll(/```ts\n\/\/ (\S+)\n(.*?)```/gs)].map(([, name, code]) => [name, code]),
);
const confines = needs("a local sandbox", !(await localSandbox().check()).some(({ severity }) => severity === "error"));

async function attempt(program, ...args) {
  const compilerOptions = { typeRoots: [join(repository, "node_modules/@types")], rootDir: "/" };
  const tsconfig = { extends: join(repository, "tsconfig.json"), compilerOptions, include: ["*.ts"] };
  const cwd = project({ ...examples, "package.json": { type: "module" }, "tsconfig.json": tsconfig });
  symlinkSync(join(repository, "tests/node_modules"), join(cwd, "node_modules"));
  return run(program, args, { cwd }).catch((error) => error);
}

test("the examples of docs/adapters.md pass the type check", async () => {
  expect(await attempt(join(repository, "node_modules/.bin/tsc"))).toEqual({ stdout: "", stderr: "" });
});

const kinds = ["store", "model", "conditions", "compute", ...(confines ? ["sandbox"] : [])];

test.each(kinds)("the %s example of docs/adapters.md passes", { timeout: 180_000 }, async (kind) => {
  const flags = ["--conditions=@reins/source", "--test", "--test-reporter=tap"];
  const { stdout } = await attempt(process.execPath, ...flags, `${kind}.test.ts`);
  expect(stdout).toMatch(/^# pass [1-9]\d*\n# fail 0\n# cancelled 0$/m);
});
