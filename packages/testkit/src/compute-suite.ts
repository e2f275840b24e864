import assert from "node:assert/strict";
import type { Approval, ManifestInput, RunEvent } from "@reins/core";
import {
  type ComputeFixture,
  type ComputeSubject,
  openComputeFixture,
  type Reaction,
  type SuiteRun,
} from "./compute-suite-setup.ts";
import { until } from "./until.ts";

type Cases = Record<string, (fixture: ComputeFixture) => Promise<void>>;
type Step = ManifestInput["steps"][number];

const manifestOf = (...steps: Step[]): ManifestInput => ({ schemaVersion: "1.0", name: "case", steps });
const prompt = (id: string, text = id): Step => ({ id, type: "prompt", prompt: text });
const gate: Step = { id: "gate", type: "approval", prompt: "Go on?" };
const call = (action: "look" | "put" | "send", tag: string, ...reactions: Reaction[]): Step => ({
  id: tag,
  type: "tool",
  tool: `world.${action}`,
  input: { tag, reactions },
});

async function collect(events: AsyncIterable<RunEvent>): Promise<RunEvent[]> {
  const seen: RunEvent[] = [];
  for await (const event of events) seen.push(event);
  return seen;
}

const recorded = (events: RunEvent[]): RunEvent[] => events.filter(({ type }) => type !== "text.delta");

/** Steps that run side by side may interleave in any way, and so may the checkpoints after them. */
function byStep(events: RunEvent[]): Record<string, unknown[]> {
  const steps: Record<string, unknown[]> = {};
  for (const { runId: _runId, seq: _seq, time: _time, ...event } of events) {
    const key = event.type === "checkpoint.saved" ? `${event.stepId} saved` : (event.stepId ?? "");
    steps[key] = [...(steps[key] ?? []), JSON.parse(JSON.stringify(event))];
  }
  return steps;
}

async function assertEnds(run: SuiteRun, status: string, reason?: string): Promise<void> {
  const result = await run.result();
  assert.deepEqual([result.status, result.reason], [status, reason], JSON.stringify(result));
  assert.equal((await collect(run.events())).at(-1)?.type, `run.${status}`);
}

const threeSteps = manifestOf(
  { id: "left", type: "prompt", prompt: "tides 🌊", tools: ["world.look"], outputVariable: "left" },
  { id: "right", type: "prompt", prompt: "moons", outputVariable: "right" },
  { id: "both", type: "prompt", prompt: "{{ left }} and {{ right }}" },
);

const commonCases: Cases = {
  async "a manifest gives the output, and each step the events, that it gives inline"({ host, inline }) {
    const remote = await host.run(threeSteps);
    const local = await inline.run(threeSteps);
    const [seen, expected] = await Promise.all([collect(remote.events()), collect(local.events())]);
    assert.deepEqual(byStep(recorded(seen)), byStep(recorded(expected)));
    assert.deepEqual({ ...(await remote.result()), runId: "" }, { ...(await local.result()), runId: "" });
    await assertEnds(remote, "completed");

    const stored = await collect(host.events(remote.id));
    assert.deepEqual(
      stored.map(({ seq }) => seq),
      recorded(seen).map((_, index) => index + 1),
    );
    assert.deepEqual(await collect(host.events(remote.id, { after: 3 })), stored.slice(3));
    assert.deepEqual(await collect((await host.resume(remote.id)).events()), stored.slice(-1));
  },

  async "a failure is a result, and is not tried again"({ host }) {
    const run = await host.run(manifestOf(prompt("ask", "refuse")));
    await assertEnds(run, "failed");
    assert.ok(!(await collect(host.events(run.id))).some(({ type }) => type === "run.resumed"));
  },

  async "a run suspends for an approval, and goes on once it is given"({ host, calls }) {
    const run = await host.run(manifestOf(call("send", "before-gate"), gate, call("send", "after-gate")));
    await assertEnds(run, "suspended", "approval");
    assert.equal(calls("after-gate").length, 0);
    await host.approve((await run.result()).approvals?.[0]?.id ?? "");
    await assertEnds(await host.resume(run.id), "completed");
    assert.deepEqual([calls("before-gate").length, calls("after-gate").length], [1, 1]);
  },

  async "a resume carries a new budget"({ host }) {
    const run = await host.run(manifestOf(prompt("one"), { ...prompt("two"), after: ["one"] }), {
      budget: { maxTotalTokens: 1 },
    });
    await assertEnds(run, "suspended", "budget");
    await assertEnds(await host.resume(run.id, { budget: { maxTotalTokens: 1_000_000 } }), "completed");
  },

  async "a live run cannot be resumed, and can be cancelled"({ host, calls }) {
    const run = await host.run(manifestOf(call("look", "cancelled", "hold"), call("send", "never")));
    await until("the call is in flight", () => calls("cancelled").length === 1);
    await assert.rejects(host.resume(run.id), { code: "RUN_BUSY" });
    await run.cancel();
    await assertEnds(run, "cancelled");
    assert.equal(calls("never").length, 0);
  },

  async "an interrupted run stays stopped until it is recovered"({ host, calls }) {
    const run = await host.run(manifestOf(call("send", "kept"), call("look", "interrupted", "hold")));
    await until("the call is in flight", () => calls("interrupted").length === 1);
    run.interrupt();
    await assertEnds(run, "suspended", "interrupted");
    const recovered = (await host.recover()).find(({ id }) => id === run.id) ?? assert.fail("It was not recovered.");
    await assertEnds(recovered, "completed");
    assert.equal((await collect(recovered.events()))[0]?.type, "run.resumed");
    assert.deepEqual([calls("kept").length, calls("interrupted").length], [1, 2]);
  },

  async "a run that was only just submitted is not abandoned, and can be interrupted"({ host }) {
    const run = await host.run(manifestOf(call("look", "fresh", "hold")));
    assert.equal((await host.get(run.id)).abandoned, false);
    assert.ok(!(await host.recover()).some(({ id }) => id === run.id));
    run.interrupt();
    await assertEnds(run, "suspended", "interrupted");
    await run.cancel();
  },
};

const streamingCases: Cases = {
  async "live text comes in its place, whatever else the worker prints"({ host }) {
    const noisy: Step = { id: "noise", type: "tool", tool: "world.look", input: { tag: "noise", noisy: true } };
    const run = await host.run(manifestOf(noisy, prompt("speak", "naïve 🌊")));
    const events = (await collect(run.events())).filter(({ type }) => /^(model|text)\./.test(type));
    assert.deepEqual(
      events.map(({ type }) => type),
      ["model.started", "text.delta", "text.delta", "model.completed"],
    );
    assert.equal(
      events.map((event) => (event.type === "text.delta" ? event.text : "")).join(""),
      "Answer to: naïve 🌊",
    );
  },

  async "an approval is asked in place"({ host }) {
    const asked: string[] = [];
    const ask = async ({ reason }: Approval): Promise<{ approved: boolean; by: string }> => {
      asked.push(reason);
      return { approved: true, by: "Ada" };
    };
    const run = await host.run(manifestOf(gate, call("send", "asked")), { ask });
    await assertEnds(run, "completed");
    assert.deepEqual(asked, ["Go on?"]);
    assert.ok((await collect(run.events())).some((event) => event.type === "approval.resolved" && event.by === "Ada"));
  },
};

const isolatedCases: Cases = {
  async "a dead worker's run goes on, and a repeated write keeps its key"({ host, calls }) {
    const run = await host.run(manifestOf(call("send", "finished"), call("put", "repeated", "kill")));
    const events = await collect(run.events());
    await assertEnds(run, "completed");
    assert.deepEqual(events, await collect(host.events(run.id)));
    assert.deepEqual([calls("finished").length, calls("repeated").length, new Set(calls("repeated")).size], [1, 2, 1]);
  },

  async "an answer for a call in doubt is not used again after another death"({ host, calls }) {
    const run = await host.run(manifestOf(call("send", "doubted", "kill", "kill")));
    await assertEnds(run, "suspended", "in-doubt");
    await assertEnds(await host.resume(run.id, { inDoubt: "retry" }), "suspended", "in-doubt");
    await assertEnds(await host.resume(run.id, { inDoubt: "skip" }), "completed");
    assert.equal(calls("doubted").length, 2);
  },

  async "a detached run goes on with nobody waiting"({ host, calls, release }) {
    const run = await host.run(manifestOf(call("look", "detached", "hold"), prompt("after")), { detach: true });
    await until("the call is in flight", () => calls("detached").length === 1);
    release("detached");
    await until("the run completes", async () => (await host.get(run.id)).status === "completed");
    await assertEnds(run, "completed");
  },
};

/**
 * The compute contract as cases for any test runner. They share one set of workers, so run them one at a time and
 * call `close` after the last.
 */
export function computeSuite(subject: ComputeSubject): {
  cases: { name: string; run(): Promise<void> }[];
  close(): Promise<void>;
} {
  let fixture: Promise<ComputeFixture> | undefined;
  const cases = { ...commonCases, ...(subject.streams && streamingCases), ...(subject.isolated && isolatedCases) };
  return {
    cases: Object.entries(cases).map(([name, check]) => ({
      name,
      async run() {
        fixture ??= openComputeFixture(subject);
        await check(await fixture);
      },
    })),
    close: async () => (await fixture?.catch(() => undefined))?.close(),
  };
}
