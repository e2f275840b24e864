import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { manifest, policy } from "../cli/fixtures.ts";
import { project, reins, start } from "../support/cli.ts";
import { needs } from "../support/services.ts";

const patiently = { timeout: 30_000, interval: 50 };
const command = "touch begun; until [ -e go ]; do sleep 0.05; done; ls";
const files = {
  "reins.config.yaml": { policy: policy({ approval: "full-auto" }) },
  "a.yaml": manifest({ id: "wait", type: "tool", tool: "shell", input: { command } }),
};
const hasBubblewrap = process.platform === "linux" && needs("bubblewrap", existsSync("/usr/bin/bwrap"));
const onLinux = test.runIf(hasBubblewrap);

onLinux("other commands work while one runs, and resume after its host's kill -9 leaves nothing behind", async () => {
  const cwd = project(files);
  const first = start(["run", "a.yaml", "--run-id", "r1"], { cwd });
  await vi.waitFor(() => expect(existsSync(join(cwd, "begun"))).toBe(true), patiently);
  expect(existsSync(join(cwd, "reins.config.ts"))).toBe(true);
  for (const args of [["list"], ["policy", "compile", "--target", "claude-code"]]) {
    expect(await reins(args, { cwd })).toMatchObject({ code: 0 });
  }
  first.child.kill("SIGKILL");
  await first.result;

  writeFileSync(join(cwd, "go"), "");
  expect(await reins(["resume", "r1", "--in-doubt", "retry"], { cwd })).toMatchObject({ code: 0 });
  // The dead host's keeper lets its sandbox end before it clears up, and a resume can be quicker than that.
  const kept = [".claude", ".reins", "a.yaml", "begun", "go", "reins.config.yaml"];
  await vi.waitFor(() => expect(readdirSync(cwd).sort()).toEqual(kept), patiently);
  expect(readdirSync(join(cwd, ".claude"))).toContain("settings.json");
});

onLinux("placeholders that a power cut left mislead neither init nor the host, which removes them", async () => {
  const cwd = project();
  for (const name of ["reins.config.ts", ".mcp.json"]) mkdirSync(join(cwd, name), { mode: 0o1755 });
  expect((await reins(["init"], { cwd })).stdout).toMatch(/created +reins.config.yaml/);
  expect(await reins(["policy", "check", "read", '{"path":"a"}'], { cwd })).toMatchObject({ code: 0 });
  expect(readdirSync(cwd).filter((name) => /config|mcp/.test(name))).toEqual(["reins.config.yaml"]);
});

test("a configuration under a name that is not looked for is not passed over in silence", async () => {
  const { code, stderr } = await reins(["runs"], { cwd: project({ "reins.config.json": {} }) });
  expect([code, stderr]).toEqual([2, expect.stringContaining("--config reins.config.json")]);
});

onLinux("under the starter policy git stages a tracked .env.example, and a closed file is explained", async () => {
  const staging = manifest({ id: "add", type: "tool", tool: "shell", input: { command: "git add -A" } });
  const cwd = project({ ".env.example": "KEY=", "add.yaml": staging });
  const outside = (script) => execFileSync("sh", ["-c", script], { cwd });
  const add = async () => JSON.parse((await reins(["run", "add.yaml"], { cwd })).stdout);
  outside("git init -q && git add -A");
  await reins(["init"], { cwd });
  expect(await add()).toEqual({ exitCode: 0, stdout: "", stderr: "" });
  outside("echo KEY=1 >.env.test && git add .env.test");
  expect(await add()).toMatchObject({ exitCode: 128, note: expect.stringContaining("protected file") });
});
