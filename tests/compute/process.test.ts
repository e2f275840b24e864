import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { processCompute } from "@reins/compute-process";
import { createHost, openHost } from "@reins/host";
import { describe, expect, onTestFinished, test } from "vitest";
import { command, project, reins, repository, start } from "../support/cli.ts";
import { configured, conform, gate, manifestOf } from "./support.ts";

const workerCommand = [...command, "worker", "--stdio"];

describe("inline", () => {
  conform({ streams: true, isolated: false, open: (config) => createHost({ ...config, store: "memory:" }) });
});

describe("in a child process", () => {
  conform({
    streams: true,
    isolated: true,
    open: (config) => openHost({ cwd: configured({ ...config, compute: "process" }), workerCommand }),
  });
});

async function hostWith(compute, files = {}) {
  const cwd = project(files);
  const host = await createHost({
    store: `sqlite:${cwd}/.reins/reins.db`,
    compute: processCompute({ cwd, ...compute }),
  });
  onTestFinished(() => host.close());
  return { host, cwd };
}

test("a client with all its workers refuses a run, but not a detached one, until one has ended", async () => {
  const cwd = project();
  const host = await createHost({
    store: `sqlite:${cwd}/.reins/reins.db`,
    compute: processCompute({ cwd, command: ["sh", "-c", "while [ ! -e end ]; do sleep 0.05; done"], restarts: 0 }),
    limits: { maxActiveRuns: 1 },
  });
  onTestFinished(() => host.close());
  const first = await host.run(manifestOf(gate));
  await expect(host.run(manifestOf(gate))).rejects.toMatchObject({ code: "HOST_BUSY" });
  const detached = host.run(manifestOf(gate), { detach: true }).catch((error) => error.code);

  writeFileSync(join(cwd, "end"), "");
  expect(await detached).toBe("WORKER_FAILED");
  await first.result();
  await (await host.run(manifestOf(gate))).result();
});

describe("a worker that will not work", () => {
  test("is started a bounded number of times, and then the run fails and says why", async () => {
    const { host, cwd } = await hostWith({ command: ["sh", "-c", "echo >> starts; exit 7"], restarts: 2 });
    const result = await (await host.run(manifestOf(gate))).result();
    expect(result).toMatchObject({
      status: "failed",
      error: { code: "WORKER_FAILED", message: "The worker ended with exit code 7. 3 workers were tried." },
    });
    expect(readFileSync(join(cwd, "starts"), "utf8")).toHaveLength(3);
  });

  test("blames a missing folder on compute.cwd, and starts once the folder is there", async () => {
    const cwd = join(project(), "later");
    const { host } = await hostWith({ command: ["sh", "-c", "exit 7"], cwd, restarts: 0 });
    await expect(host.run(manifestOf(gate))).rejects.toMatchObject({ hint: "Create it, or correct `compute.cwd`." });
    mkdirSync(cwd);
    const { error } = await (await host.run(manifestOf(gate))).result();
    expect(error.message).toBe("The worker ended with exit code 7.");
  });

  test("is said to be of another version if its messages cannot be read", async () => {
    const script = `process.stdin.once("data", (job) => console.log("@" + JSON.parse(job).token + '.{"type":"recorded"}'))`;
    const { host } = await hostWith({ command: [process.execPath, "--eval", script] });
    const { error } = await (await host.run(manifestOf(gate))).result();
    expect(error.hint).toBe("Run the same version of Reins in the client and the worker.");
  });

  test("is killed if it stays silent", async () => {
    const { host } = await hostWith({ command: ["sleep", "600"], silence: "200ms" });
    const { error } = await (await host.run(manifestOf(gate))).result();
    expect(error.message).toBe("The worker said nothing for 0.2 s.");
  });

  test("leaves no run if it does not exist, or if a detached run never reached it", async () => {
    const missing = await hostWith({ command: ["./no-such-worker"] });
    await expect(missing.host.run(manifestOf(gate))).rejects.toThrow(/could not be started.*ENOENT/);
    const failing = await hostWith({ command: ["false"], restarts: 0 });
    await expect(failing.host.run(manifestOf(gate), { detach: true })).rejects.toThrow("exit code 1");
    expect([await missing.host.runs(), await failing.host.runs()]).toEqual([[], []]);
  });

  test.each([
    ["a mistake in its configuration", { stor: "x" }, /stor/],
    ["another store", { store: "sqlite:other.db" }, /worker's store has no run/],
  ])("reports %s at the first try", async (_, config, message) => {
    const main = [process.execPath, "--conditions=@reins/source", join(repository, "packages/worker/src/main.ts")];
    const { host } = await hostWith({ command: main }, { "reins.config.yaml": config });
    const { error } = await (await host.run(manifestOf(gate))).result();
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch("were tried");
  });

  test("fails a run before its first step if it lacks what the run needs", async () => {
    const { host } = await hostWith({ command: workerCommand });
    const run = await host.run(manifestOf(gate, { id: "x", type: "tool", tool: "orders.refund" }));
    expect((await run.result()).error.message).toMatch('The host has no tool "orders.refund"');
  });
});

test.each([
  [{ compute: "process" }, /exists only in this program's code/],
  [{ compute: { type: "process", command: ["true"] } }, /cannot open the store \(in memory\)/],
  [{ compute: { type: "process", comand: ["true"] } }, /compute.comand.*command/],
  [{ compute: { type: "temporal", taskQueue: 7 } }, /compute.taskQueue/],
  [{ compute: { type: "inline", restarts: 1 } }, /takes no options/],
  [{ compute: "modal" }, /compute.image/],
])("%j is refused before a run exists", async (config, message) => {
  const started = createHost({ store: "memory:", ...config }).then((host) => host.run(manifestOf(gate)));
  await expect(started).rejects.toMatchObject({ code: "INVALID_INPUT", message: expect.stringMatching(message) });
});

describe("the command", () => {
  const waiting = {
    "reins.config.yaml": { actions: "actions.mjs" },
    "agent.json": manifestOf({ id: "wait", type: "tool", tool: "file.wait", input: {} }),
    "actions.mjs": `import { existsSync } from "node:fs";
      import { setTimeout as sleep } from "node:timers/promises";
      export default [{ name: "file.wait", description: "Waits.", realm: "test", kind: "read", input: { type: "object" },
        async run(_, { signal }) {
          while (!existsSync("go") && existsSync("agent.json")) await sleep(20, undefined, { signal });
          console.log("to nobody");
          return "went";
        } }];`,
  };

  test("run --detach prints the id and returns, and the run goes on", async () => {
    const cwd = project(waiting);
    const { code, stdout } = await reins(["run", "agent.json", "--detach", "--run-id", "away"], { cwd });
    expect([code, stdout]).toEqual([0, "away\n"]);
    writeFileSync(join(cwd, "go"), "");
    const { events } = await reins(["events", "away", "--follow", "--json"], { cwd });
    expect(events.at(-1)).toMatchObject({ type: "run.completed", output: "went" });
  });

  test("Ctrl-C interrupts the child's run, and resume goes on with it", async () => {
    const cwd = project(waiting);
    const running = start(["run", "agent.json", "--compute", "process", "--run-id", "r", "--json"], { cwd });
    await running.waitForEvent("authority.decided");
    running.child.kill("SIGINT");
    const { code, events } = await running.result;
    expect([code, events.at(-1).reason]).toEqual([130, "interrupted"]);
    writeFileSync(join(cwd, "go"), "");
    expect(await reins(["resume", "r", "--compute", "process"], { cwd })).toMatchObject({ code: 0, stdout: "went\n" });
  });

  test("--policy reaches the child", async () => {
    const runtime = { filesystem: "workspace-write", approval: "full-auto", network_access: false, tools: ["write"] };
    const cwd = project({
      "agent.json": manifestOf({ id: "w", type: "tool", tool: "write", input: { path: "out.txt", content: "x" } }),
      "auto.json": {
        version: 1,
        model: { class: "fast", reasoning: "low" },
        runtime,
        safety: { protected_paths: [], dangerous_shell_commands: { ask: [] } },
      },
    });
    expect((await reins(["run", "agent.json", "--compute", "process", "--policy", "auto.json"], { cwd })).code).toBe(0);
    expect(existsSync(join(cwd, "out.txt"))).toBe(true);
  });

  test("a program that opens a configuration file needs only @reins/worker", async () => {
    const cwd = project({
      "reins.config.yaml": { compute: "process" },
      "app.mjs": `import { openHost } from "@reins/host";
        const host = await openHost();
        console.log((await (await host.run(${JSON.stringify(manifestOf(gate))})).result()).reason);
        await host.close();`,
    });
    symlinkSync(join(repository, "tests/node_modules"), join(cwd, "node_modules"));
    const { stdout, stderr } = await reins([], {
      cwd,
      command: [process.execPath, "--conditions=@reins/source", "app.mjs"],
    });
    expect(stdout, stderr).toBe("approval\n");
  });

  test("worker says what it needs when there is no queue", async () => {
    const { code, stderr } = await reins(["worker"], { cwd: project() });
    expect([code, stderr]).toEqual([2, expect.stringContaining("compute: temporal")]);
  });
});
