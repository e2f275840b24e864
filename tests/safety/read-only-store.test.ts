// A store on a read-only disk, such as a mounted backup, can be read.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gate, manifest } from "../cli/fixtures.ts";
import { command, project, reins, start } from "../support/cli.ts";
import { echo, testHost } from "../support/host.ts";
import { needs } from "../support/services.ts";

const readOnly = (folder) => [
  "bwrap",
  "--dev-bind",
  "/",
  "/",
  "--die-with-parent",
  "--ro-bind",
  folder,
  folder,
  ...command,
];
const canMount = spawnSync("bwrap", ["--dev-bind", "/", "/", "true"]).status === 0;

describe.runIf(needs("bubblewrap", canMount))("on a read-only disk", () => {
  test.each([
    ["SQLite, closed", "sqlite:", { isOpen: false }],
    ["SQLite, with its log", "sqlite:", { isOpen: true }],
    ["SQLite, with its log but no index of it", "sqlite:", { isOpen: true, without: "store-shm" }],
    ["files", "file:", { isOpen: false }],
  ])("%s: runs are listed, shown and exported, and a write says why not", async (_what, kind, { isOpen, without }) => {
    const original = project();
    const { host, run } = await testHost(echo, { store: kind + join(original, "store") });
    const { approvals } = await run(manifest(gate("ship")), { runId: "r1" });
    if (!isOpen) await host.close();
    const disk = join(project(), "back up #1?");
    // Another process copies it, since closing a file drops this process's locks on it.
    spawnSync("cp", ["-R", original, disk]);
    expect(existsSync(join(disk, "store-wal"))).toBe(isOpen);
    if (without) rmSync(join(disk, without));
    const cwd = project({ "reins.config.yaml": { store: kind + join(disk, "store") }, "a.yaml": manifest(gate("a")) });
    const cli = (...args) => reins(args, { cwd, command: readOnly(disk) });

    expect(await cli("runs")).toMatchObject({ code: 0, stdout: expect.stringMatching(/r1.*suspended/) });
    expect(await cli("show", "r1")).toMatchObject({ code: 0, stdout: expect.stringContaining("ship") });
    expect(await cli("export", "r1")).toMatchObject({ code: 0, stdout: expect.stringContaining("run.suspended") });
    for (const write of [
      ["approve", approvals[0].id],
      ["run", "a.yaml"],
    ]) {
      expect(await cli(...write)).toMatchObject({ code: 1, stderr: expect.stringContaining("it is read-only") });
    }
  });

  test("a copy whose files kept their read-only mode is written once they are writable, as the hint says", async () => {
    const cwd = project({ "reins.config.yaml": { store: "sqlite:copy/store" }, "a.yaml": manifest(gate("a")) });
    await reins(["run", "a.yaml", "--run-id", "r1"], { cwd });
    spawnSync("chmod", ["a-w", "copy/store"], { cwd });
    // Root may write any file, unless it drops its capabilities.
    const asUser = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--cap-drop", "ALL", ...command];
    const cancel = () => reins(["cancel", "r1"], { cwd, command: asUser });

    expect((await cancel()).stderr).toContain("make its folder and the files in it writable");
    spawnSync("chmod", ["-R", "u+w", "copy"], { cwd });
    expect(await cancel()).toMatchObject({ code: 0 });
  });

  test("a reader that stays open sees what the store's owner writes later through another mount", async () => {
    const disk = project();
    const cwd = project({ "reins.config.yaml": { store: `sqlite:${disk}/store` }, "a.yaml": manifest(gate("a")) });
    await reins(["run", "a.yaml", "--run-id", "r1"], { cwd });
    expect(existsSync(join(disk, "store-shm"))).toBe(false);
    const env = { REINS_TOKEN: "a-token-that-is-long-enough" };
    const server = start(["serve", "--port", "0"], { cwd, env, command: readOnly(disk) });
    let origin = "";
    await server.waitFor(({ stdout, stderr }) => (origin = /http:\/\/[\d.]+:\d+/.exec(stdout + stderr)?.[0] ?? ""));
    const headers = { authorization: `Bearer ${env.REINS_TOKEN}` };
    const listed = async () => (await fetch(`${origin}/api/runs`, { headers })).text();
    expect(await listed()).toContain("suspended");

    await reins(["cancel", "r1"], { cwd });

    expect(await listed()).toContain("cancelled");
  });
});
