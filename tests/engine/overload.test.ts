import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { createHandler, serve } from "@reins/server";
import { memoryStore } from "@reins/store-memory";
import { sqliteStore } from "@reins/store-sqlite";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { newClaim } from "../../packages/engine/src/index.ts";
import { createAdmission } from "../../packages/host/src/runs/admission.ts";
import { echo, fullAuto, manifest, prompt, testHost } from "../support/host.ts";
import { patience, scratchFolder } from "../support/stores.ts";

const folder = scratchFolder();
const asking = (text) => manifest([prompt("only", text)]);
const statusesOf = (runs) => Promise.all(runs.map(async (run) => (await run.result()).status));

/** A host on SQLite whose scripted model answers nothing until `open` is called. */
async function heldHost(name, limits, wrap = (store) => store) {
  const file = join(folder, `${name}.db`);
  const gate = Promise.withResolvers<void>();
  const store = wrap(sqliteStore(file));
  onTestFinished(() => store.close());
  const made = await testHost((request) => gate.promise.then(() => echo(request)), { store, limits });
  async function start(...texts) {
    const runs = [];
    for (const text of texts) runs.push(await made.host.run(asking(text), { runId: text }));
    return runs;
  }
  const other = () => testHost(echo, { store: `sqlite:${file}` });
  const untilQueued = (runId) =>
    vi.waitFor(async () => expect(await made.host.get(runId)).toMatchObject({ queued: true }), patience);
  return { ...made, store, start, other, untilQueued, open: gate.resolve };
}

describe("many live runs", () => {
  test("share each poll, and a cancel from another connection still arrives", async () => {
    const { store, start, other, model, open } = await heldHost("poll", {}, (inner) => ({
      ...inner,
      inboxSizes: (runIds) => inner.inboxSizes(runIds),
    }));
    const runs = await start(..."abcdefghijkl");
    await vi.waitFor(() => expect(model.requests).toHaveLength(runs.length), patience);
    const reads = vi.spyOn(store, "inbox");
    const sizes = vi.spyOn(store, "inboxSizes");

    await (await other()).host.cancel("c");

    expect(new Set(reads.mock.calls.map(([runId]) => runId))).toEqual(new Set(["c"]));
    expect(sizes.mock.calls[0][0]).toHaveLength(runs.length);
    open();
    expect(await statusesOf(runs)).toEqual(runs.map(({ id }) => (id === "c" ? "cancelled" : "completed")));
  });

  test("hear of a cancel in a store that has no inboxSizes", async () => {
    const { start, other } = await heldHost("older", {}, (store) => ({ ...store, inboxSizes: undefined }));
    const runs = await start(..."abcdef");
    await (await other()).host.cancel("f");
    expect(await runs[5].result()).toMatchObject({ status: "cancelled" });
  });

  test("hear of a cancel through a wrapper that keeps the inboxes elsewhere", async () => {
    const kept = new Map();
    const { start, model } = await heldHost("wrapped", {}, (inner) => ({
      ...inner,
      inbox: async (runId) => new Map(kept.get(runId)),
    }));
    const runs = await start(..."abcdef");
    await vi.waitFor(() => expect(model.requests).toHaveLength(runs.length), patience);
    kept.set("f", [["cancel", "{}"]]);
    expect(await runs[5].result()).toMatchObject({ status: "cancelled" });
  });

  test("have their leases renewed ahead of the commits that wait", async () => {
    const store = sqliteStore(join(folder, "first.db"));
    onTestFinished(() => store.close());
    const first = { position: 0, records: [], state: { status: "running" as const, pending: [] } };
    const creating = Array.from({ length: 300 }, (_, at) =>
      store.create({ id: `run-${at}`, name: "agent", createdAt: 1 }, newClaim(1000), first),
    );
    const leases = await Promise.all(creating);
    let committed = 0;
    const commits = leases.map((lease) => store.append(lease, { position: 0, records: ["0"] }).then(() => committed++));
    await Promise.all(leases.map((lease) => store.renew(lease)));
    expect(committed).toBeLessThan(leases.length);
    await Promise.all(commits);
  });
});

describe("a full host", () => {
  test("queues runs, shows them so, and works them off in order", async () => {
    const { host, start, prompts, untilQueued, other, open } = await heldHost("order", { maxActiveRuns: 1 });
    const runs = await start("a", "b", "c");
    await untilQueued("c");
    expect(await (await other()).host.recover()).toEqual([]);
    expect(prompts()).not.toContain("b");

    open();
    expect(await statusesOf(runs)).toEqual(["completed", "completed", "completed"]);
    expect(prompts()).toEqual(["a", "b", "c"]);
    expect(await host.replay("c")).toMatchObject({ matches: true });
  });

  test("refuses a run beyond its queue, stores nothing of it, and has room again after a cancel", async () => {
    const { host, start, prompts, untilQueued, open } = await heldHost("refuse", {
      maxActiveRuns: 1,
      maxQueuedRuns: 1,
    });
    const burst = await Promise.allSettled(["a", "b", "c"].map((text) => start(text)));
    expect(burst[2].reason).toMatchObject({ code: "HOST_BUSY", hint: expect.stringContaining("maxQueuedRuns") });
    expect(await host.runs()).toHaveLength(2);

    await untilQueued("b");
    await host.cancel("b");
    expect(await burst[1].value[0].result()).toMatchObject({ status: "cancelled" });
    const runs = await start("c");
    open();
    expect(await statusesOf(runs)).toEqual(["completed"]);
    expect(prompts()).toEqual(["a", "c"]);
  });

  test("does not begin a queued run that was cancelled from elsewhere just before its turn", async () => {
    const { store, start, prompts, untilQueued, open } = await heldHost("late", { maxActiveRuns: 1 });
    const runs = await start("a", "b", "c");
    await untilQueued("b");
    await store.post("b", "cancel", "{}");
    open();
    expect(await statusesOf(runs)).toEqual(["completed", "cancelled", "completed"]);
    expect(prompts()).toEqual(["a", "c"]);
  });

  test("leaves its queue to the next host when it closes", async () => {
    const { host, start, untilQueued, other } = await heldHost("close", { maxActiveRuns: 1 });
    await start("a", "b");
    await untilQueued("b");
    await host.close();
    expect(await statusesOf(await (await other()).host.recover())).toEqual(["completed", "completed"]);
  });

  test.each([false, true])("charges no budget for the wait (interrupted: %s)", async (isInterrupted) => {
    const { host, start, untilQueued, open } = await heldHost(`budget-${isInterrupted}`, { maxActiveRuns: 1 });
    await start("a");
    const run = await host.run(asking("b"), { budget: { maxDurationMs: 60_000 } });
    await untilQueued(run.id);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 120_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    if (isInterrupted) run.interrupt();

    open();
    expect(await statusesOf([run])).toEqual([isInterrupted ? "suspended" : "completed"]);
    expect(await statusesOf([await host.resume(run.id)])).toEqual(["completed"]);
    expect(await host.replay(run.id)).toMatchObject({ matches: true });
  });

  test("keeps the budget that a run was resumed with, if it is interrupted in the queue", async () => {
    const { host, start, untilQueued, open } = await heldHost("raised", { maxActiveRuns: 1 });
    await start("a");
    const twoSteps = manifest([prompt("first", "b"), prompt("second", "c")]);
    async function interruptInQueue(run) {
      await untilQueued(run.id);
      run.interrupt();
      await run.result();
    }
    await interruptInQueue(await host.run(twoSteps, { runId: "b", budget: { maxTotalTokens: 1 } }));
    await interruptInQueue(await host.resume("b", { budget: { maxTotalTokens: 100_000 } }));

    open();
    expect(await statusesOf([await host.resume("b")])).toEqual(["completed"]);
  });

  test("has stored the budget that a run was resumed with before it waits in the queue", async () => {
    const { host, store, start, untilQueued, open } = await heldHost("stored", { maxActiveRuns: 1 });
    await start("a");
    const first = await host.run(asking("b"), { runId: "b" });
    await untilQueued("b");
    first.interrupt();
    await first.result();
    const run = await host.resume("b", { budget: { maxDurationMs: 60_000 } });
    await untilQueued("b");
    const bodies = (await store.read("b")).map((line) => JSON.parse(line).body);
    expect(bodies).toContainEqual({ type: "budget", budget: { maxDurationMs: 60_000 } });

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 120_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    open();
    expect(await statusesOf([run])).toEqual(["completed"]);
    expect(await host.replay("b")).toMatchObject({ matches: true });
  });

  test.each([{ maxActiveRuns: 2 }, { maxActiveRuns: 2, maxQueuedRuns: 6 }])(
    "lets an Action wait for a run that it has started, with %o",
    async (limits) => {
      const inner = { name: "inner", kind: "read", run: async () => (await run(asking("within"))).output };
      const { run } = await testHost(echo, { policy: fullAuto, actions: [inner], limits });
      const outer = manifest([{ id: "call", type: "tool", tool: "inner", input: {} }]);
      const results = await Promise.all(Array.from({ length: 8 }, () => run(outer)));
      expect(new Set(results.map(({ output }) => output))).toEqual(new Set(["<within>"]));
    },
  );

  test("neither counts nor refuses open runs", async () => {
    const { host, start } = await heldHost("open", { maxActiveRuns: 1, maxQueuedRuns: 0 });
    const first = await host.openRun();
    await start("a");
    await host.openRun();
    await first.close();
    await expect(start("b")).rejects.toMatchObject({ code: "HOST_BUSY" });
  });

  test("answers 503 with Retry-After, in `serve` and in a product", async () => {
    const { host, start } = await heldHost("http", { maxActiveRuns: 1, maxQueuedRuns: 0 });
    await start("a");
    const server = await serve(host);
    onTestFinished(() => server.close());
    const post = (url, body) =>
      new Request(`${url}/api/runs`, {
        method: "POST",
        headers: { authorization: `Bearer ${server.token}`, "content-type": "application/json" },
        body: JSON.stringify(body),
      });
    const handle = createHandler(host, {
      agents: { one: asking("b") },
      authenticate: async () => ({ principal: { id: "ada" } }),
      onError() {},
    });

    const served = await fetch(post(server.url, { manifest: asking("b") }));
    for (const response of [served, await handle(post(server.url, { agent: "one" }))]) {
      expect(await response.json()).toMatchObject({ error: { code: "HOST_BUSY" } });
      expect([response.status, response.headers.get("retry-after")]).toEqual([503, "5"]);
    }
  });

  test("never has more at work than it may, and loses no slot, whichever attempts end or give up", async () => {
    const attempts = fc.array(fc.record({ hasBegun: fc.boolean(), givesUp: fc.boolean() }), { maxLength: 12 });
    const property = fc.asyncProperty(
      fc.scheduler(),
      fc.integer({ min: 1, max: 3 }),
      attempts,
      async (order, max, all) => {
        const { admit } = createAdmission(max);
        let atWork = 0;
        let mostAtWork = 0;
        async function attempt({ hasBegun, givesUp }) {
          const stop = new AbortController();
          if (givesUp) void order.schedule(Promise.resolve()).then(() => stop.abort());
          const onQueued = () => () => order.schedule(Promise.resolve());
          await admit({ signal: stop.signal, hasBegun, onQueued }, async () => {
            mostAtWork = Math.max(mostAtWork, ++atWork);
            await order.schedule(Promise.resolve());
            atWork--;
          }).catch(() => expect(givesUp).toBe(true));
        }
        await order.waitFor(Promise.all(all.map(attempt)));
        expect(mostAtWork).toBeLessThanOrEqual(max);

        const onQueued = vi.fn();
        const request = { signal: new AbortController().signal, hasBegun: false, onQueued };
        await Promise.all(Array.from({ length: max }, () => admit(request, async () => {})));
        expect(onQueued).not.toHaveBeenCalled();
      },
    );
    await fc.assert(property, { seed: 1 });
  });
});

test.each(["suspended", "failed"])(
  "a resumed run that has %s before its first step keeps its new budget, and is charged for no idle time",
  async (status) => {
    const store = memoryStore();
    const { host, run, resume } = await testHost(echo, { store });
    const twoSteps = manifest([prompt("first", "a"), prompt("second", "b", { after: ["first"] })]);
    const { runId } = await run(twoSteps, { budget: { maxTotalTokens: 1, maxDurationMs: 60_000 } });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 120_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());

    const firstRead = Promise.withResolvers<Map<string, string>>();
    vi.spyOn(store, "inbox").mockReturnValueOnce(firstRead.promise);
    const stopped = await host.resume(runId, { budget: { maxTotalTokens: 100_000 } });
    if (status === "failed") firstRead.reject(new Error("The connection was lost."));
    else stopped.interrupt();
    firstRead.resolve(new Map());
    expect(await stopped.result()).toMatchObject({ status });

    expect(await resume(runId)).toMatchObject({ status: "completed" });
    expect(await host.replay(runId)).toMatchObject({ matches: true });
  },
);

describe("a lease that a busy host has not renewed", () => {
  const silent = (store) => ({ ...store, renew: async () => {} });

  test("is not taken by that host's own recovery, and its run can be cancelled", async () => {
    const { host, store, start, open, prompts } = await heldHost("own", { leaseMs: 20 }, silent);
    const runs = await start("a", "b");
    await vi.waitFor(async () => expect((await store.get("b")).lease.live).toBe(false), patience);

    expect(await host.recover()).toEqual([]);
    await expect(host.resume("a")).rejects.toMatchObject({ code: "RUN_BUSY" });
    await host.cancel("b");
    open();
    expect(await statusesOf(runs)).toEqual(["completed", "cancelled"]);
    expect(prompts().filter((text) => text === "a")).toHaveLength(1);
  });

  /** A run whose expired lease names a live process of this machine. */
  async function heldByNeighbour(leaseMs) {
    const source = join(import.meta.dirname, "../../packages/engine/src/journal/lease.ts");
    const code = `console.log((await import(${JSON.stringify(source)})).newClaim(1).holder); process.stdin.resume();`;
    const child = spawn(process.execPath, ["--conditions=@reins/source", "--input-type=module", "-e", code]);
    onTestFinished(() => void child.kill("SIGKILL"));
    const holder = String((await once(child.stdout, "data"))[0]).trim();

    const store = memoryStore();
    const first = await testHost(() => new Promise(() => {}), { store });
    await first.host.run(asking("a"), { runId: "a" });
    await first.host.close();
    const lease = await store.acquire("a", { holder, ttlMs: 1 });
    const { length } = await store.get("a");
    await store.append(lease, { position: length, records: [], state: { status: "running", pending: [] } });
    await delay(5);
    return { child, store, lease, ...(await testHost(echo, { store, limits: { leaseMs } })) };
  }

  test("is left to a process of this machine that is alive, until that renews it or dies", async () => {
    const { child, store, lease, host } = await heldByNeighbour(600_000);
    const searches = vi.spyOn(store, "due");
    const daemon = await host.daemon();
    const recovering = host.recover();
    await vi.waitFor(() => expect(searches.mock.calls.length).toBeGreaterThan(2), patience);
    await store.renew({ ...lease, ttlMs: 600_000 });
    expect(await recovering).toEqual([]);

    child.kill("SIGKILL");
    await vi.waitFor(async () => expect((await host.get("a")).status).toBe("completed"), patience);
    await daemon.stop();
  });

  test("is taken in the end from one that hangs", async () => {
    const { host } = await heldByNeighbour(50);
    expect(await statusesOf(await host.recover())).toEqual(["completed"]);
  });
});
