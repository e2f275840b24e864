import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { crashSweep, scriptedModel } from "@reins/testkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fullAuto, manifest, prompt, startReceiver, testHost } from "../support/host.ts";

function script({ prompt, tools, turn, results }) {
  if (prompt.startsWith("fail")) return { status: 400 };
  if (tools.length > 0 && turn === 1) return { calls: tools.map((name) => ({ name, input: { query: prompt } })) };
  // Replies of different lengths take different times, so that branches finish in varied orders.
  return { text: `<${prompt}${results.map(({ output }) => output).join()}>`.slice(-60), delayMs: prompt.length % 3 };
}

async function subjectOf(agent, extra = {}) {
  let log = () => {};
  const receiver = await startReceiver(({ key, body }) => {
    log(key, body);
    return { body };
  });
  const write = (name, rest) => ({
    name,
    kind: "write",
    ...rest,
    run: (input, { idempotencyKey }) => {
      log(idempotencyKey, input, { once: !rest.recovery });
      return name;
    },
  });
  const actions = [
    write("pay", { irreversible: true }),
    write("mail", {}),
    write("tag", { recovery: "idempotent" }),
    { name: "look", kind: "read", run: () => "seen" },
  ];
  return {
    store: memoryStore,
    host(store, effect) {
      log = effect;
      return createHost({
        store,
        actions,
        policy: fullAuto,
        webhooks: receiver.webhooks,
        models: { default: scriptedModel(script) },
        ...extra,
      });
    },
    start: (host, runId) => host.run(agent, { runId, variables: { url: receiver.url } }),
  };
}

const hook = (id, body) => ({ id, type: "webhook", url: "{{ url }}/in", body });

test("every step type, nested, ends the same after a crash at any commit", { timeout: 240_000 }, async () => {
  const program = `const seen = await Promise.all([sdk.look({}), sdk.tag({ n: 1 })]);
    try { await sdk.pay({}) } catch (error) { return [seen, await error.request("why")] }`;
  const child = manifest([
    { id: "gate", type: "approval", prompt: "Go on with {{ row }}?" },
    {
      id: "cells",
      type: "loop",
      loop: { source: "row", concurrency: 2 },
      steps: [hook("tell", { cell: "{{ item }}" })],
    },
  ]);
  const steps = [
    prompt("left", "l", { outputVariable: "left" }),
    prompt("right", "rr", { outputVariable: "right" }),
    prompt("never", "x", { when: "left == right" }),
    prompt("broken", "fail", { retry: { attempts: 1, delayMs: 0 }, onError: "continue" }),
    {
      id: "rows",
      type: "loop",
      loop: { source: "rows", itemVariable: "row" },
      steps: [{ id: "sub", type: "sub-run", manifest: child }],
    },
    prompt("agent", "{{ left }}{{ right }}", { expert: "lead" }),
    { id: "mail", type: "tool", tool: "mail", input: { to: "{{ left }}" } },
    { id: "program", type: "script", code: program, tools: ["look", "tag", "pay"] },
    { id: "shout", type: "code", language: "bash", code: 'echo done; echo x > "$AGENT_OUTPUT_DIRECTORY/x.txt"' },
  ].map((step) => ({ ...step, includeInFinalOutput: true }));
  const experts = [
    { key: "lead", instruction: "Lead.", tools: ["look", "pay", "tag"], delegates: ["aide"] },
    { key: "aide", instruction: "Help.", tools: ["tag"] },
  ];
  const { quickJsIsolate } = await import("../../packages/code-mode/src/index.ts");
  const isolate = quickJsIsolate();
  const codeMode = { ...isolate, close: async () => {} };
  const subject = await subjectOf(manifest(steps, { variables: { url: "", rows: [[1, 2], [3]] } }), {
    experts,
    codeMode,
    sandbox: "none",
  });
  const report = await crashSweep(subject).finally(() => isolate.close());
  expect(report.crashes).toBeGreaterThan(50);
  expect(report.inDoubt).toBeGreaterThanOrEqual(3);
});

test("the sweep catches a write that claims to be safe to repeat, and is not", async () => {
  const subject = await subjectOf(manifest([{ id: "a", type: "tool", tool: "pay" }], { variables: { url: "" } }));
  const host = (store, effect) => {
    const run = (_input, { idempotencyKey }) => effect(idempotencyKey, null, { once: true });
    return createHost({ store, policy: fullAuto, actions: [{ name: "pay", kind: "write", recovery: "retry", run }] });
  };
  await expect(crashSweep({ ...subject, host })).rejects.toThrow(/a write was repeated/);
});

const name = fc.constantFrom("a", "b", "c");
const text = fc.tuple(name, name).map(([first, second]) => `{{ ${first} }}{{ ${second} }}`);
const common = {
  outputVariable: fc.option(name, { nil: undefined }),
  when: fc.option(
    name.map((key) => `${key}|length % 2 == 0`),
    { nil: undefined, freq: 2 },
  ),
};

function stepsOf(depth, effects) {
  const kinds = [
    { weight: 6, arbitrary: fc.record({ ...common, type: fc.constant("prompt"), prompt: text }) },
    {
      weight: 1,
      arbitrary: fc.record({
        ...common,
        type: fc.constant("prompt"),
        prompt: fc.constant("fail"),
        onError: fc.constantFrom("continue", "continue", "fail"),
      }),
    },
  ];
  if (effects) {
    const tool = fc.record({
      ...common,
      type: fc.constant("tool"),
      tool: fc.constantFrom("pay", "mail", "tag"),
      input: fc.record({ text }),
    });
    kinds.push({ weight: 2, arbitrary: tool }, { weight: 1, arbitrary: text.map((body) => hook("", { body })) });
  }
  if (depth > 0) {
    const steps = stepsOf(depth - 1, effects);
    const loop = fc.record({
      maxIterations: fc.constant(2),
      resultVariable: common.outputVariable,
      condition: common.when,
    });
    const child = steps.map((inner) => manifest(inner));
    kinds.push({ weight: 2, arbitrary: fc.record({ ...common, type: fc.constant("loop"), loop, steps }) });
    kinds.push({ weight: 1, arbitrary: fc.record({ ...common, type: fc.constant("sub-run"), manifest: child }) });
  }
  return fc
    .array(fc.oneof(...kinds), { minLength: 1, maxLength: effects ? 3 : 5 })
    .map((steps) => steps.map((step, index) => ({ ...step, id: `s${index}` })));
}

const randomManifest = (effects) =>
  stepsOf(2, effects).map((steps) => {
    const all = [...steps, prompt("last", "{{ a }}{{ b }}{{ c }}")].map((step) => ({
      ...step,
      includeInFinalOutput: true,
    }));
    return JSON.parse(JSON.stringify(manifest(all, { variables: { url: "", a: "1", b: "22", c: "333" } })));
  });

test("a random manifest gives the same result concurrently as one step at a time", async () => {
  const { run } = await testHost(script);
  const property = fc.asyncProperty(randomManifest(false), async (agent) => {
    const together = await run(agent);
    const inTurn = await run(agent, { execution: { mode: "sequential" } });
    expect([together.output, together.error]).toEqual([inTurn.output, inTurn.error]);
  });
  await fc.assert(property, { seed: 7, numRuns: 120 });
});

test("a random manifest ends the same after a crash at any commit", { timeout: 240_000 }, async () => {
  const property = fc.asyncProperty(randomManifest(true), async (agent) => {
    expect((await crashSweep(await subjectOf(agent))).crashes).toBeGreaterThan(0);
  });
  await fc.assert(property, { seed: 11, numRuns: 15, endOnFailure: true });
});
