import { memoryStore } from "@reins/store-memory";
import { expect, test, vi } from "vitest";
import { manifest } from "../support/host.ts";
import { day, timedHost } from "./support.ts";

const sign = (rest) => manifest([{ id: "sign", type: "approval", prompt: "Ship?", timeout: "2d", ...rest }]);
const expired = { approved: false, note: null, timedOut: true };

test("an expiry is a refusal, which fails the run unless `onDeny` says otherwise", async () => {
  const { run, after } = await timedHost();
  expect(await run(sign())).toMatchObject({ reason: "approval", until: day(2), approvals: [{ expiresAt: day(2) }] });
  await run(sign({ onDeny: "continue" }));
  expect(await after("1d")).toEqual([]);
  expect(await after("1d")).toMatchObject([{ error: { code: "APPROVAL_DENIED" } }, { output: expired }]);
});

test("an answer in time stands however late the run resumes, and a late one is refused before any process notices", async () => {
  const { host, run, resume, clock } = await timedHost();
  const inTime = await run(sign());
  const late = await run(sign({ onDeny: "continue" }));
  await host.approve(inTime.approvals[0].id);
  clock.advance("2d");
  expect(await host.approvals()).toEqual([]);
  const approveLate = () =>
    expect(host.approve(late.approvals[0].id)).rejects.toMatchObject({ code: "APPROVAL_EXPIRED" });
  await approveLate();
  expect(await resume(inTime.runId)).toMatchObject({ output: { approved: true } });
  expect(await resume(late.runId)).toMatchObject({ output: expired });
  await approveLate();
});

test.each(["answer", "expiry"])(
  "when an answer races the expiry and the %s is stored first, both sides agree",
  async (first) => {
    const store = memoryStore();
    const held = [];
    async function post(runId, key, message) {
      const { promise, resolve } = Promise.withResolvers();
      held.push(resolve);
      await promise;
      return store.post(runId, key, message);
    }
    const { host, run, resume, clock } = await timedHost({ store: { ...store, post } });
    const { runId, approvals } = await run(sign({ onDeny: "continue" }));
    const answered = host.approve(approvals[0].id).then(
      () => true,
      ({ code }) => code,
    );
    await expect.poll(() => held.length).toBe(1);
    clock.advance("2d");
    const resumed = resume(runId);
    await expect.poll(() => held.length).toBe(2);
    for (const release of first === "answer" ? held : held.reverse()) release();
    expect([await answered, (await resumed).output.approved]).toEqual(
      first === "answer" ? [true, true] : ["APPROVAL_EXPIRED", false],
    );
  },
);

test("the host's limit expires a tool call's approval, and a step cannot lengthen it", async () => {
  const pay = vi.fn();
  const { run, after } = await timedHost({
    limits: { approvalTimeoutMs: 86_400_000 },
    actions: [{ name: "pay", description: "Pays.", realm: "bank", kind: "write", input: { type: "object" }, run: pay }],
    script: ({ results }) => results[0]?.error.message ?? { calls: [{ name: "pay", input: {} }] },
  });
  expect(await run(manifest([{ id: "ask", type: "prompt", prompt: "Pay.", tools: ["pay"] }]))).toMatchObject({
    until: day(1),
  });
  expect(await after("1d")).toMatchObject([{ output: "Nobody answered before the request expired." }]);
  expect(pay).not.toHaveBeenCalled();
  expect(await run(sign())).toMatchObject({ until: day(2) });
  expect(await run(sign({ timeout: "12h" }))).toMatchObject({ until: day(1.5) });
});

test("a prompt that is open in the process closes at the deadline", async () => {
  const { run, clock } = await timedHost();
  let prompt: AbortSignal;
  function ask(_approval, signal) {
    prompt = signal;
    clock.advance("2d");
    return new Promise(() => {});
  }
  expect(await run(sign({ onDeny: "continue" }), { ask })).toMatchObject({ output: expired });
  expect(prompt.aborted).toBe(true);
});
