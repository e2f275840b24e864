// docs/time.md, typed as it is shown, on the real clock and a SQLite store.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, reins } from "../support/cli.ts";
import { filesOf, projectFrom } from "../support/docs.ts";

test("the page's agent is signalled and shown from the command line", async () => {
  const cwd = project(filesOf("docs/time.md"));
  const cli = (...args) => reins(args, { cwd });
  const started = await cli("run", "order.yaml", "--run-id", "order-17");
  expect(started).toMatchObject({ code: 3, stderr: expect.stringContaining("reins signal order-17 payment --resume") });
  expect(await cli("signal", "order-17", "payment", "{cents}")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not JSON"),
  });
  const signalled = await cli("signal", "order-17", "payment", '{"cents": 500}', "--resume");
  expect(signalled).toMatchObject({ code: 3, stderr: expect.stringContaining("Waiting until") });
  const [runs, show, trace] = await Promise.all([cli("runs"), cli("show", "order-17"), cli("trace", "order-17")]);
  expect(runs.stdout).toMatch(/suspended \(timer, due \d{4}-/);
  expect(show.stdout).toMatch(/cool-off +until \d{4}-/);
  expect(trace.stdout).toContain('with {"cents":500}');
});

test("on process compute, `resume --all` takes up a timer and a signal in workers", async () => {
  const steps = [
    { id: "pause", type: "wait", for: "200ms" },
    { id: "paid", type: "wait", signal: "paid" },
  ];
  const cwd = project({ "agent.json": { schemaVersion: "1.0", steps } });
  writeFileSync(join(cwd, "reins.config.yaml"), "compute: process\nlimits: { maxSleepMs: 0 }\n");
  const cli = (...args) => reins(args, { cwd });
  expect((await cli("run", "agent.json", "--run-id", "r")).code).toBe(3);
  expect(JSON.parse((await cli("signal", "r", "paid", '"yes"', "--json")).stdout)).toMatchObject({ awaited: false });
  expect(await cli("resume", "--all")).toMatchObject({ code: 0, stdout: "yes\n" });
});

test("the page's test passes days in no time", () => {
  const cwd = projectFrom("docs/time.md");
  const printed = execFileSync(process.execPath, ["--conditions=@reins/source", "order.test.ts"], {
    cwd,
    encoding: "utf8",
  });
  expect(JSON.parse(printed)).toEqual({ approved: false, note: null, timedOut: true });
});
