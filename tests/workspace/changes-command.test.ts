// `changes`, `diff`, `undo` and `apply`, typed as a user would.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { command, project, reins, start } from "../support/cli.ts";
import { fullAuto, manifest } from "../support/host.ts";
import { needs } from "../support/services.ts";
import { exactFiles, numberedLines } from "./exact-files.ts";
import { projectHost } from "./project-host.ts";
import {
  cloneOf,
  git,
  hasSandbox,
  read,
  repositoryWith,
  shell,
  temporaryStateFolder,
  tool,
  write,
} from "./repository.ts";

beforeEach(() => void temporaryStateFolder());

const config = { policy: fullAuto };
const inPty = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
const hasPty = needs("python3", spawnSync("python3", ["-c", "import pty"]).status === 0);

const commandIn =
  (cwd) =>
  (...args) =>
    reins(args, { cwd });

function replaceIn(cwd, path, old, text) {
  writeFileSync(join(cwd, path), read(cwd, path).replace(old, text));
}

/** Runs `reins`, which gets `kill -9` once it has put this many files in place. */
function killedAfterMoving(count, cwd, ...args) {
  const preload = `
    import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const { renameSync } = fs;
    let moved = 0;
    fs.renameSync = (from, to) => {
      renameSync(from, to);
      if (String(from).endsWith(".new") && ++moved === ${count}) process.kill(process.pid, "SIGKILL");
    };
    syncBuiltinESMExports();`;
  const [node, ...rest] = command;
  return reins(args, { cwd, command: [node, "--import", join(project({ "kill.mjs": preload }), "kill.mjs"), ...rest] });
}

describe.runIf(hasSandbox)("the command", () => {
  test("shows and undoes every kind of change in a sub-folder, and keeps the user's later edits", async () => {
    const steps = [
      write("new", "new.txt", "new\n"),
      tool("edit", "edit", { path: "long.txt", old: "line 2\n", new: "second\n" }),
      shell(
        "command",
        String.raw`printf '\0\377\1' > image.bin; printf 'caf\351\n' > latin1.txt; chmod +x script.sh; ` +
          "ln -s long.txt link; mv old.txt renamed.txt; rm -r gone",
      ),
    ];
    const top = repositoryWith({
      "app/reins.config.yaml": config,
      "app/agent.yaml": manifest(steps),
      "app/long.txt": numberedLines(),
      "app/script.sh": "true\n",
      "app/old.txt": "moves\n",
      "app/gone/file.txt": "goes\n",
      "app/image.bin": Buffer.of(0, 1, 2),
    });
    const cwd = join(top, "app");
    const run = commandIn(cwd);
    const before = exactFiles(top);

    const ran = await run("run", "agent.yaml", "--run-id", "one");
    expect(ran.stderr).toContain(
      "Changed 9 files. See them with `reins diff one`, or take them back with `reins undo one`.",
    );
    const after = exactFiles(top);

    const clone = cloneOf(top);
    const patch = execFileSync(command[0], [...command.slice(1), "diff", "last"], { cwd });
    execFileSync("git", ["apply"], { cwd: join(clone, "app"), input: patch });
    expect(exactFiles(clone)).toEqual(after);

    const [json, stat, ofCall, listed] = await Promise.all([
      reins(["diff", "one", "--json", "--config", "app/reins.config.yaml"], { cwd: top }),
      run("diff", "one", "--stat"),
      run("diff", "one", "--call", "edit"),
      run("changes", "one"),
    ]);
    expect(Buffer.from(JSON.parse(json.stdout).patchBase64, "base64")).toEqual(patch);
    expect(stat.stdout).toMatch(
      /image\.bin +binary\n.*old\.txt => renamed\.txt +\+0 -0\n.*8 files changed, \+4 -2\n$/s,
    );
    expect(ofCall.stdout.match(/^diff .*/gm)).toEqual(["diff --git a/app/long.txt b/app/long.txt"]);
    expect(listed.stdout).toMatch(/^Workspace: 9 files changed\n {2}new\/call \(write\)\n {4}added +new\.txt\n/);

    replaceIn(cwd, "long.txt", "second", "mine");
    const edited = exactFiles(top);
    const refused = await run("undo", "one");
    expect(refused).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/long\.txt.*No file was changed/s),
    });
    expect(exactFiles(top)).toEqual(edited);

    replaceIn(cwd, "long.txt", "mine", "second");
    replaceIn(cwd, "long.txt", "line 19", "mine");
    const mine = (files) => ({ ...files, "app/long.txt": files["app/long.txt"].replace("line 19", "mine") });
    const both = await Promise.all([run("undo", "one", "--json"), run("undo", "one", "--json")]);
    const [idle, done] = both.sort((one, other) => one.stdout.length - other.stdout.length);
    expect(idle).toMatchObject({ code: 0, stdout: expect.stringContaining('"files":[]') });
    expect(JSON.parse(done.stdout).files).toHaveLength(9);
    expect(done.stderr).toMatch(/may be someone else's:\n.*image\.bin/s);
    expect(done.stderr).not.toContain("new.txt");
    expect(exactFiles(top)).toEqual(mine(before));

    expect(await run("undo", "one", "--redo")).toMatchObject({ code: 0 });
    expect(exactFiles(top)).toEqual(mine(after));
  });

  test("applies a worktree once, also after a kill in the middle, and undo takes that back", async () => {
    const steps = [shell("make", "for name in a b c d; do echo $name > $name.txt; done; sed -i 1d long.txt")];
    const cwd = repositoryWith({ "agent.yaml": manifest(steps), "long.txt": numberedLines(), ".gitignore": ".reins" });
    const run = commandIn(cwd);

    const ran = await run("run", "agent.yaml", "--worktree", "--run-id", "one");
    expect(ran.stderr).toContain("Changed 5 files in 1 worktree. See them with `reins diff one`, or bring them in");
    expect(git(cwd, "status", "--short")).toBe("");
    replaceIn(cwd, "long.txt", "line 19", "mine");
    const before = exactFiles(cwd);

    expect(await killedAfterMoving(2, cwd, "apply", "one")).toMatchObject({ signal: "SIGKILL" });
    expect(git(cwd, "status", "--short")).toBe(" M long.txt\n?? a.txt\n?? b.txt\n");
    expect((await run("changes", "one")).stdout).toContain("(shell, interrupted)");

    expect((await run("apply", "one")).stdout).toMatch(/^Applied run one to 3 files:.*reins undo one\n$/s);
    expect(read(cwd, "long.txt")).toBe(numberedLines().replace("line 1\n", "").replace("line 19", "mine"));
    expect(readdirSync(cwd).filter((name) => name.startsWith(".reins-"))).toEqual([]);

    replaceIn(cwd, "a.txt", "a", "edited");
    expect(await run("apply", "one")).toMatchObject({ code: 0, stdout: expect.stringContaining("nothing to apply") });
    replaceIn(cwd, "a.txt", "edited", "a");

    expect(await killedAfterMoving(1, cwd, "undo", "one")).toMatchObject({ signal: "SIGKILL" });
    expect(await run("undo", "one")).toMatchObject({ code: 0 });
    expect(exactFiles(cwd)).toEqual(before);

    expect((await run("apply", "one", "--branch", "fix")).stdout).toMatch(/this branch:\n {2}fix +[0-9a-f]{10}\n$/);
    expect(git(cwd, "diff", "--name-only", "main", "fix")).toBe("a.txt\nb.txt\nc.txt\nd.txt\nlong.txt\n");
    expect(exactFiles(cwd)).toEqual(before);
  });

  test("refuses to undo a live run, and undoes the command that a kill cut short", async () => {
    const steps = [write("first", "a.txt", "first"), shell("wild", "rm kept.txt; echo wild > b.txt; sleep 60")];
    const cwd = repositoryWith({ "reins.config.yaml": config, "agent.yaml": manifest(steps), "kept.txt": "kept" });
    const before = exactFiles(cwd);
    const running = start(["run", "agent.yaml", "--run-id", "one"], { cwd });
    await expect.poll(() => existsSync(join(cwd, "b.txt")) && read(cwd, "b.txt"), { timeout: 20_000 }).toBe("wild\n");

    const { host } = await projectHost(cwd, null);
    await expect(host.undo("one")).rejects.toMatchObject({ code: "RUN_BUSY" });
    expect((await host.diff("one")).files).toMatchObject([{ path: "a.txt" }]);
    running.child.kill("SIGKILL");
    await running.result;

    expect(await host.undo("one")).toMatchObject({ uncertain: ["kept.txt", "b.txt"] });
    expect(exactFiles(cwd)).toEqual(before);
    expect((await host.diff("one")).files.map(({ path }) => path)).toEqual(["a.txt", "b.txt", "kept.txt"]);
  });

  test.runIf(hasPty)("at a terminal, escapes a patch and asks before it undoes what a command changed", async () => {
    const cwd = repositoryWith({ "a.txt": "a" });
    const { run } = await projectHost(cwd);
    await run([shell("command", String.raw`printf '\033[2Jhidden\n' > b.txt`)]);
    const atTerminal = (...args) => start(args, { cwd, command: ["python3", "-c", inPty, ...command] });
    async function answer(keys) {
      const terminal = atTerminal("undo", "run");
      await terminal.waitFor(({ stdout }) => /b\.txt.*\[y\/N\]/s.test(stdout));
      terminal.child.stdin.write(keys);
      return [(await terminal.result).code, existsSync(join(cwd, "b.txt"))];
    }

    expect((await atTerminal("diff", "run").result).stdout).toContain("+\\u001b[2Jhidden");
    expect(await answer("\n")).toEqual([1, true]);
    expect(await answer("y\n")).toEqual([0, false]);
  });
});
