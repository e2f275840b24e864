import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { command, ofType, project, start } from "../support/cli.ts";
import { needs } from "../support/services.ts";
import { gate, manifest, prompt, setUp, stallsOnce } from "./fixtures.ts";

const inPty = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

/** Runs `reins` at a real terminal. Its screen is `stdout`, and its keyboard is `stdin`. */
function atTerminal(cwd: string, ...args: string[]) {
  const started = start(args, { cwd, env: { TERM: "xterm" }, command: ["python3", "-c", inPty, ...command] });
  async function type(keys: string, after: string, times = 1) {
    await started.waitFor(({ stdout }) => stdout.split(after).length > times);
    started.child.stdin.write(keys);
  }
  return { ...started, type };
}

describe.runIf(needs("python3", spawnSync("python3", ["-c", "import pty"]).status === 0))("at a terminal", () => {
  test("approvals are asked in place with their preview, and only a yes or a no counts", async () => {
    const write = { id: "save", type: "tool", tool: "write", input: { path: "out.txt", content: "\x1b[2Khidden\n" } };
    const { cwd, run } = await setUp({ "a.yaml": manifest(write, gate("ship")) });
    const terminal = atTerminal(cwd, "run", "a.yaml", "--run-id", "r1");
    await terminal.type("\n", "Approve?");
    await terminal.type("y\n", "Approve?", 2);
    await terminal.type("no not today\n", "Approve?", 3);
    const { code, stdout } = await terminal.result;

    expect(code).toBe(1);
    expect(stdout).toContain("│ +\\u001b[2Khidden");
    expect(existsSync(join(cwd, "out.txt"))).toBe(true);
    const answers = ofType((await run("events", "r1", "--json")).events, "approval.resolved");
    expect(answers).toMatchObject([{ approved: true }, { approved: false, note: "not today" }]);
  });

  test.for(["inline", "process"])('two answers of "always" spare the next task its questions (%s)', async (compute) => {
    vi.stubEnv("XDG_STATE_HOME", project());
    onTestFinished(() => void vi.unstubAllEnvs());
    const write = (id) => ({ id, type: "tool", tool: "write", input: { path: `${id}.txt`, content: id } });
    const shell = (id, command) => ({ id, type: "tool", tool: "shell", input: { command } });
    const { cwd, run, json } = await setUp(
      {
        "a.yaml": manifest(write("a"), write("b"), gate("test"), shell("first", "echo ok 1")),
        "b.yaml": manifest(write("c"), shell("second", "echo ok 2")),
      },
      ["done"],
      { compute },
    );
    const terminal = atTerminal(cwd, "run", "a.yaml");
    await terminal.type("a bad idea\n", "Approve?");
    await terminal.type("a\n", "Approve?", 2);
    await terminal.type("y\n", "Approve? [y]es, [n]o");
    await terminal.type("p ech\n", "Approve?", 4);
    await terminal.type("p echo ok\n", "Approve?", 5);
    const { code, stdout } = await terminal.result;

    expect(code).toBe(0);
    expect(stdout.split("Approve?")).toHaveLength(6);
    expect(stdout).toContain("Granted from now on: writing and editing the workspace's files.");
    expect(stdout).toContain('"echo ok 1" does not start with the words "ech".');
    expect(await json("grants")).toMatchObject([{ scope: { type: "files" } }, { scope: { words: ["echo", "ok"] } }]);
    expect((await run("run", "b.yaml")).code).toBe(0);
  });

  test.for([
    ["later", "l\n", 3],
    ["Ctrl-D", "\x04", 3],
    ["Ctrl-C", "\x03", 130],
  ] as const)("%s at the prompt leaves the approval pending", async ([, keys, code]) => {
    const { cwd, json } = await setUp({ "a.yaml": manifest(gate("ship")) });
    const terminal = atTerminal(cwd, "run", "a.yaml", "--run-id", "r1");
    await terminal.type(keys, "Approve?");
    expect(await terminal.result).toMatchObject({ code, stdout: expect.stringContaining("reins resume r1") });
    expect(await json("approvals")).toHaveLength(1);
  });

  test("an answer from another process withdraws the prompt", async () => {
    const { cwd, json, run } = await setUp({ "a.yaml": manifest(gate("ship"), prompt("after")) });
    const terminal = atTerminal(cwd, "run", "a.yaml");
    await terminal.type("", "Approve?");
    const [{ id }] = await json("approvals");
    expect((await run("approve", id, "--resume")).code).toBe(0);
    expect((await terminal.result).code).toBe(0);
  });

  test("Ctrl-C during a model call leaves a run that resumes", async () => {
    const { script, reached } = stallsOnce();
    const { cwd, run } = await setUp({ "a.yaml": manifest(prompt("a")) }, script);
    const terminal = atTerminal(cwd, "run", "a.yaml", "--run-id", "r1");
    await reached;
    await terminal.type("\x03", "0 tokens");
    expect(await terminal.result).toMatchObject({ code: 130, stdout: expect.stringContaining("reins resume r1") });
    expect(await run("resume", "r1")).toMatchObject({ code: 0, stdout: "done\n" });
  });

  test("concurrent steps stream whole lines under their own names, with no escape sequence live", async () => {
    const steps = ["left", "right"].map((id) => prompt(id, id, { outputVariable: id }));
    const { cwd } = await setUp(
      { "a.yaml": manifest(...steps) },
      ({ prompt }) => `first line of ${prompt}\n\x1b]0;title\x07\x9b2J\r${prompt} ends`,
    );
    const { code, stdout } = await atTerminal(cwd, "run", "a.yaml").result;

    expect(code).toBe(0);
    for (const live of ["\x1b]", "\x07", "\x9b"]) expect(stdout).not.toContain(live);
    const screen = stripVTControlCharacters(stdout);
    for (const id of ["left", "right"]) {
      expect(screen).toContain(`${id} │ first line of ${id}\r\n`);
      expect(screen).toContain(`${id} │ \\u001b]0;title\\u0007\\u009b2J\\u000d${id} ends\r\n`);
    }
  });
});
