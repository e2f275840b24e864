import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "@reins/core";
import { createHost } from "@reins/host";
import { memoryStore } from "@reins/store-memory";
import { scriptedModel } from "@reins/testkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { project } from "../support/cli.ts";
import { fullAuto, manifest, ofType, prompt } from "../support/host.ts";
import { harnessOf, limited, movingHost, pay, payer, paying, stuckPayer } from "./support.ts";

const [one, two] = ["acme/one", "acme/two"];
const askForBob = [{ tool: "pay", when: "input.to == 'bob'", decision: "ask" }];

test.each([
  ["native", one],
  [one, "native"],
  [one, two],
])("a task goes on from %s to %s with its write kept", async (from, to) => {
  const scriptOf = (name) => (name === from ? stuckPayer() : payer(name));
  const runtimes = { [one]: harnessOf(scriptOf(one)), [two]: harnessOf(scriptOf(two)) };
  const { run, resume, paid, moves, allEvents, expectReplays } = await movingHost(
    { default: scriptOf("native") },
    { runtimes },
  );
  const { runId, reason } = await run(paying(), { runtime: from });

  const { output } = await resume(runId, { runtime: to });

  expect([reason, output, paid]).toEqual(["rate-limit", `Paid, says ${to}.`, ["ann", "bob"]]);
  expect(await moves(runId)).toEqual([`${from} > ${to}: requested`]);
  const events = await allEvents(runId);
  expect(ofType(events, "model.completed").map(({ turn }) => turn)).toEqual([1, 2, 3]);
  expect(new Set(ofType(events, "tool.completed").map(({ path }) => path)).size).toBe(2);
  await expectReplays(runId);
});

test("each reply is priced by the model that gave it", async () => {
  const usage = { inputTokens: 1_000_000, outputTokens: 0 };
  const counted = (script) => (request) => {
    const reply = script(request);
    return { ...(typeof reply === "string" ? { text: reply } : reply), usage };
  };
  const { run, resume, moves } = await movingHost({
    default: { script: counted(stuckPayer()), price: { input: 100, output: 0 }, contextWindow: 1e7 },
    spare: { script: counted(payer("spare")), price: { input: 1, output: 0 }, contextWindow: 1e7 },
  });
  const { runId } = await run(paying());

  const result = await resume(runId, { model: "spare" });

  expect([result.output, result.usage.costUsd]).toEqual(["Paid, says spare.", 102]);
  expect(await moves(runId)).toEqual(["default > spare: requested"]);
});

test.each([
  ["native", one],
  [one, "native"],
])("an approval that waits on %s survives a move to %s, which a later resume follows", async (from, to) => {
  const { host, run, resume, paid, moves, expectReplays } = await movingHost(
    { default: payer("native") },
    { runtimes: { [one]: harnessOf(payer(one)) }, rules: askForBob },
  );
  const { runId, approvals } = await run(paying(), { runtime: from });

  const moved = await resume(runId, { runtime: to });
  expect([moved.approvals, paid]).toEqual([approvals, ["ann"]]);
  await expectReplays(runId);
  await host.approve(approvals[0].id);
  const { output } = await resume(runId);

  expect([output, paid]).toEqual([`Paid, says ${to}.`, ["ann", "bob"]]);
  expect(await moves(runId)).toHaveLength(1);
  await expectReplays(runId);
});

test.each([
  ["native", one],
  [one, "native"],
])("a model that repeats the last write of %s on %s has to ask", async (from, to) => {
  const scriptOf = (name) => (name === from ? stuckPayer() : () => pay("ann"));
  const { run, resume, paid } = await movingHost(
    { default: scriptOf("native") },
    { runtimes: { [one]: harnessOf(scriptOf(one)) } },
  );
  const { runId } = await run(paying(), { runtime: from });

  const { reason, events } = await resume(runId, { runtime: to });

  expect([reason, paid]).toEqual(["approval", ["ann"]]);
  expect(ofType(events, "authority.decided")).toMatchObject([{ rule: "resume.repeated-write" }]);
});

test("later steps and forks follow a move, but a step that names another runtime keeps it", async () => {
  const runtimes = { [one]: harnessOf(stuckPayer()), [two]: harnessOf(() => "Two.") };
  const { host, run, resume, allEvents, expectReplays } = await movingHost(
    { default: (request) => (request.tools.length > 0 ? payer("native")(request) : "Native.") },
    { runtimes },
  );
  const steps = [
    ...paying({ runtime: one }).steps,
    prompt("free", "Go."),
    prompt("left", "Go.", { runtime: one }),
    prompt("own", "Go.", { runtime: two }),
  ];
  const { runId } = await run(manifest(steps), { runtime: one, model: "robot", execution: { mode: "sequential" } });
  const startsOf = async (id) => ofType(await allEvents(id), "task.started").map(({ runtime }) => runtime);

  await resume(runId, { runtime: "native" });
  const fork = await host.fork(runId, { from: "free" });
  const elsewhere = await host.fork(runId, { from: "free", runtime: two });
  await Promise.all([fork.result(), elsewhere.result()]);

  expect(await startsOf(runId)).toEqual([one, "native", "native", two]);
  expect(await startsOf(fork.id)).toEqual(["native", "native", two]);
  expect(await startsOf(elsewhere.id)).toEqual([two, one]);
  await expectReplays(runId);
  await expectReplays(fork.id);
});

test("a delegate in mid-task moves with its parent, and one that does not declare the runtime stays", async () => {
  const asks = (name) => ({ calls: [{ name: `delegate__${name}`, input: { query: "Go." } }] });
  const lead = ({ results }) => [asks("payer"), asks("homebody")][results.length] ?? "Led.";
  const experts = [
    { key: "lead", instruction: "Lead.", tools: ["pay"], delegates: ["payer", "homebody"], runtime: [one, "native"] },
    { key: "payer", instruction: "Pay.", tools: ["pay"], runtime: [one, "native"] },
    { key: "homebody", instruction: "Stay.", runtime: [one] },
  ];
  const harnesses = { Lead: harnessOf(lead), Pay: harnessOf(stuckPayer()), Stay: harnessOf(() => "Stayed.") };
  const roleIn = (instructions) => /Lead|Pay|Stay/.exec(instructions)[0];
  const harness = { durability: "continued", run: (task, at) => harnesses[roleIn(task.instructions)].run(task, at) };
  const { host, resume, paid, moves, allEvents, expectReplays } = await movingHost(
    { default: (request) => (roleIn(request.instructions) === "Lead" ? lead : payer("native"))(request) },
    { experts, runtimes: { [one]: harness } },
  );
  const { runId } = await (await host.runExpert("lead", "Go.")).result();

  const { output, events } = await resume(runId, { runtime: "native" });

  expect([output, paid]).toEqual(["Led.", ["ann", "bob"]]);
  expect(ofType(events, "notice")).toMatchObject([{ message: expect.stringContaining('"homebody" does not declare') }]);
  expect(await moves(runId)).toHaveLength(2);
  expect(ofType(await allEvents(runId), "task.started").at(-1)).toMatchObject({ expert: "homebody", runtime: one });
  await expectReplays(runId);
});

test.each([
  [{ runtime: two }, 'The Expert "payer" does not work on acme/two'],
  [{ runtime: "nativ" }, 'Did you mean "native"'],
  [{ runtime: one }, "This policy cannot be enforced."],
  [{ model: "spear" }, 'The host has no model "spear"'],
  [{ model: "" }, "model"],
])("%j is refused, and nothing is recorded", async (options, message) => {
  const problems = [{ severity: "error", message: "This policy cannot be enforced." }];
  const runtimes = {
    [one]: { ...harnessOf(payer(one)), check: async () => ({ problems }) },
    [two]: harnessOf(payer(two)),
  };
  const { host, allEvents } = await movingHost({ default: stuckPayer(), spare: payer("spare") }, { runtimes });
  const expert = { key: "payer", instruction: "Pay.", tools: ["pay"], runtime: ["native", one] };
  const { runId } = await (await host.runExpert(expert, "Go.")).result();
  const before = await allEvents(runId);

  const error = await host.resume(runId, options).catch((thrown) => thrown);

  expect([error.code, `${error.message} ${error.hint}`]).toEqual(["INVALID_INPUT", expect.stringContaining(message)]);
  expect(await allEvents(runId)).toEqual(before);
});

test("a completed run says that nothing is moved", async () => {
  const { run, resume } = await movingHost({ default: payer("native"), spare: payer("spare") });
  const { runId } = await run(paying());

  expect(await resume(runId, { model: "spare" })).toMatchObject({
    output: "Paid, says native.",
    warnings: [{ message: expect.stringContaining("nothing is moved") }],
  });
});

test("the turn limit counts the turns on every runtime", async () => {
  let count = 0;
  const { run, resume, allEvents } = await movingHost(
    { default: stuckPayer(), spare: () => pay(`guest ${count++}`) },
    { limits: { maxTurns: 3 } },
  );
  const { runId } = await run(paying());

  const { error } = await resume(runId, { model: "spare" });

  expect(error).toMatchObject({ code: "TURN_LIMIT", message: "The task did not finish in 3 turns." });
  expect(ofType(await allEvents(runId), "model.completed")).toHaveLength(3);
});

test("an answer that does not fit its schema is mended on the runtime that the task was moved to", async () => {
  const { run, resume, paid, expectReplays } = await movingHost({
    default: ({ results, turn }) => (results.length === 0 ? pay("ann") : turn === 2 ? "No JSON." : limited()),
    spare: ({ turn }) => (turn === 3 ? "Still none." : '{"paid":1}'),
  });
  const { runId } = await run(paying({ outputSchema: { type: "object" } }));

  const { output } = await resume(runId, { model: "spare" });

  expect([output, paid]).toEqual([{ paid: 1 }, ["ann"]]);
  await expectReplays(runId);
});

test("a moved run goes on in a host that no longer has its first model, and its export replays", async () => {
  const store = memoryStore();
  const { run } = await movingHost({ default: payer("native"), old: stuckPayer() }, { store });
  const { runId } = await run(paying(), { model: "old" });
  const { host, resume } = await movingHost({ spare: payer("spare") }, { store });

  const { output } = await resume(runId, { model: "spare" });

  const file = join(project(), "run.jsonl");
  writeFileSync(file, (await Array.fromAsync(host.export(runId))).join(""));
  const bare = await createHost({ store: "memory:", models: { default: scriptedModel([]) } });
  const { difference } = await bare.replay(file);
  await bare.close();
  expect([output, difference]).toEqual(["Paid, says spare.", undefined]);
});

test("wherever a task is moved, and however often, each write is made once and the run replays", async () => {
  const places = [{ runtime: "native" }, { runtime: "native", model: "spare" }, { runtime: one }, { runtime: two }];
  const stages = fc.array(fc.record({ place: fc.constantFrom(...places), writes: fc.nat(2) }), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(stages, async (planned) => {
      let allowed = 1;
      let isLast = false;
      const script = ({ results }) => {
        if (results.length < allowed) return { ...pay(results.length), text: `Paying ${results.length}.` };
        return isLast ? "Done." : limited();
      };
      const { run, resume, paid, expectReplays } = await movingHost(
        { default: script, spare: script },
        { runtimes: { [one]: harnessOf(script), [two]: harnessOf(script) } },
      );
      const { runId } = await run(paying());
      for (const { place, writes } of planned) {
        allowed += writes;
        expect((await resume(runId, place)).reason).toBe("rate-limit");
      }
      isLast = true;

      expect((await resume(runId)).output).toBe("Done.");
      expect(paid).toEqual([...Array(allowed).keys()]);
      await expectReplays(runId);
    }),
    { seed: 18, numRuns: 25 },
  );
});

test.each([
  ["native", one],
  [one, "native"],
])("messages that were sent before and after a move from %s to %s are each heard once", async (from, to) => {
  const heard = [];
  const listen = ({ messages }) => heard.push(...messages.filter(({ role }) => role === "user").map(textOf));
  const stuck = harnessOf(stuckPayer());
  const listener = {
    durability: "continued",
    run: async (task) => listen(task) && { text: "Heard.", finishReason: "stop" },
  };
  const { host, run, resume, expectReplays } = await movingHost(
    { default: from === "native" ? stuckPayer() : (request) => listen(request) && "Heard." },
    { runtimes: { [one]: from === one ? stuck : listener } },
  );
  const { runId } = await run(paying(), { runtime: from });
  await host.send(runId, "First.");
  await resume(runId);
  await host.send(runId, "Second.");

  const { output } = await resume(runId, { runtime: to });

  expect([output, heard]).toEqual(["Heard.", ["Pay them.", "First.", "Second."]]);
  await expectReplays(runId);
});

test("a follow-up has the calls from before and after a move, each once", async () => {
  const { host, run, resume } = await movingHost(
    { default: (request) => (request.prompt === "Count." ? `${request.results.length}` : payer("native")(request)) },
    { runtimes: { [one]: harnessOf(stuckPayer()) } },
  );
  const { runId } = await run(paying(), { runtime: one });
  await resume(runId, { runtime: "native" });

  const followUp = await host.runExpert({ key: "counter", instruction: "Count." }, "Count.", { continue: runId });

  expect((await followUp.result()).output).toBe("2");
});

test.each([
  ["native", one],
  [one, "native"],
])("what a task was shown on %s still holds its labels on %s", async (from, to) => {
  const tool = (name, kind) => ({ name, description: name, kind, run: () => "Text." });
  const calls = (...names) => ({ calls: names.map((name) => ({ name, input: {} })) });
  const scriptOf = (name) => (request) => {
    if (name === to) return request.results.length === 2 ? calls("mail") : "Sent.";
    return request.results.length === 0 ? calls("ticket", "record") : limited();
  };
  const { run, resume } = await movingHost(
    { default: scriptOf("native") },
    {
      runtimes: { [one]: harnessOf(scriptOf(one)) },
      actions: [tool("ticket", "read"), tool("record", "read"), tool("mail", "write")],
      policy: { ...fullAuto, labels: { untrusted: ["ticket"], private: ["record"], outbound: ["mail"] } },
    },
  );
  const { runId } = await run(paying({ tools: ["ticket", "record", "mail"] }), { runtime: from });

  const { events } = await resume(runId, { runtime: to });

  expect(ofType(events, "authority.decided")).toMatchObject([{ tool: "mail", rule: "labels.flow" }]);
});

test.each([
  ["native", "codex", "cannot be given to codex"],
  ["codex", "native", "sent"],
])("a PDF for a run that was moved from %s to %s is judged by where the run is now", async (from, to, outcome) => {
  const runtimes = { codex: harnessOf(stuckPayer()) };
  const { host, run, resume } = await movingHost({ default: stuckPayer() }, { runtimes });
  const { runId } = await run(paying(), { runtime: from });
  expect((await resume(runId, { runtime: to })).status).toBe("suspended");

  const sending = host.send(runId, [{ type: "file", name: "a.pdf", mediaType: "application/pdf", data: "JVBERi0=" }]);

  expect(await sending.then(() => "sent", String)).toContain(outcome);
});
