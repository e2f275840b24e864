import { memoryStore } from "@reins/store-memory";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { action, calling } from "../replay/support.ts";
import { harnessName, scriptedHarness } from "../support/harness.ts";
import { fullAuto, manifest, prompt, testHost } from "../support/host.ts";

const actions = [action("look", () => "Seen.")];
const looking = (more = {}) => manifest([prompt("a", "Look.", { tools: ["look"], ...more })]);
const looks = (times, answer = "Done.") => {
  return ({ results }) => (results.length < times ? calling("look") : answer);
};

test("raising maxTurns from 101 to 105 and resuming pays only for the turns that were missing", async () => {
  const store = memoryStore();
  const first = await testHost(looks(103), { store, actions, limits: { maxTurns: 101 } });
  const { runId, error } = await first.run(looking());
  expect(error.code).toBe("TURN_LIMIT");

  expect((await first.resume(runId)).error.code).toBe("TURN_LIMIT");
  expect(first.model.requests).toHaveLength(101);

  const second = await testHost(looks(103), { store, actions, limits: { maxTurns: 105 } });
  expect((await second.resume(runId)).output).toBe("Done.");
  expect(second.model.requests.map(({ turn }) => turn)).toEqual([102, 103, 104]);
  expect(await second.host.replay(runId)).toMatchObject({ matches: true });
});

test("a harness goes on from its transcript when maxTurns is raised", async () => {
  const look = vi.fn(() => "Seen.");
  const harness = scriptedHarness(({ length }) => (length < 6 ? { calls: [["look"]] } : { text: "Done." }));
  const options = { store: memoryStore(), actions: [action("look", look)], runtimes: { [harnessName]: harness } };
  const first = await testHost([], { ...options, limits: { maxTurns: 4 } });
  const { runId, error } = await first.run(looking({ runtime: harnessName }));
  const second = await testHost([], { ...options, limits: { maxTurns: 10 } });

  expect([error.code, (await second.resume(runId)).output]).toEqual(["TURN_LIMIT", "Done."]);
  expect(look).toHaveBeenCalledTimes(6);
});

test("however a limit is raised, and wherever the task is nested, each turn is paid for once", async () => {
  const nestings = [
    (step) => step,
    (step) => ({ id: "each", type: "loop", loop: { maxIterations: 1 }, steps: [step] }),
    (step) => ({ id: "sub", type: "sub-run", manifest: manifest([step]) }),
  ];
  const limits = fc.array(fc.integer({ min: 1, max: 8 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(limits, fc.constantFrom(...nestings), async ([initial, ...later], nest) => {
    const store = memoryStore();
    const turns = [];
    const script = (request) => turns.push(request.turn) && looks(8)(request);
    const hostWith = (maxTurns) => testHost(script, { store, actions, limits: { maxTurns } });
    const { runId } = await (await hostWith(initial)).run(manifest(looking().steps.map(nest)));
    for (const maxTurns of later) await (await hostWith(maxTurns)).resume(runId);
    const last = await hostWith(9);

    expect((await last.resume(runId)).status).toBe("completed");
    expect(turns).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect(await last.host.replay(runId)).toMatchObject({ matches: true });
  });
  await fc.assert(property, { seed: 12, numRuns: 20 });
});

test("an Expert's own limit cannot be raised, so a resume starts its task again, as `retry` does", async () => {
  const experts = [{ key: "brief", instruction: "Look.", tools: ["look"], maxTurns: 2 }];
  const { run, resume, model } = await testHost(looks(9), { actions, experts, limits: { maxTurns: 3 } });
  await resume((await run(looking({ expert: "brief" }))).runId);
  await run(looking({ retry: { attempts: 1, delayMs: 0 } }));
  expect(model.requests.map(({ turn }) => turn)).toEqual([1, 2, 1, 2, 1, 2, 3, 1, 2, 3]);
});

test.each([
  ["OUTPUT_TRUNCATED", { text: "Hal", finishReason: "length" }, {}],
  ["OUTPUT_EMPTY", " ", { completionPolicy: { requireOutput: true } }],
  ["OUTPUT_INVALID", "Seven.", { outputSchema: { type: "number" } }],
])("after %s at the end of a long task, each resume asks only for the answer", async (code, bad, step) => {
  const store = memoryStore();
  const first = await testHost(looks(5, bad), { store, actions });
  const { runId, error } = await first.run(looking(step));
  const paid = first.model.requests.length;
  expect([error.code, (await first.resume(runId)).error.code]).toEqual([code, code]);
  expect(first.model.requests).toHaveLength(paid + 1);
  expect(await first.host.replay(runId)).toMatchObject({ matches: true });

  const second = await testHost(looks(5, "7"), { store, actions });
  expect(String((await second.resume(runId)).output)).toBe("7");
  expect(second.prompts()).toEqual([expect.stringContaining("Give your final answer again")]);
  expect(await second.host.replay(runId)).toMatchObject({ matches: true });
});

test("a task that wrote and then answered badly is asked again by `retry`, and does not write again", async () => {
  const pay = vi.fn(() => "Paid.");
  const script = [calling("pay"), { text: "Hal", finishReason: "length" }, "Whole."];
  const { run, host } = await testHost(script, { policy: fullAuto, actions: [action("pay", pay, { kind: "write" })] });
  const { runId, output } = await run(looking({ tools: ["pay"], retry: { attempts: 1, delayMs: 0 } }));
  expect([output, pay.mock.calls.length]).toEqual(["Whole.", 1]);
  expect(await host.replay(runId)).toMatchObject({ matches: true });
});

test("a harness's bad answer is asked for again without its calls", async () => {
  const look = vi.fn(() => "Seen.");
  const answers = ["Seven.", "7"];
  const harness = scriptedHarness(({ length }) => (length < 2 ? { calls: [["look"]] } : { text: answers.shift() }));
  const options = {
    actions: [action("look", look)],
    runtimes: { [harnessName]: harness },
    limits: { outputRepairs: 0 },
  };
  const { run, resume, host } = await testHost([], options);
  const { runId, error } = await run(looking({ runtime: harnessName, outputSchema: { type: "number" } }));

  expect([error.code, (await resume(runId)).output, look.mock.calls.length]).toEqual(["OUTPUT_INVALID", 7, 2]);
  expect(await host.replay(runId)).toMatchObject({ matches: true });
});
