import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { startModelServer } from "@reins/testkit";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { payer, twoModels } from "../conversation/two-models.ts";
import { command, reins } from "../support/cli.ts";
import { freePort, hasPostgres, needs, type Postgres, startPostgres } from "../support/services.ts";
import { hasTemporal, type QueueWorker, startTemporal, startWorker, type Temporal } from "../support/temporal.ts";
import { configured, conform, gate, manifestOf, strand } from "./support.ts";

const soon = { timeout: 45_000, interval: 100 };

describe.skipIf(!needs("Postgres", hasPostgres) || !needs("Temporal", hasTemporal))("on Temporal", () => {
  let postgres: Postgres;
  let temporal: Temporal;
  beforeAll(async () => {
    [postgres, temporal] = await Promise.all([startPostgres(), startTemporal()]);
  });
  afterAll(() => Promise.all([postgres.stop(), temporal.stop()]));

  const on = (taskQueue, options = {}) => ({
    store: postgres.url,
    compute: { type: "temporal", address: temporal.address, taskQueue, heartbeatTimeout: "3s", ...options },
  });
  async function client(config) {
    const host = await createHost(config);
    onTestFinished(() => host.close());
    return host;
  }

  describe("the contract", () => {
    let worker: QueueWorker;
    let over = false;
    function keepWorking(folder) {
      worker = startWorker(command, folder);
      worker.ready
        .then(() => worker.exited)
        .then(
          () => over || keepWorking(folder),
          () => {},
        );
    }
    afterAll(() => {
      over = true;
      return worker.kill();
    });
    conform({
      streams: false,
      isolated: true,
      async open(config) {
        keepWorking(configured({ ...config, ...on("suite") }));
        await worker.ready;
        return createHost(on("suite"));
      },
    });
  });

  test("a run on a worker is sent a message, moved and continued", { timeout: 120_000 }, async () => {
    const { cwd, second, paid } = await twoModels(({ prompt }) => `Heard: ${prompt}`, on("talk"));
    const worker = startWorker(command, cwd);
    onTestFinished(() => worker.kill());
    const host = await client(on("talk"));
    await worker.ready;

    const { runId, reason } = await (await host.runExpert(payer, "Pay.")).result();
    expect(reason).toBe("rate-limit");
    await host.send(runId, "In euros.");
    const moved = await (await host.resume(runId, { model: "spare" })).result();
    const followUp = await (await host.runExpert(payer, "Thanks.", { continue: runId, model: "spare" })).result();

    expect([moved.output, followUp.output]).toEqual(["Heard: In euros.", "Heard: Thanks."]);
    expect(JSON.stringify(second.requests.at(-1).body)).toMatch(/Pay\..*In euros\..*Thanks\./);
    expect(paid()).toBe("paid\n");
    expect((await host.conversation(runId)).latest).toBe(followUp.runId);
  });

  describe("with a worker", () => {
    const secret = "a-key-that-only-workers-have";
    const echo = { id: "echo", type: "tool", tool: "test.echo", input: { text: "private words" } };
    let folder: string;
    let worker: QueueWorker;
    const status = (host, id) => async () => (await host.get(id)).status;
    const askedAt = [];
    let model: Awaited<ReturnType<typeof startModelServer>>;
    beforeAll(async () => {
      model = await startModelServer(() =>
        askedAt.push(Date.now()) <= 2 ? { status: 429, headers: { "retry-after": "2" } } : "at last",
      );
      folder = configured({
        ...on("own", { sweepEvery: "300ms", drain: "1s" }),
        actions: "actions.mjs",
        providers: { scripted: { type: "openai-compatible", baseUrl: model.url } },
        models: { default: "scripted/model" },
        limits: { maxRetryAfterMs: 1000 },
      });
      writeFileSync(
        join(folder, "actions.mjs"),
        `import { existsSync, writeFileSync } from "node:fs";
        import { setTimeout as sleep } from "node:timers/promises";
        export default [{ name: "test.echo", description: "Echoes.", realm: "test", kind: "read", input: { type: "object" },
          async run({ text, until }, { signal }) {
            if (until) writeFileSync(until + ".waiting", "");
            while (until && !existsSync(until)) await sleep(20, undefined, { signal });
            return text + process.env.WORKER_KEY;
          } }];`,
      );
      worker = startWorker(command, folder, { WORKER_KEY: secret });
      await worker.ready;
    });
    afterAll(() => Promise.all([worker.kill(), model.close()]));

    test("a suspended run has no open workflow, an approval wakes it, and Temporal sees only ids", async () => {
      const host = await client(on("own"));
      const { approvals } = await (await host.run(manifestOf(gate, echo), { runId: "woken" })).result();
      const workflows = async () =>
        (await temporal.ask("workflow", "list")).filter(({ execution }) => execution.workflowId.includes("/woken/"));
      await expect.poll(workflows, soon).toMatchObject([{ status: "WORKFLOW_EXECUTION_STATUS_COMPLETED" }]);
      await host.approve(approvals[0].id, { note: "private note" });
      await expect.poll(status(host, "woken"), soon).toBe("completed");
      expect(await host.get("woken")).toMatchObject({ attempts: 2, output: `private words${secret}` });

      await expect
        .poll(async () => (await workflows()).filter(({ closeTime }) => closeTime).length, soon)
        .toBeGreaterThan(1);
      for (const { execution } of await workflows()) {
        const history = JSON.stringify(
          await temporal.ask("workflow", "show", "--workflow-id", execution.workflowId, "--no-json-shorthand-payloads"),
        );
        const payloads = [...history.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data));
        const job = JSON.stringify({ runId: "woken", id: execution.workflowId.split("/").at(-1) });
        expect(new Set(payloads)).toEqual(new Set([job, "3000"]));
        expect(history).not.toMatch(/private|only-workers|postgres:/);
      }
    });

    test("the sweep takes up an answer that woke nothing, and leaves other computes' runs alone", async () => {
      const host = await client(on("own"));
      const inline = await client({ store: postgres.url });
      const own = await (await host.run(manifestOf(gate))).result();
      const other = await (await inline.run(manifestOf(gate))).result();
      await inline.approve(other.approvals[0].id);
      await inline.approve(own.approvals[0].id);
      await expect.poll(status(host, own.runId), soon).toBe("completed");
      expect(await host.get(other.runId)).toMatchObject({ status: "suspended", attempts: 1 });
    });

    test("the sweep takes up a run each time its rate limit ends, and no sooner", async () => {
      const host = await client(on("own"));
      const { runId, reason } = await (await host.run(manifestOf({ id: "ask", type: "prompt", prompt: "?" }))).result();
      expect(reason).toBe("rate-limit");
      await expect.poll(status(host, runId), soon).toBe("completed");
      expect(await host.get(runId)).toMatchObject({ output: "at last", attempts: 3 });
      expect(Math.min(askedAt[1] - askedAt[0], askedAt[2] - askedAt[1])).toBeGreaterThanOrEqual(2000);
    });

    test("the sweep takes up a run of its own queue that has not been queued in a minute", async () => {
      const host = await client(on("own"));
      const leave = (runId, queue, ageMs) =>
        strand({ store: postgres.url, compute: `temporal:default/${queue}`, runId, ageMs }, manifestOf(gate));
      await leave("recent", "own", 0);
      await leave("foreign", "other", 61_000);
      // The second is made once the first is taken, so that a whole sweep has seen the others.
      for (const runId of ["stranded", "stranded-again"]) {
        await leave(runId, "own", 61_000);
        await expect.poll(status(host, runId), soon).toBe("suspended");
      }
      for (const runId of ["recent", "foreign"]) expect(await host.get(runId)).toMatchObject({ queued: true });
    });

    test("on SIGTERM it hands back what does not finish, and the client sees one run through", async () => {
      const host = await client(on("own"));
      const run = await host.run(manifestOf({ ...echo, input: { text: "moved", until: "go" } }));
      await expect.poll(() => existsSync(join(folder, "go.waiting")), soon).toBe(true);
      worker.child.kill("SIGTERM");
      expect(await worker.exited, worker.log()).toBe(0);
      expect((await host.get(run.id)).suspension.reason).toBe("interrupted");

      writeFileSync(join(folder, "go"), "");
      worker = startWorker(command, folder, { WORKER_KEY: " on" });
      expect(await run.result()).toMatchObject({ status: "completed", output: "moved on" });
    });
  });

  test("with no sweep, Temporal's timer wakes a run after its worker was killed, and a signal wakes it again", async () => {
    const folder = configured({ ...on("timers", { sweepEvery: "1d" }), limits: { maxSleepMs: 0 } });
    let worker = startWorker(command, folder);
    onTestFinished(() => worker.kill());
    await worker.ready;
    const host = await client(on("timers"));
    const steps = [
      { id: "pause", type: "wait", for: "4s" },
      { id: "paid", type: "wait", signal: "paid", timeout: "40d" },
    ];
    const { until } = await (await host.run(manifestOf(...steps), { runId: "timed" })).result();
    const timers = async () =>
      (await temporal.ask("workflow", "list")).filter(
        ({ type, execution }) => type.name === "reinsTimer" && execution.workflowId.includes("/timed/"),
      );
    await expect.poll(timers, soon).not.toHaveLength(0);
    await worker.kill();
    worker = startWorker(command, folder);

    await expect.poll(async () => (await host.get("timed")).suspension?.reason, soon).toBe("signal");
    const workflowId = `reins/timed/timer-${Date.parse(until)}`;
    expect(JSON.stringify(await temporal.ask("workflow", "show", "--workflow-id", workflowId))).toContain(
      "TIMER_FIRED",
    );
    await host.signal("timed", "paid", "private words");
    await expect.poll(async () => (await host.get("timed")).output, soon).toBe("private words");
    expect((await host.get("timed")).attempts).toBe(3);
  });

  test("with no sweep, a run that waits for a quota goes on when a place is free, and when the period turns", async () => {
    const askedAt = [];
    const answer = Promise.withResolvers();
    const server = await startModelServer(() => {
      askedAt.push(Date.now());
      return answer.promise;
    });
    onTestFinished(server.close);
    const config = {
      ...on("quotas", { sweepEvery: "1d" }),
      providers: { scripted: { type: "openai-compatible", baseUrl: server.url } },
      models: { default: "scripted/model" },
      quotas: [{ per: "tenant", period: "2s", maxTotalTokens: 1000, concurrentRuns: 1 }],
    };
    const worker = startWorker(command, configured(config));
    onTestFinished(() => worker.kill());
    await worker.ready;
    const host = (await client(config)).forTenant("limited");
    const agent = manifestOf({ id: "ask", type: "prompt", prompt: "Go" });
    await host.run(agent, { detach: true });
    await expect.poll(() => askedAt.length, soon).toBe(1);
    const { runId, message } = await (await host.run(agent)).result();
    expect(message).toContain("concurrentRuns is 1");

    const answeredAt = Date.now();
    answer.resolve({ text: "Done.", usage: { inputTokens: 1, outputTokens: 1000 } });
    await expect.poll(async () => (await host.get(runId)).status, soon).toBe("completed");
    expect(Math.floor(askedAt[1] / 2000)).toBeGreaterThan(Math.floor(answeredAt / 2000));
  });

  test("a client is told when no worker serves its queue, and the run waits until it is cancelled", async () => {
    const host = await client(on("unserved", { startTimeout: "200ms" }));
    const run = await host.run(manifestOf(gate));
    await expect(run.result()).rejects.toMatchObject({ code: "NO_WORKER" });
    expect(await host.get(run.id)).toMatchObject({ status: "running", queued: true, abandoned: false });
    await run.cancel();
    expect((await host.get(run.id)).status).toBe("cancelled");
  });

  test("a server that is not there leaves no run", async () => {
    const host = await client(on("none", { address: `127.0.0.1:${await freePort()}` }));
    await expect(host.run(manifestOf(gate), { runId: "none" })).rejects.toMatchObject({ code: "COMPUTE_UNAVAILABLE" });
    await expect(host.get("none")).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  });

  test("a store on one machine, and a policy that would not reach the workers, are refused", async () => {
    const { compute } = on("none");
    const local = await reins(["worker"], { cwd: configured({ compute }) });
    expect([local.code, local.stderr]).toEqual([2, expect.stringContaining("postgres://")]);

    const cwd = configured(on("none"));
    writeFileSync(join(cwd, "agent.json"), JSON.stringify(manifestOf(gate)));
    await reins(["init", "starter"], { cwd });
    const flagged = await reins(["run", "agent.json", "--policy", "starter/policy.yaml"], { cwd });
    expect([flagged.code, flagged.stderr]).toEqual([2, expect.stringContaining("--policy cannot reach")]);
  });
});
