import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, reins, repository } from "../support/cli.ts";

test("--version prints the package's version", async () => {
  const { version } = JSON.parse(readFileSync(join(repository, "apps/cli/package.json"), "utf8"));
  expect(await reins(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n`, stderr: "" });
});

test("help lists the commands, and a command's help lists its own flags", async () => {
  expect((await reins(["--help"])).stdout).toMatch(/^ {2}policy compile +Write/m);
  const { code, stdout } = await reins(["resume", "--help"]);
  expect(code).toBe(0);
  expect(stdout).toContain("--in-doubt retry|skip|fail");
  expect(stdout).not.toContain("--dry-run");
});

test("the manual names every command and flag", async () => {
  const manual = readFileSync(join(repository, "docs/cli.md"), "utf8");
  const commands: { name: string; flags: string[] }[] = JSON.parse((await reins(["--help", "--json"])).stdout);
  const names = commands.flatMap(({ name, flags }) => [`\`${name}`, ...flags.map((flag) => `--${flag}`)]);
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});

test.for([
  ["resum r1", 'Did you mean "resume"?'],
  ["policy chek read", 'Did you mean "policy check"?'],
  ["constructor", 'There is no command "constructor"'],
  ["run a.yaml --dryrun", 'Did you mean "--dry-run"?'],
  ["show r1 --follow", '"reins show" has no flag --follow'],
  ["run a.yaml --model --json", "--model needs a value"],
  ["run a.yaml --dry-run=false", "--dry-run takes no value"],
  ["run a.yaml --policy a --policy b", "--policy is given twice"],
  ["run a.yaml --var topic", "Write --var name=value"],
  ["run a.yaml --var a=1 b=2", "give each variable its own --var"],
  ["run a.yaml --max-total-tokens lots", "Give a whole number"],
  ["run reviewer", "add a question"],
  ["show", "needs <run>"],
  ["show a b", 'Unexpected argument "b"'],
  ["resume", "either a run or --all"],
  ["resume r1 --in-doubt rety", 'Did you mean "retry"?'],
  ["runs prune --older-than 30", "with its unit"],
  ["policy check shell {", "not JSON"],
] as const)("reins %s exits 2, saying what to do", async ([line, advice]) => {
  const cwd = project();
  const { code, stderr } = await reins(line.split(" "), { cwd });
  expect(stderr).toContain(advice);
  expect(code).toBe(2);
  expect(existsSync(join(cwd, ".reins"))).toBe(false);
});

test("with --json an error is one JSON value, with each problem located", async () => {
  const cwd = project({ "a.yaml": 'schemaVersion: "1.0"\nsteps:\n  - { id: a, type: prompt, promt: hi }\n' });
  const { code, stdout, stderr } = await reins(["run", "a.yaml", "--json"], { cwd });
  expect(code).toBe(2);
  const { error } = JSON.parse(stdout);
  expect(error.code).toBe("INVALID_INPUT");
  expect(error.problems).toContainEqual(expect.objectContaining({ line: 3, hint: expect.stringContaining("prompt") }));
  expect(stderr).toMatch(/a\.yaml:3:/);
  expect(stderr).not.toMatch(/^\s+at /m);
});
