// Each folder of fixtures/programs is a program written against one release. Mend the packages, never the program.
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, repository } from "../support/cli.ts";
import { run } from "./installed.ts";

const programs = join(import.meta.dirname, "fixtures/programs");

/** Runs a command in a copy of the release's program, with today's packages installed. */
function runBeside(release, command, ...args) {
  const compilerOptions = { typeRoots: [join(repository, "node_modules/@types")], rootDir: "/" };
  const tsconfig = { extends: join(repository, "tsconfig.json"), compilerOptions, include: ["*.ts"] };
  const cwd = project({ "package.json": { type: "module" }, "tsconfig.json": tsconfig });
  cpSync(join(programs, release), cwd, { recursive: true });
  symlinkSync(join(repository, "tests/node_modules"), join(cwd, "node_modules"));
  return run(command, args, { cwd }).catch(({ code, stdout, stderr }) => ({ code, stdout, stderr }));
}

describe.each(readdirSync(programs))("a program written against %s", (release) => {
  test("passes the type check", async () => {
    expect(await runBeside(release, join(repository, "node_modules/.bin/tsc"))).toEqual({ stdout: "", stderr: "" });
  });

  test("runs", async () => {
    const printed = await runBeside(release, process.execPath, "--conditions=@reins/source", "main.ts");
    expect(printed).toEqual({ stdout: "Every check passed.\n", stderr: "" });
  });
});
