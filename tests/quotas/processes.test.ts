// Real processes on one store, with the real provider package against a scripted server on loopback.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createHost } from "@reins/host";
import { startModelServer } from "@reins/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { project, start } from "../support/cli.ts";
import { hasPostgres, needs, startPostgres } from "../support/services.ts";
import { calls, dollarReply, profile } from "./support.ts";

const command = [process.execPath, "--conditions=@reins/source", join(import.meta.dirname, "worker.ts")];
const soon = { timeout: 45_000, interval: 20 };
/** So long that it does not turn during a test. */
const period = "3650d";

async function stage(store, quota, script) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const config = {
    store,
    providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
    models: { default: { id: "scripted/model", ...profile } },
    quotas: [{ period, ...quota }],
  };
  const host = await createHost(config);
  onTestFinished(() => host.close());

  async function startWorkers(agent, counts) {
    const workers = counts.map((count) => start([JSON.stringify({ config, agent, count })], { command }));
    await Promise.all(workers.map(({ waitFor }) => waitFor(({ stdout }) => stdout.includes("ready"))));
    for (const { child } of workers) child.stdin.write("go\n");
    return workers;
  }
  return { host, server, startWorkers };
}

function testsOn(locate) {
  test("50 concurrent runs in three processes pass a tenant's cost quota by less than one call", async () => {
    let inFlight = 0;
    let mostInFlight = 0;
    const { host, server, startWorkers } = await stage(
      await locate(),
      { per: "tenant", maxCostUsd: 20.5 },
      async () => {
        mostInFlight = Math.max(mostInFlight, ++inFlight);
        await sleep(200);
        inFlight--;
        return dollarReply;
      },
    );
    const workers = await startWorkers(calls(2), [17, 17, 16]);
    const ended = await Promise.all(workers.map(({ result }) => result));
    expect(ended.map(({ code, stderr }) => [code, stderr])).toEqual(Array(3).fill([0, ""]));

    const results = ended.flatMap(({ stdout }) => JSON.parse(stdout.split("\n")[1]));
    const waiting = results.filter(({ status }) => status !== "completed");
    expect(results).toHaveLength(50);
    expect(new Set(waiting.map(({ reason }) => reason))).toEqual(new Set(["quota"]));
    expect(server.requests).toHaveLength(21);
    expect(mostInFlight).toBeGreaterThan(1);
    expect(await host.forTenant("acme").quotas()).toMatchObject([
      { used: { costUsd: 21 }, reserved: { costUsd: 0 }, waiting: waiting.length },
    ]);
  });

  test("a process that is killed gives back its places and reservations, and its calls count, also those in flight", async () => {
    let isKilled = false;
    const script = ({ prompt }) => (isKilled || prompt === "Go" ? dollarReply : new Promise(() => {}));
    const quota = { per: "host", maxCostUsd: 6, concurrentRuns: 2 };
    const { host, server, startWorkers } = await stage(await locate(), quota, script);
    const [worker] = await startWorkers(calls(2), [2]);
    await expect.poll(() => server.requests.length, soon).toBe(4);
    const { runId } = await (await host.run(calls(1))).result();
    const [before] = await host.quotas();
    expect(before).toMatchObject({ used: { costUsd: 2, concurrentRuns: 2 }, reserved: { costUsd: 2 }, waiting: 1 });

    worker.child.kill("SIGKILL");
    await worker.result;
    isKilled = true;
    expect(await (await host.resume(runId)).result()).toMatchObject({ status: "completed" });
    const crashed = await host.forTenant("acme").recover();
    const results = await Promise.all(crashed.map((run) => run.result()));
    expect(results.map(({ status }) => status).sort()).toEqual(["completed", "suspended"]);
    expect(await host.quotas()).toMatchObject([{ used: { costUsd: 6, concurrentRuns: 0 }, reserved: { costUsd: 0 } }]);
  });
}

describe("on SQLite", () => testsOn(() => `sqlite:${join(project(), "reins.db")}`));

describe.runIf(needs("Postgres", hasPostgres))("on Postgres", () =>
  testsOn(async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    return postgres.url;
  }),
);
