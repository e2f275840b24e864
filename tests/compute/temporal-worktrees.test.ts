import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { command, project, reins } from "../support/cli.ts";
import { fullAuto, manifest } from "../support/host.ts";
import { hasPostgres, needs, startPostgres } from "../support/services.ts";
import { hasTemporal, startTemporal, startWorker } from "../support/temporal.ts";
import { cloneOf, git, hasSandbox, read, repositoryWith, shell, write } from "../workspace/repository.ts";

const hasServices = needs("Postgres", hasPostgres) && needs("Temporal", hasTemporal) && hasSandbox;

test.runIf(hasServices)(
  "a worktree moves to a Temporal worker with another disk when its own is killed in a command",
  { timeout: 120_000 },
  async () => {
    const [postgres, temporal] = await Promise.all([startPostgres(), startTemporal()]);
    onTestFinished(() => Promise.all([postgres.stop(), temporal.stop()]));
    const compute = { type: "temporal", address: temporal.address, heartbeatTimeout: "3s" };
    const client = repositoryWith({
      "log.txt": "committed\n",
      ".gitignore": "node_modules\n",
      "reins.config.yaml": { store: postgres.url, compute, policy: fullAuto },
      "agent.yaml": manifest([
        write("new", "new.txt", "new\n"),
        shell("before", "echo before >> log.txt"),
        shell("cut", "echo once >> log.txt; while [ -e node_modules/hold ]; do sleep 0.05; done"),
      ]),
    });
    function workerIn(folder) {
      const state = project();
      const worker = startWorker(command, folder, { XDG_STATE_HOME: state });
      onTestFinished(worker.kill);
      return { ...worker, state };
    }
    const inClient = (...args) => reins(args, { cwd: client });
    const firstClone = cloneOf(client);
    mkdirSync(join(firstClone, "node_modules"));
    writeFileSync(join(firstClone, "node_modules/hold"), "");
    const first = workerIn(firstClone);

    const refused = await inClient("run", "agent.yaml");
    await inClient("run", "agent.yaml", "--worktree", "--detach", "--run-id", "moved");
    const hasStarted = async () =>
      (await inClient("events", "moved", "--json")).events.some(
        ({ type, stepId }) => type === "tool.started" && stepId === "cut",
      );
    await expect.poll(hasStarted, { timeout: 60_000, interval: 300 }).toBe(true);
    await first.kill();
    for (const folder of [firstClone, first.state]) rmSync(folder, { recursive: true });
    const secondClone = cloneOf(client);
    workerIn(secondClone);
    const followed = await inClient("events", "moved", "--follow", "--json");
    const applied = await inClient("apply", "moved");

    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Run it with --worktree") });
    expect(followed.events.at(-1).type).toBe("run.completed");
    expect(applied.code).toBe(0);
    expect(read(client, "log.txt") + read(client, "new.txt")).toBe("committed\nbefore\nonce\nnew\n");
    expect(git(secondClone, "status", "--porcelain")).toBe("");
  },
);
