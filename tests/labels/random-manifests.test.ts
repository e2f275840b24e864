// A scripted model passes on every mark that it is shown, so a mark that arrives without its label is a lost label.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { crashSweep, scriptedModel } from "@reins/testkit";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, ofType } from "../support/host.ts";
import { company, labels, marks, namesOf } from "./support.ts";

const marksIn = (value) => Object.keys(marks).filter((label) => JSON.stringify(value ?? null).includes(marks[label]));

/** A prompt that starts `do a,b` makes those calls, one in each turn. */
const script =
  (delayMs) =>
  ({ prompt, messages, instructions, turn }) => {
    const text =
      marksIn([messages, instructions])
        .map((label) => marks[label])
        .join(" ") || "nothing";
    const name = /^do (\S+)/.exec(prompt)?.[1].split(",")[turn - 1];
    const inputs = {
      delegate__helper: { query: `do ${/ then (\S+)/.exec(prompt)?.[1]} ${text}` },
      run_code: { code: "return [vars.a, await sdk.crm.get({}), await sdk.mail.send({ text: vars.b })]" },
      read: { path: "notes/a.txt" },
      write: { path: "notes/a.txt", content: text },
    };
    return name
      ? { calls: [{ name, input: inputs[name] ?? { text } }], delayMs: delayMs() }
      : { text, delayMs: delayMs() };
  };

const variable = fc.constantFrom("a", "b", "c");
const readable = fc.oneof(variable, variable, fc.constantFrom("item", "loop.previous.output", "loop.outputs"));
const file = fc.constantFrom("notes/a.txt", "b.txt");
const toolNames = ["tickets__get", "crm__get", "crm__broken", "mail__send", "read", "write"];
const calls = fc.array(fc.constantFrom(...toolNames), { minLength: 1, maxLength: 3 });
const toolStep = (tool, input) => ({ type: "tool", tool, input });

const leaf = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom("tickets.get", "crm.get", "tickets.broken").map((name) => toolStep(name)) },
  {
    weight: 2,
    arbitrary: fc.tuple(readable, readable).map(([x, y]) => toolStep("mail.send", { text: `{{ ${x} }}{{ ${y} }}` })),
  },
  {
    weight: 2,
    arbitrary: fc
      .tuple(readable, readable)
      .map(([x, y]) => ({ type: "prompt", prompt: `say {{ ${x} }}`, systemPrompt: `mind {{ ${y} }}` })),
  },
  fc.tuple(file, readable).map(([path, name]) => toolStep("write", { path, content: `-{{ ${name} }}` })),
  fc.constantFrom("notes/a.txt", "b.txt", "customers/c.txt").map((path) => toolStep("read", { path })),
  fc.constantFrom(".", "notes").map((path) => toolStep("grep", { pattern: ".", path })),
  fc
    .tuple(calls, readable)
    .map(([names, x]) => ({ type: "prompt", tools: toolNames, prompt: `do ${names} {{ ${x} }}` })),
  fc.tuple(calls, readable).map(([names, x]) => ({
    type: "prompt",
    expert: "lead",
    prompt: `do delegate__helper,mail__send then ${names} {{ ${x} }}`,
  })),
  fc.constant({ type: "prompt", mode: "code", tools: toolNames, prompt: "do run_code" }),
  fc
    .constantFrom("return vars.a", "return vars", "throw new Error(String(vars.b))", "return eval('va' + 'rs')")
    .map((code) => ({ type: "script", code })),
);

const common = fc.record({
  outputVariable: variable,
  onError: fc.constantFrom("continue", "continue", undefined),
  when: fc.option(
    variable.map((name) => `${name} != "x"`),
    { freq: 2, nil: undefined },
  ),
});
const blockOf = (step, maxLength) =>
  fc.array(
    fc.tuple(step, common).map(([own, more]) => ({ ...more, ...own })),
    { minLength: 2, maxLength },
  );
const containerOf = (inner) =>
  fc.oneof(
    fc.record({
      type: fc.constant("loop"),
      loop: fc.record(
        { source: variable, maxIterations: fc.constant(2), resultVariable: variable, delimiter: fc.constant(" ") },
        { requiredKeys: ["maxIterations"] },
      ),
      steps: blockOf(inner, 3),
    }),
    fc.record(
      {
        type: fc.constant("sub-run"),
        manifest: blockOf(inner, 3).map((steps) => ({ steps })),
        variableMappings: fc.record({ a: variable, b: variable }, { noNullPrototype: true }),
      },
      { requiredKeys: ["type", "manifest"] },
    ),
  );
const steps = blockOf(fc.oneof(leaf, leaf, containerOf(fc.oneof(leaf, leaf, leaf, containerOf(leaf)))), 7);

const variables = { a: "one", b: "two", c: "three" };

/** Gives each step an id, and keeps the names of a loop out of the steps that are in none. */
function withIds(list, inLoop) {
  return list.map((given, index) => {
    const text = JSON.stringify({ ...given, steps: undefined, manifest: undefined });
    const step = {
      ...JSON.parse(inLoop ? text : text.replace(/\{\{ (item|loop\S+) \}\}/g, "{{ c }}")),
      id: `s${index}`,
    };
    if (given.steps) step.steps = withIds(given.steps, true);
    if (given.manifest) step.manifest = manifest(withIds(given.manifest.steps, false), { variables });
    return step;
  });
}

const experts = [
  { key: "lead", instruction: "Lead.", tools: toolNames, delegates: ["helper"] },
  { key: "helper", instruction: "Help.", tools: toolNames },
];
const newWorkspace = () => project({ "customers/c.txt": marks.private, "notes/a.txt": "a", "b.txt": "b" });

function hostIn(store, workspace, delayMs = () => 0) {
  return createHost({
    store,
    workspace,
    experts,
    snapshots: false,
    models: { default: scriptedModel(script(delayMs)) },
    actions: company(),
    policy: { ...fullAuto, labels: { ...labels, privatePaths: ["customers/**"] } },
  });
}

/** Approves whatever the run asks, each time from a suspension, and gives its events. */
async function toTheEnd(host, started) {
  let result = await (await started).result();
  while (result.status === "suspended") {
    for (const { id } of result.approvals) await host.approve(id, { wake: false });
    result = await (await host.resume(result.runId)).result();
  }
  return Array.fromAsync(host.events(result.runId));
}

/** Gives the number of calls that would have sent both marks. */
function expectMarksLabelled(events) {
  let both = 0;
  for (const event of events) {
    if (event.type.startsWith("step.") || event.type === "task.started") {
      const shown = [event.output, event.error, event.messages, event.instructions];
      expect(namesOf(event.labels), event.path).toEqual(expect.arrayContaining(marksIn(shown)));
    }
    if (event.type !== "authority.decided" || (event.tool !== "mail__send" && event.tool !== "mail.send")) continue;
    const { input } = events.findLast(
      ({ type, path, seq }) => type === "tool.proposed" && path === event.path && seq < event.seq,
    );
    expect(namesOf(event.labels), event.path).toEqual(expect.arrayContaining(marksIn(input)));
    expect(event.rule === "labels.flow", event.path).toBe(namesOf(event.labels).length === 2);
    if (marksIn(input).length === 2) both++;
  }
  return both;
}

const labelsByPlace = (events) =>
  Object.fromEntries(
    events
      .filter(({ type }) => /^(step\.completed|authority|task\.)/.test(type))
      .map(({ type, path, labels }) => [`${path} ${type}`, labels]),
  );

/** One host for many manifests. Each starts from the same files. */
async function reusableHost(delayMs) {
  const workspace = newWorkspace();
  const host = await hostIn(memoryStore(), workspace, delayMs);
  onTestFinished(() => host.close());
  function run(definition, options) {
    for (const path of ["notes/a.txt", "b.txt"]) writeFileSync(join(workspace, path), "plain");
    return toTheEnd(host, host.run(definition, options));
  }
  return { host, run };
}

const manifests = steps.map((list) => manifest(withIds(list, false), { variables }));

test("a marked string never reaches a step, a task or an outbound call without its label, in a fork either", async () => {
  const { host, run } = await reusableHost();
  let stopped = 0;
  await fc.assert(
    fc.asyncProperty(manifests, fc.nat(), async (definition, choice) => {
      const events = await run(definition);
      stopped += expectMarksLabelled(events);
      const from = `s${choice % definition.steps.length}`;
      expectMarksLabelled(await toTheEnd(host, host.fork(events[0].runId, { from })));

      // The plan has warned of every step that asks.
      const { warnings } = await host.plan(definition);
      const warned = warnings
        .filter(({ message }) => message.includes("both labels"))
        .map(({ path }) => path.filter(Number.isInteger).join());
      for (const { path, rule } of ofType(events, "authority.decided")) {
        if (rule === "labels.flow") expect(warned).toContain(path.match(/(?<=s)\d+/g).join());
      }
    }),
    { seed: 7, numRuns: 30, endOnFailure: true },
  );
  expect(stopped).toBeGreaterThan(5);
});

test("a replay, other timing and a run with no suspension give the same labels", async () => {
  let tick = 0;
  const [quick, slow] = [await reusableHost(), await reusableHost(() => tick++ % 3)];
  await fc.assert(
    fc.asyncProperty(manifests, async (definition) => {
      const events = await quick.run(definition);
      expect((await quick.host.replay(events[0].runId)).difference).toBeUndefined();
      const unbroken = await slow.run(definition, { ask: async () => ({ approved: true }) });
      expect(labelsByPlace(unbroken)).toEqual(labelsByPlace(events));
    }),
    { seed: 8, numRuns: 8, endOnFailure: true },
  );
});

test("a crash at any commit leaves the same labels", async () => {
  const definition = manifest(
    withIds([
      { ...toolStep("tickets.broken"), onError: "continue", outputVariable: "a" },
      {
        type: "loop",
        loop: { maxIterations: 1 },
        steps: [toolStep("write", { path: "notes/a.txt", content: "-{{ a }}" })],
      },
      { type: "prompt", expert: "lead", prompt: "do delegate__helper,mail__send then read,crm__get" },
    ]),
    { variables },
  );
  const asked = new Set();
  let workspace = "";
  const report = await crashSweep({
    store() {
      workspace = newWorkspace();
      return memoryStore();
    },
    host: (store) => hostIn(store, workspace),
    start: (host, runId) => host.run(definition, { runId }),
    approves: ({ labels: trails }) => asked.add(JSON.stringify(trails)) && true,
  });
  expect(report.crashes).toBeGreaterThan(10);
  expect([...asked].map((trails) => JSON.parse(trails).map(({ source, via }) => [source, ...via]))).toEqual([
    [["tickets.broken", "variable a", "file notes/a.txt"], ["crm.get"]],
  ]);
});
