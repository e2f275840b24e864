import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { memoryStore } from "@reins/store-memory";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/cli.ts";
import { manifest } from "../support/host.ts";
import { as, calls, dollarReply, quotaHost } from "./support.ts";

const places = (concurrentRuns, per = "tenant") => [{ per, concurrentRuns }];

/** A host whose places are taken by open runs, with these runs waiting behind them. A run's id starts with its tenant. */
async function withLine(quotas, ids, options) {
  const hosted = await quotaHost(quotas, options);
  const open = await hosted.host.openRun(as("a"));
  async function submit(runId) {
    hosted.clock.advance(1);
    return hosted.run(calls(1), { runId, ...as(runId[0]) });
  }
  for (const runId of ids) expect(await submit(runId)).toMatchObject({ reason: "quota" });
  async function drain() {
    const order = [];
    for (let round = await hosted.recover(); round.length > 0; round = await hosted.recover()) {
      order.push(...round.filter(({ status }) => status === "completed").map(({ runId }) => runId));
    }
    return order;
  }
  return { ...hosted, open, submit, drain };
}

test("runs get a free place oldest first, and a new one does not pass them", async () => {
  const { host, open, submit, drain, recover } = await withLine(places(1), ["a3", "a1", "a2"]);
  expect(await host.quotas()).toMatchObject([{ tenant: "a", used: { concurrentRuns: 1 }, waiting: 3 }]);
  expect((await host.get("a1")).suspension).toEqual({
    reason: "quota",
    message: expect.stringContaining("every place"),
  });
  expect(await recover()).toEqual([]);
  expect(await host.replay("a1")).toMatchObject({ matches: true });
  expect(await submit("b1")).toMatchObject({ status: "completed" });

  await open.close();
  expect((await submit("a4")).message).toContain("ahead in line");
  expect(await drain()).toEqual(["a3", "a1", "a2", "a4"]);
  expect((await host.get("a2")).attempts).toBe(2);
  expect(await host.replay("a2")).toMatchObject({ matches: true });
});

test("under the host's quota, tenants take turns", async () => {
  const { open, drain } = await withLine(places(1, "host"), ["a1", "a2", "a3", "a4", "b1", "b2", "c1"]);
  await open.close();
  expect(await drain()).toEqual(["b1", "c1", "a1", "b2", "a2", "a3", "a4"]);
});

test("runs that wait for their own tenant hold up no other tenant", async () => {
  const { submit, open, drain } = await withLine([...places(1), ...places(2, "host")], ["a1", "a2"]);
  expect(await submit("b1")).toMatchObject({ status: "completed" });
  await open.close();
  expect(await drain()).toEqual(["a1", "a2"]);
});

test("when the host's period turns, one tenant's backlog does not take it all", async () => {
  const { run, host, clock } = await quotaHost([{ per: "host", period: "1d", maxCostUsd: 1 }]);
  await run(calls(1), as("a"));
  for (const runId of ["a1", "a2", "a3", "b1"]) await run(calls(1), { runId, ...as(runId[0]) });
  clock.advance("1d");
  await Promise.all((await host.recover({ concurrency: 1 })).map((each) => each.result()));
  expect((await host.get("b1")).status).toBe("completed");
});

test("a run that was cancelled, or that nobody resumes, does not block the line", async () => {
  const { host, open, submit, clock, resume, drain } = await withLine(places(1), ["a1", "a2"]);
  await host.cancel("a1");
  await open.close();
  expect(await submit("a3")).toMatchObject({ reason: "quota" });
  clock.advance("30s");
  expect(await resume("a3")).toMatchObject({ status: "completed" });
  expect(await drain()).toEqual(["a2"]);
});

test("a suspended run holds no place, and needs one to go on", async () => {
  const { run, host, resume, recover } = await quotaHost(places(1));
  const { runId, approvals } = await run(manifest([{ id: "sign", type: "approval", prompt: "Sure?" }]));
  const open = await host.openRun();
  await host.approve(approvals[0].id);
  expect(await resume(runId)).toMatchObject({ reason: "quota" });
  expect(await recover()).toEqual([]);
  await open.close();
  expect(await recover()).toMatchObject([{ status: "completed" }]);
});

test("an open run with no place is refused, and can be opened later", async () => {
  const { host } = await quotaHost(places(1));
  await (await host.openRun({ runId: "kept" })).close();
  const holder = await host.openRun();
  for (const runId of ["kept", "new"])
    await expect(host.openRun({ runId })).rejects.toMatchObject({ code: "QUOTA_FULL" });
  await holder.close();
  for (const runId of ["kept", "new"]) await (await host.openRun({ runId })).close();
});

test("a waiting run that is imported elsewhere is due there", async () => {
  const { host } = await withLine(places(1), ["a1"]);
  const file = join(project(), "run.jsonl");
  writeFileSync(file, (await Array.fromAsync(host.export("a1"))).join(""));
  const elsewhere = await quotaHost(places(1));
  await elsewhere.host.import(file);
  expect(await elsewhere.recover()).toMatchObject([{ status: "completed" }]);
});

test("a run whose lease has expired loses its place, and is counted once if it goes on after all", async () => {
  const store = memoryStore();
  const quotas = [{ per: "tenant", period: "1d", maxCostUsd: 10, concurrentRuns: 1 }];
  const answer = Promise.withResolvers();
  const script = ({ prompt }) => (prompt === "Go" ? dollarReply : answer.promise);
  const silent = await quotaHost(quotas, {
    script,
    store: { ...store, renew: async () => {} },
    limits: { leaseMs: 50 },
  });
  const slow = await silent.host.run(calls(2));
  await vi.waitFor(async () => expect((await store.get(slow.id)).lease.live).toBe(false));
  await vi.waitFor(() => expect(silent.model.requests).toHaveLength(2));

  const other = await quotaHost(quotas, { store });
  expect(await other.run(calls(1))).toMatchObject({ status: "completed" });
  answer.resolve(dollarReply);
  expect(await slow.result()).toMatchObject({ status: "completed" });
  expect(await other.used()).toEqual({ costUsd: 3, totalTokens: 330, concurrentRuns: 0 });
});

test("two daemons work a line off by themselves, never with more runs at once than there are places", async () => {
  let atWork = 0;
  let mostAtWork = 0;
  async function script() {
    mostAtWork = Math.max(mostAtWork, ++atWork);
    await sleep(300);
    atWork--;
    return dollarReply;
  }
  const store = memoryStore();
  const hosts = await Promise.all([0, 1].map(async () => (await quotaHost(places(3), { store, script })).host));
  await Promise.all(hosts.map((host) => host.daemon()));
  await Promise.all(Array.from({ length: 8 }, (_, index) => hosts[index % 2].run(calls(1))));

  await expect.poll(() => hosts[0].runs({ status: ["completed"] }), { timeout: 20_000 }).toHaveLength(8);
  expect(mostAtWork).toBe(3);
  expect(await store.listValues({ prefix: "quota" })).toEqual([]);
});

test("one recover works the whole line off, and gives each run once", async () => {
  const { open, recover } = await withLine(places(1), ["a1", "a2", "a3"]);
  await open.close();
  expect(await recover()).toMatchObject(["a1", "a2", "a3"].map((runId) => ({ runId, status: "completed" })));
});

test("a daemon works a long line off in order, without a pause or a reading of the whole line for each run", async () => {
  const store = memoryStore();
  const listValues = vi.spyOn(store, "listValues");
  const ids = Array.from({ length: 150 }, (_, index) => `a${index}`);
  const { host, open } = await withLine(places(1), ids, { store });
  await open.close();
  // No poll comes and no remembered order grows old, however slow the machine is.
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  const setRealTimeout = setTimeout;
  const timers = vi
    .spyOn(globalThis, "setTimeout")
    .mockImplementation((run, ms, ...rest) => setRealTimeout(run, ms === 250 ? 600_000 : ms, ...rest));
  onTestFinished(() => {
    timers.mockRestore();
    now.mockRestore();
  });

  listValues.mockClear();
  const log = [];
  await host.daemon({ log: (line) => log.push(line) });
  const completed = () => log.flatMap((line) => line.match(/Run (\w+): completed/)?.[1] ?? []);
  await expect.poll(completed, { timeout: 30_000 }).toEqual(ids);
  expect(listValues.mock.calls.length).toBeLessThan(5);
});
