import { writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { memoryStore } from "@reins/store-memory";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { echo, fullAuto, manifest, ofType, prompt, testHost } from "../support/host.ts";

const gate = (rest = {}) => ({ id: "gate", type: "approval", prompt: "Send it?", ...rest });
const payStep = { id: "pay", type: "tool", tool: "pay" };
const paying = (run, rest = {}) => ({ policy: fullAuto, actions: [{ name: "pay", kind: "write", run }], ...rest });

describe("an approval step", () => {
  test("suspends, and records who answered, when and why", async () => {
    const { run, resume, host } = await testHost();
    const agent = manifest([gate({ prompt: "Send {{ what }}?", outputVariable: "ok" })], { variables: { what: "it" } });
    const { runId, approvals } = await run(agent);
    expect(await host.approvals()).toMatchObject([{ id: approvals[0].id, runId, stepId: "gate", reason: "Send it?" }]);
    await host.approve(approvals[0].id, { by: "ops", note: "fine" });
    expect(await host.approvals()).toEqual([]);
    await expect(host.deny(approvals[0].id)).rejects.toMatchObject({ code: "APPROVAL_ANSWERED" });
    const { output, events } = await resume(runId);
    expect(output).toEqual({ approved: true, respondedAt: expect.any(String), response: "fine" });
    expect(ofType(events, "approval.resolved")).toMatchObject([{ approved: true, by: "ops", note: "fine" }]);
  });

  test("that is denied fails the run, whatever encloses it, and stays denied", async () => {
    const { run, resume, host, prompts } = await testHost();
    const each = { id: "each", type: "loop", loop: {}, onError: "continue", retry: 2, steps: [gate()] };
    const { runId, approvals } = await run(manifest([each, prompt("after", "x")]));
    await host.deny(approvals[0].id, { note: "no" });
    expect((await resume(runId)).error.code).toBe("APPROVAL_DENIED");
    expect((await resume(runId)).error.code).toBe("APPROVAL_DENIED");
    expect(prompts()).toEqual([]);
  });

  test("with onDeny: continue, asked in place, gives the refusal as its output", async () => {
    const { run } = await testHost();
    const ask = async () => ({ approved: false, note: "later" });
    expect((await run(manifest([gate({ onDeny: "continue" })]), { ask })).output).toEqual({
      approved: false,
      note: "later",
    });
  });

  test("asked in place can be answered from elsewhere", async () => {
    const { run, host } = await testHost();
    const ask = (approval) => host.approve(approval.id, { by: "web" }).then(() => new Promise(() => {}));
    expect(ofType((await run(manifest([gate()]), { ask })).events, "approval.resolved")).toMatchObject([{ by: "web" }]);
  });

  test("in overlapping passes is pending for each, and each goes on alone", async () => {
    const { run, host, prompts } = await testHost();
    const each = {
      id: "each",
      type: "loop",
      loop: { maxIterations: 3, concurrency: 2 },
      steps: [gate(), prompt("do", "{{ item }}")],
    };
    const { approvals } = await run(manifest([each]));
    expect(approvals).toHaveLength(3);
    expect(await host.recover()).toEqual([]);
    await host.approve(approvals[2].id);
    const [again] = await host.recover();
    expect((await again.result()).approvals).toEqual(approvals.slice(0, 2));
    expect(prompts()).toEqual(["2"]);
  });

  test("in each of a thousand passes is listed, without the list being rewritten for each", async () => {
    const store = memoryStore();
    const append = vi.spyOn(store, "append");
    const { run, host } = await testHost(echo, { store });
    await run(manifest([{ id: "each", type: "loop", loop: { maxIterations: 1000, concurrency: 2 }, steps: [gate()] }]));
    expect(await host.approvals()).toHaveLength(1000);
    expect(append.mock.calls.filter(([, { state }]) => state?.pending.length > 100).length).toBeLessThan(50);
  });

  test("among very many is listed while its run is still at work", async () => {
    const { host } = await testHost(() => ({ stall: true }));
    const steps = [gate({ when: "item < 150" }), prompt("a", "x")];
    await host.run(manifest([{ id: "each", type: "loop", loop: { maxIterations: 151, concurrency: 2 }, steps }]));
    await expect.poll(() => host.approvals(), { timeout: 20_000 }).toHaveLength(150);
  });

  test("inside a sub-run goes on there, with its variables, in another host", async () => {
    const pay = vi.fn(() => "line");
    const options = paying(pay, { store: memoryStore() });
    const child = manifest([{ ...payStep, outputVariable: "got" }, gate(), prompt("say", "{{ got }}")]);
    const { runId, approvals } = await (await testHost(echo, options)).run(
      manifest([{ id: "sub", type: "sub-run", manifest: child }]),
    );
    const next = await testHost(echo, options);
    expect(approvals).toMatchObject([{ runId }]);
    await next.host.approve(approvals[0].id);
    expect((await next.resume(runId)).output).toBe("<line>");
    expect(pay).toHaveBeenCalledOnce();
  });

  test("outlives its store through export and import", async () => {
    const first = await testHost(() => "x".repeat(40_000));
    const { runId, approvals } = await first.run(
      manifest([prompt("big", "x", { includeInFinalOutput: true }), gate()]),
    );
    await first.host.approve(approvals[0].id);
    const text = (await Array.fromAsync(first.host.export(runId))).join("");
    const folder = await mkdtemp(join(tmpdir(), "reins-export-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const whole = join(folder, "run.jsonl");
    const cut = join(folder, "cut.jsonl");
    writeFileSync(whole, Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le"));
    writeFileSync(cut, text.split("\n").slice(0, 5).join("\n"));

    const second = await testHost();
    await expect(second.host.import(cut)).rejects.toThrow(/incomplete/);
    writeFileSync(cut, text.replace('"body":{"type":"run.started"', '"bdoy":{"type":"run.started"'));
    await expect(second.host.import(cut)).rejects.toMatchObject({ code: "INVALID_INPUT" });
    expect(await second.host.import(whole)).toMatchObject({ id: runId, status: "suspended" });
    await expect(second.host.import(whole)).rejects.toMatchObject({ code: "RUN_EXISTS" });
    expect((await second.resume(runId)).output).toHaveLength(40_000);
    expect(second.prompts()).toEqual([]);
  });
});

describe("a run's lease", () => {
  test("goes to one of two resumes, so one payment goes out", async () => {
    const pay = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 50)));
    const { run, host } = await testHost(echo, paying(pay));
    const { runId, approvals } = await run(manifest([gate(), payStep]));
    await host.approve(approvals[0].id);
    const [won, lost] = await Promise.allSettled([host.resume(runId), host.resume(runId)]);
    expect(lost.reason).toMatchObject({ code: "RUN_BUSY" });
    expect(await won.value.result()).toMatchObject({ status: "completed" });
    expect(pay).toHaveBeenCalledOnce();
  });

  test("is kept throughout a call that lasts longer than it", async () => {
    const call = Promise.withResolvers();
    const pay = vi.fn(() => call.promise);
    const options = paying(pay, { store: memoryStore(), limits: { leaseMs: 900 } });
    const run = await (await testHost(echo, options)).host.run(manifest([payStep]));
    const other = await testHost(echo, options);
    await new Promise((resolve) => setTimeout(resolve, 2000));
    expect(await other.host.recover()).toEqual([]);
    call.resolve("paid");
    expect((await run.result()).output).toBe("paid");
    expect(pay).toHaveBeenCalledOnce();
  });

  test("once lost, lets its worker record nothing and begin no write", async () => {
    const store = memoryStore();
    const pay = vi.fn();
    const asked = Promise.withResolvers();
    const answer = Promise.withResolvers();
    const script = () => {
      asked.resolve();
      return answer.promise;
    };
    const { host } = await testHost(script, paying(pay, { store }));
    const run = await host.run(manifest([prompt("a", "x"), payStep]));
    await asked.promise;
    const { length } = await store.get(run.id);
    await store.acquire(run.id, { holder: "another", ttlMs: 60_000 }, 1);
    answer.resolve("late");
    await expect(run.result()).rejects.toMatchObject({ code: "LEASE_LOST" });
    expect(await store.get(run.id)).toMatchObject({ length, lease: { holder: "another" } });
    expect(pay).not.toHaveBeenCalled();
  });
});

describe("a write in doubt", () => {
  async function inDoubt() {
    const store = memoryStore();
    const append = store.append.bind(store);
    const pay = vi
      .fn(() => "paid")
      .mockImplementationOnce(() => {
        store.append = async () => {
          store.append = append;
          throw new Error("disk full");
        };
      });
    const subject = await testHost(echo, paying(pay, { store }));
    const run = await subject.host.run(manifest([{ ...payStep, onError: "continue" }]));
    await expect(run.result()).rejects.toThrow("disk full");
    expect(await subject.resume(run.id)).toMatchObject({
      reason: "in-doubt",
      message: expect.stringContaining("--in-doubt"),
    });
    return { ...subject, pay, runId: run.id };
  }

  test.each([
    ["retry", { output: "paid" }, 2],
    ["skip", { output: { skipped: true } }, 1],
    ["fail", { error: { code: "IN_DOUBT" } }, 1],
  ])("is settled by %s", async (answer, result, calls) => {
    const { resume, runId, pay } = await inDoubt();
    expect(await resume(runId, { inDoubt: answer })).toMatchObject(result);
    expect(pay).toHaveBeenCalledTimes(calls);
    expect(new Set(pay.mock.calls.map(([, context]) => context.idempotencyKey)).size).toBe(1);
  });
});

describe("stopping a run", () => {
  test("by cancel from another host is final, and withdraws its approvals", async () => {
    const store = memoryStore();
    const first = await testHost(() => ({ stall: true }), { store });
    const other = await testHost(echo, { store });
    const busy = await first.host.run(manifest([prompt("a", "x")]));
    const { runId } = await first.run(manifest([gate()]));
    await Promise.all([other.host.cancel(busy.id), other.host.cancel(runId)]);
    expect((await busy.result()).status).toBe("cancelled");
    expect(await other.host.approvals()).toEqual([]);
    expect((await other.resume(runId)).status).toBe("cancelled");
    expect((await other.host.prune({ olderThanMs: 0 })).sort()).toEqual([busy.id, runId].sort());
  });

  test("by interrupt lets a write in flight finish, and leaves it resumable", async () => {
    const pay = vi.fn(() => {
      run.interrupt();
      return new Promise((resolve) => setTimeout(resolve, 30, "paid"));
    });
    const { host, resume } = await testHost(echo, paying(pay));
    const run = await host.run(manifest([{ ...payStep, outputVariable: "got" }, prompt("say", "{{ got }}")]));
    expect((await run.result()).reason).toBe("interrupted");
    expect((await resume(run.id)).output).toBe("<paid>");
    expect(pay).toHaveBeenCalledOnce();
  });
});
