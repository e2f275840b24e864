// What is under way when the host stops is not lost.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gate, manifest, policy, prompt, setUp } from "../cli/fixtures.ts";
import { command, project, reins } from "../support/cli.ts";
import { echo, testHost } from "../support/host.ts";
import { needs } from "../support/services.ts";

test("the command waits for an async onEvent before it exits", async () => {
  const config = `
    import { writeFile } from "node:fs/promises";
    import { setTimeout as sleep } from "node:timers/promises";
    export default {
      async onEvent({ type }) {
        if (type !== "run.suspended") return;
        await sleep(500);
        await writeFile("notified", type);
      },
    };`;
  const cwd = project({ "reins.config.ts": config, "a.yaml": manifest(gate("ship")) });

  expect((await reins(["run", "a.yaml"], { cwd })).code).toBe(3);
  expect(readFileSync(join(cwd, "notified"), "utf8")).toBe("run.suspended");
});

test("closing gives up on an onEvent that never ends, and says so", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const onEvent = ({ type }) => type === "run.completed" && new Promise(() => {});
  const { host, run } = await testHost(echo, { onEvent });
  await run(manifest(prompt("a")));

  await host.close();

  expect(warn).toHaveBeenCalledWith(expect.stringContaining("1 call of onEvent had not finished"));
});

/** Closes the terminal once the file `begun` exists, and lets the command go on only after a second SIGHUP. */
const closingTerminal = `
import os, pty, select, signal, sys, time
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
while not os.path.exists("begun"):
    if select.select([terminal], [], [], 0.02)[0]: sys.stdout.buffer.write(os.read(terminal, 65536))
os.close(terminal)
time.sleep(0.7)
os.kill(pid, signal.SIGHUP)
open("closed", "w").close()
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`;

test.runIf(needs("python3", spawnSync("python3", ["-c", "import pty"]).status === 0))(
  "a write that is under way when the terminal closes is finished and recorded",
  async () => {
    const input = { command: "touch begun; until [ -e closed ]; do sleep 0.05; done; echo once >> log" };
    const files = {
      "a.yaml": manifest({ id: "write", type: "tool", tool: "shell", input }, prompt("after")),
      "p.yaml": policy({ approval: "full-auto" }),
    };
    const { cwd, run } = await setUp(files, ["done"], { sandbox: "none" });
    const inTerminal = ["python3", "-c", closingTerminal, ...command];

    const closed = await reins(["run", "a.yaml", "--run-id", "r1", "--policy", "p.yaml"], { cwd, command: inTerminal });

    expect(closed).toMatchObject({ code: 130, stderr: "" });
    expect((await run("resume", "r1", "--policy", "p.yaml")).code).toBe(0);
    expect(readFileSync(join(cwd, "log"), "utf8")).toBe("once\n");
  },
);
