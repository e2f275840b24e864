import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Options, project, reins, repository, start } from "../support/cli.ts";
import { manifest, prompt, setUp, stallsOnce } from "./fixtures.ts";

const launcher = join(repository, "bin/reins.js");

test("a checkout that is not built says how to build it", async () => {
  const cwd = project({ "bin/reins.js": readFileSync(launcher), "package.json": { type: "module" } });
  const result = await reins(["--help"], { cwd, command: [process.execPath, "bin/reins.js"] });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('Run "npm run build"') });
});

describe.skipIf(process.env.REINS_FROM_SOURCE === "1")("on a Node that reports version 20", () => {
  // The inner process inherits the flag, but stands for the newer Node that the launcher brings.
  const pretend =
    'data:text/javascript,if(!process.env.REINS_LAUNCHER_FD)Object.defineProperty(process.versions,"node",{value:"20.0.0"})';
  const command: Options["command"] = [process.execPath, "--import", pretend, launcher];

  test("the exit code is passed on", async () => {
    expect((await reins(["no-such-command"], { command })).code).toBe(2);
  });

  test.for([
    ["SIGTERM", { code: 130 }, { status: "suspended" }],
    ["SIGKILL", { signal: "SIGKILL" }, { status: "running" }],
  ] as const)("%s to the launcher ends the run's own process", async ([signal, ending, state]) => {
    const { script, reached } = stallsOnce();
    const { cwd, json } = await setUp({ "a.yaml": manifest(prompt("a")) }, script);
    const started = start(["run", "a.yaml", "--run-id", "r1"], { cwd, command });
    await reached;
    started.child.kill(signal);
    // The result waits for every holder of the output pipes, so for the inner process too.
    expect(await started.result).toMatchObject(ending);
    expect(await json("show", "r1")).toMatchObject(state);
  });
});
