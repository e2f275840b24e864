import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { project, reins, repository, start } from "../support/cli.ts";
import { codeBlocks, projectFrom } from "../support/docs.ts";
import { needs } from "../support/services.ts";

const node: [string, string] = [process.execPath, "--conditions=@reins/source"];

describe("the support agent", () => {
  const example = join(repository, "examples/support-refunds");
  const { scripts } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
  const demo = scripts.demo.split("&& node ").at(-1).split(" ");

  test("is what npm start shows: with no key and no terminal it labels its stand-ins, and leaves no file", async () => {
    const temporary = project();
    const before = readdirSync(example);
    const { code, stdout, stderr } = await reins(demo, {
      command: [process.execPath],
      cwd: repository,
      env: { TMPDIR: temporary },
    });
    expect([code, stderr]).toEqual([0, ""]);
    expect(stdout).toMatch(/model is scripted.*a stand-in for a person/s);
    expect(stdout).toContain("Refunds in the database: 1041 $42.90, 1042 $18.50\n");
    expect(stdout).toMatch(/before the wait: 9\s+Reads repeated after it: 0/);
    expect([readdirSync(temporary), readdirSync(example)]).toEqual([[], before]);
  });

  test.runIf(needs("python3", spawnSync("python3", ["-c", "import pty"]).status === 0))(
    "asks at a terminal",
    async () => {
      const inPty = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
      const { child, waitFor, result } = start(demo, {
        command: ["python3", "-c", inPty, process.execPath],
        cwd: repository,
      });
      for (const [asked, answer] of ["n", "", "y"].entries()) {
        await waitFor(({ stdout }) => stdout.split(/Would refund[^?]*Approve\?/).length > asked + 1);
        child.stdin.write(`${answer}\r`);
      }
      expect(await result).toMatchObject({ code: 0, stdout: expect.stringContaining("database: 1044 $640.00\r") });
    },
  );

  test("from the command line, it writes only the approved refund to its database", async () => {
    const cwd = project({ "package.json": { type: "module" } });
    cpSync(example, cwd, { recursive: true, filter: (path) => !path.endsWith(".reins") });
    symlinkSync(join(repository, "examples/node_modules"), join(cwd, "node_modules"));
    const run = (...args) => reins(args, { cwd });
    expect((await run("run", "agent.yaml", "--dry-run")).stderr).toContain("3 changes");
    expect(await run("run", "agent.yaml")).toMatchObject({ code: 3, stderr: expect.stringContaining("scripted") });
    const [first, ...others] = JSON.parse((await run("approvals", "--json")).stdout);
    await run("deny", ...others.map(({ id }) => id));
    expect(await run("approve", first.id, "--resume")).toMatchObject({ code: 0 });
    using database = new DatabaseSync(join(cwd, ".reins/shop.db"));
    expect(database.prepare("SELECT orderId, cents FROM refunds").all()).toEqual([first.input]);
  });
});

test("the code-mode page's agent does what the page says", async () => {
  const page = "docs/code-mode.md";
  const cwd = projectFrom("docs/actions.md", page);
  const run = (...args) => reins(args, { cwd });
  const report = codeBlocks(page).find(({ language }) => language === "text").code;
  expect((await run("run", "agent.yaml", "--dry-run")).stderr).toContain(report);

  const results = [];
  let ids = [];
  for (const line of codeBlocks(page)
    .find(({ language }) => language === "sh")
    .code.trim()
    .split("\n")) {
    const words = line
      .replace(/#.*/, "")
      .replace("<id>", () => ids.shift())
      .match(/"[^"]*"|\S+/g);
    results.push(await run(...words.slice(1).map((word) => word.replaceAll('"', ""))));
    if (results.length === 1) ids = [...results[0].stderr.matchAll(/reins approve (\S+)/g)].map(([, id]) => id);
  }
  expect(results.map(({ code }) => code)).toEqual([3, 0, 0, 0]);
  expect(JSON.parse(results[3].stdout)).toEqual([{ refunded: "A1" }, { kept: "B2", code: "DENIED" }]);

  const { args } = JSON.parse(readFileSync(join(cwd, "mcp.json"), "utf8")).mcpServers.shop;
  expect(await run(...args)).toMatchObject({ code: 0, stderr: expect.stringContaining("over MCP as run desk") });
});

test.each(["agent.ts", "app.ts"])("the embedding page's %s prints what its comments say", async (name) => {
  const cwd = projectFrom("docs/embedding.md");
  const promised = [...readFileSync(join(cwd, name), "utf8").matchAll(/console\.log.*; \/\/ (.*)/g)];
  const { code, stdout, stderr } = await reins([name], { command: node, cwd });
  expect([code, stderr, stdout]).toEqual([0, "", promised.map(([, line]) => `${line}\n`).join("")]);
});
