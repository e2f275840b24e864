// Follows the manual's page on the workspace, and the guide to five fixes.
import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { deadEnd, harnesses, hasHarnesses } from "../runtimes/support.ts";
import { ofType, project, reins, repository, start } from "../support/cli.ts";
import { filesOf } from "../support/docs.ts";
import { follow } from "../support/follow.ts";
import { filesIn, git, hasSandbox, temporaryStateFolder } from "./repository.ts";

test.runIf(hasSandbox)("the page on the workspace prints what it shows", async () => {
  const page = "docs/workspace.md";
  expect(await follow(page, project(filesOf(page)))).toEqual([0, 0, 0, 0]);
});

test.runIf(hasSandbox && hasHarnesses)(
  "five tasks on two harnesses survive a kill in a command, and end as five right branches",
  { timeout: 240_000 },
  async () => {
    temporaryStateFolder();
    const cwd = project({ "package.json": { type: "module" } });
    // Whoever has followed the guide in this clone has its run in the example's store.
    const filter = (path) => basename(path) !== ".reins";
    cpSync(join(repository, "examples/five-fixes"), cwd, { recursive: true, filter });
    symlinkSync(join(repository, "tests/node_modules"), join(cwd, "node_modules"));
    execFileSync("./set-up.sh", { cwd, stdio: "pipe" });
    const work = join(cwd, "work");
    const before = filesIn(work);
    const PATH = dirname(harnesses.codex.command) + delimiter + process.env.PATH;
    const options = { cwd, env: { ...(await deadEnd()).env, PATH } };

    const first = start(["run", "agent.yaml", "--run-id", "fixes", "--json"], options);
    await first.waitForEvent("tool.started", ({ tool }) => tool === "shell");
    first.child.kill("SIGKILL");
    await first.result;
    const resumed = await reins(["resume", "fixes", "--json"], options);

    expect(resumed.code, resumed.stderr).toBe(0);
    const { events } = await reins(["events", "fixes", "--json"], options);
    expect(ofType(events, "approval.requested")).toEqual([]);
    expect(JSON.stringify(events)).toContain("Its worktree was put back as it was before");
    expect(await follow("docs/guides/five-fixes.md", cwd)).toEqual([0, 0, 0]);
    expect(filesIn(work)).toEqual(before);

    for (const [index, name] of ["slug", "total", "expiry", "pages", "cheapest"].entries()) {
      expect(git(work, "diff", "--name-only", "main", `fix-${index}`)).toBe(`src/${name}.js\n`);
      git(work, "checkout", "-q", `fix-${index}`);
      const tested = await reins(["--test", `test/${name}.js`], { command: [process.execPath], cwd: work });
      expect(tested.code, name).toBe(0);
    }
  },
);
